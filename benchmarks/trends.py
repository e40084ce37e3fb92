"""How often a trend is reported, in made-up series whose truth is known."""

from tests.support.series import SHIFTS, share_reported

RUNS = 2_000

if __name__ == "__main__":
    for name, shift in SHIFTS.items():
        shares = (f"{share_reported(shift, RUNS, one):.1%} at {one}" for one in (0.4, 0.6))
        print(f"{name}: {', '.join(shares)}")
