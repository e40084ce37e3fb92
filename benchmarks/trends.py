"""How often trends are found and how well they are dated, in real daily series with planted changes.

docs/trends.md describes the folder and the cases.
"""

import argparse
import csv
import os
import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import groupby
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import django

from productapi.analysis.series import Series, percentile
from productapi.analysis.trends import Criteria, change_of_level
from productapi.analysis.trends.locating import Change

QUANTITY = "HKQuantityTypeIdentifier"
TYPES = {
    "exercise": QUANTITY + "AppleExerciseTime",
    "flights": QUANTITY + "FlightsClimbed",
    "hrv_rmssd": QUANTITY + "HeartRateVariabilityRMSSD",
    "hrv_sdnn": QUANTITY + "HeartRateVariabilitySDNN",
    "resting_hr": QUANTITY + "RestingHeartRate",
    "sleep": "HKCategoryTypeIdentifierSleepAnalysis",
    "steps": QUANTITY + "StepCount",
    "walking_speed": QUANTITY + "WalkingSpeed",
    "weight": QUANTITY + "BodyMass",
}
LENGTH = 400
Move = Callable[[float], float]
Scores = dict[str, list[bool]]
# By row and unit.
Errors = dict[tuple[str, str], list[float]]


class Planted(NamedTuple):
    kind: str
    days: int
    factor: float = 1
    added: float = 0
    is_ramp: bool = False

    def moved(self, value: float, age: int) -> float:
        if age >= self.days:
            return value
        share = 1 - age / self.days if self.is_ramp else 1
        return value + share * (value * (self.factor - 1) + self.added)


PLANTED = {
    "Steps halved for 14 days": Planted("steps", 14, 0.5),
    "Steps halved for 28 days": Planted("steps", 28, 0.5),
    "Steps halved for 56 days": Planted("steps", 56, 0.5),
    "Steps halved for 140 days": Planted("steps", 140, 0.5),
    "Steps down 30% for 56 days": Planted("steps", 56, 0.7),
    "Steps doubled for 28 days": Planted("steps", 28, 2),
    "Steps under 300 for 14 days": Planted("steps", 14, 0, 150),
    "Resting heart rate up 8 for 14 days": Planted("resting_hr", 14, added=8),
    "Resting heart rate up 5 for 28 days": Planted("resting_hr", 28, added=5),
    "Resting heart rate down 5 for 28 days": Planted("resting_hr", 28, added=-5),
    "Sleep down an hour for 28 days": Planted("sleep", 28, added=-60),
    "2.5 kg gained in 8 days": Planted("weight", 8, added=2.5, is_ramp=True),
    "Weight down 5% over 182 days": Planted("weight", 182, 0.95, is_ramp=True),
    "Walking speed down 15% over a year": Planted("walking_speed", 364, 0.85, is_ramp=True),
}
# By kind, a factor and an amount to add.
BURSTS = {"steps": (3, 0), "exercise": (3, 0), "flights": (4, 0), "resting_hr": (1, 12), "sleep": (1, 150)}
HOLIDAYS = {"steps": (2, 0), "exercise": (2, 0), "flights": (3, 0), "resting_hr": (1, 6), "sleep": (1, 75)}


def read(path: Path) -> Series:
    with path.open() as file:
        rows = list(csv.DictReader(file))
    return Series([int(row["day"]) for row in rows], [float(row["value"]) for row in rows])


@cache
def criteria_of(kind: str) -> Criteria:
    # The queries can be imported only once Django is set up.
    from productapi.queries.trends import criteria

    return criteria(TYPES[kind])


def found(kind: str, series: Series, last: int) -> Change | None:
    return change_of_level(series, last, criteria_of(kind))


