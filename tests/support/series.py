"""Made-up daily series with day-to-day correlation, a weekly rhythm, gaps and outliers."""

import math
import random
from collections.abc import Callable

from productapi.analysis.trends import Series, change_of_level

LAST = 740_000
Shift = Callable[[int], float]
# By a day's age, how many deviations it is moved.
SHIFTS: dict[str, Shift] = {
    "steady": lambda age: 0,
    "a step of 2 for 28 days": lambda age: 2 * (age < 28),
    "a step of 3 for 14 days": lambda age: 3 * (age < 14),
    "a step of 3 for 7 days": lambda age: 3 * (age < 7),
    "a drift of 3 over a year": lambda age: 3 * max(1 - age / 365, 0),
}


def made_up(seed: int, shift: Shift, correlation: float = 0.4, length: int = 400) -> Series:
    """Around 100, with a deviation of 1 before the rhythm is added. 15% are missing, and 2% far off."""
    rng, noise, series = random.Random(seed), 0.0, Series([], [])
    for age in range(length - 1, -1, -1):
        noise = correlation * noise + math.sqrt(1 - correlation**2) * rng.gauss(0, 1)
        outlier = rng.choice((-6, 6)) if rng.random() < 0.02 else 0
        if rng.random() >= 0.15:
            series.days.append(LAST - age)
            series.values.append(100 + noise + 0.5 * math.sin(age * math.tau / 7) + outlier + shift(age))
    return series


def share_reported(shift: Shift, runs: int, correlation: float = 0.4) -> float:
    found = (
        change_of_level(made_up(seed, shift, correlation), LAST, lambda level: 0) for seed in range(runs)
    )
    return sum(map(bool, found)) / runs