def steady_fortnights(kind: str, series: Series) -> list[Series]:
    """The series' fortnights from Monday, with the drift divided out. Their days run from 0 to 13."""
    reach, overall = 14 if kind == "weight" else 28, median(series.values)
    running = {day: median(series.between(day - reach, day + reach).values) for day in series.days}
    fortnights = []
    for monday in range(series.days[0] // 7 * 7, series.days[-1] - 12, 7):
        days, values = series.between(monday, monday + 13)
        if len(days) < 4 or not all(overall / 2 <= running[day] <= overall * 2 for day in days):
            continue
        for index, day in enumerate(days):
            if kind != "steps" or values[index] >= 300:
                values[index] *= overall / running[day]
        fortnights.append(Series([day - monday for day in days], values))
    return fortnights


def steady_case(fortnights: list[Series], rng: random.Random) -> tuple[dict[int, float], int]:
    """Values by their age in days, and the last day."""
    last, by_age = LENGTH + rng.randrange(14), {}
    for monday in range(0, last + 1, 14):
        for day, value in zip(*rng.choice(fortnights), strict=True):
            if 0 <= last - monday - day < LENGTH:
                by_age[last - monday - day] = value
    return by_age, last


def found_by_age(kind: str, by_age: dict[int, float], last: int) -> Change | None:
    ages = sorted(by_age, reverse=True)
    return found(kind, Series([last - age for age in ages], [by_age[age] for age in ages]), last)


def score_planted(name: str, fortnights: list[Series], cases: int, scores: Scores, errors: Errors) -> None:
    planted, rng = PLANTED[name], random.Random(name)
    for _ in range(cases):
        steady, last = steady_case(fortnights, rng)
        change = found_by_age(planted.kind, {age: planted.moved(steady[age], age) for age in steady}, last)
        before = fmean(steady.values())
        after = planted.moved(before, 0)
        is_found = change is not None and change.size * (after - before) > 0
        scores[name].append(is_found)
        if change and is_found:
            errors[name, "days"].append(abs(change.since - (last - planted.days + 1)))
            errors[name, "% before"].append(100 * abs(change.before.value / before - 1))
            errors[name, "% after"].append(100 * abs(change.after.value / after - 1))


def score_unwanted(kind: str, fortnights: list[Series], cases: int, scores: Scores) -> None:
    rng = random.Random(kind)

    def score(name: str, ages: Iterable[int], move: Move) -> None:
        by_age, last = steady_case(fortnights, rng)
        for age in by_age.keys() & ages:
            by_age[age] = move(by_age[age])
        scores[name].append(bool(found_by_age(kind, by_age, last)))

    for _ in range(cases):
        for _ in range(2):
            score("Steady", (), float)
        ended = rng.randint(1, 5)
        if kind in BURSTS:
            score("Burst", range(ended, ended + 4), lambda value: value * BURSTS[kind][0] + BURSTS[kind][1])
            score("Holiday", range(14, 28), lambda value: value * HOLIDAYS[kind][0] + HOLIDAYS[kind][1])
        if kind == "weight":
            score("Burst of weight", range(ended, ended + 4), lambda value: value + 2)
        if kind == "steps":
            for days, among in ((5, 14), (9, 28)):
                ages = rng.sample(range(among), days)
                score(f"Phone at home on {days} of {among} days", ages, lambda _: rng.randint(10, 299))


def steadiness(kind: str, series: Series) -> tuple[float, float]:
    """Flips in a year of asking every day, and the share of days with a report."""
    signs = []
    for day in range(series.days[0] + 119, series.days[-1] + 1):
        change = found(kind, series, day)
        signs.append((1 if change.size > 0 else -1) if change else 0)
    runs = [(sign, len(list(days))) for sign, days in groupby(signs)]
    flips = 0
    # The first and the last run are cut short by the series' ends.
    for earlier, (sign, length), later in zip(runs, runs[1:], runs[2:], strict=False):
        if length < 14 and (sign or earlier[0] == later[0]):
            flips += 1
    return flips * 365.25 / len(signs), fmean(map(bool, signs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds files such as p01_steps.csv")
    parser.add_argument("--cases", type=int, default=50, help="for each series and row")
    options = parser.parse_args()
    paths = [path for path in sorted(options.folder.glob("*.csv")) if path.stem.partition("_")[2] in TYPES]
    if not paths:
        parser.error(f"{options.folder} has no file such as p01_steps.csv")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pulshealth.settings")
    django.setup()
    hits: Scores = defaultdict(list)
    unwanted: Scores = defaultdict(list)
    errors: Errors = defaultdict(list)
    daily = []
    for path in paths:
        kind, series = path.stem.partition("_")[2], read(path)
        fortnights = steady_fortnights(kind, series)
        for name, planted in PLANTED.items():
            if planted.kind == kind:
                score_planted(name, fortnights, options.cases, hits, errors)
        score_unwanted(kind, fortnights, options.cases, unwanted)
        daily.append(steadiness(kind, series))
    print("Found, with the median and 90th percentile of the errors:")
    for name in sorted(hits, key=list(PLANTED).index):
        cells = [f"{fmean(hits[name]):.0%}"]
        for unit in ("days", "% before", "% after"):
            if ordered := sorted(errors[name, unit]):
                cells.append(f"{percentile(ordered, 0.5):.1f} and {percentile(ordered, 0.9):.1f} {unit}")
        print(f"  {name}: {', '.join(cells)}")
    print("Reported, though they should not be:")
    for name, reported in unwanted.items():
        print(f"  {name}: {fmean(reported):.1%}")
    flips, share = map(fmean, zip(*daily, strict=True))
    print(f"Flips in a series' year: {flips:.1f}. Days with a report: {share:.0%}")


if __name__ == "__main__":
    main()
