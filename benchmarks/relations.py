"""How often unrelated daily series are called related, and how often a planted relation is found.

docs/relations.md describes the folder and the cases.
"""

import argparse
import csv
import random
from pathlib import Path
from statistics import fmean, median

from productapi.analysis import relation
from productapi.analysis.series import Series

UNRELATED_PAIRS, PLANTED_PAIRS = 1000, 100
# The kind of series, and what is added to it on the day after an event.
PLANTED = [("hrv", -5), ("hrv", -10), ("resting_hr", 1), ("resting_hr", 3), ("sleep", -30), ("steps", -1500)]
Named = dict[str, Series]


def read(folder: Path) -> Named:
    named = {}
    for path in sorted(folder.glob("p*_*.csv")):
        with path.open() as file:
            rows = list(csv.DictReader(file))
        named[path.stem] = Series([int(row["day"]) for row in rows], [float(row["value"]) for row in rows])
    return named


def stretch(series: Series, length: int, chance: random.Random) -> Series:
    """A random stretch with its gaps, moved by whole weeks so that weekdays are kept."""
    latest_start = max(series.days[-1] - length, series.days[0])
    monday = chance.choice([day for day in series.days if day <= latest_start]) // 7 * 7
    inside = series.between(monday, monday + length - 1)
    return Series([day - monday for day in inside.days], inside.values)


def events(series: Series) -> Series:
    """The highest fifth of the days, which stand for something occasional with real runs and weekdays."""
    limit = sorted(series.values)[len(series.values) * 4 // 5]
    return series.only(lambda _, value: value >= limit)


def of_another_person(named: Named, name: str, chance: random.Random) -> Series:
    person = name.split("_")[0]
    return named[chance.choice([other for other in named if other.split("_")[0] != person])]


def unrelated(named: Named, length: int, as_events: bool, chance: random.Random) -> str:
    """Pairs with too little data are drawn again, so that they do not flatter the result."""
    judged = related = 0
    while judged < UNRELATED_PAIRS:
        name = chance.choice(list(named))
        series = stretch(named[name], length, chance)
        other = stretch(of_another_person(named, name, chance), length, chance)
        if as_events:
            other = events(other)
        groups = relation.split(other, as_events).groups
        verdicts = {relation.difference(series, groups, later).verdict for later in (0, 1)}
        judged += verdicts != {"tooLittleData"}
        related += bool(verdicts & {"higher", "lower"})
    return f"{related / judged:.1%}"


def planted(named: Named, kind: str, added: float, length: int, chance: random.Random) -> str:
    """Pairs with too little data count as missed."""
    found, amounts = [], []
    for _ in range(PLANTED_PAIRS):
        name = chance.choice([name for name in named if kind in name])
        series = stretch(named[name], length, chance)
        happened = events(stretch(of_another_person(named, name, chance), length, chance))
        days_after = {day + 1 for day in happened.days}
        for index, day in enumerate(series.days):
            if day in days_after:
                series.values[index] = max(series.values[index] + added, 0)
        amount = relation.difference(series, relation.split(happened, True).groups, 1).amount or 0
        found.append(amount * added > 0)
        if found[-1]:
            amounts.append(amount)
    return f"{fmean(found):.0%} found, as {median(amounts or [0]):+.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    named, chance = read(arguments.folder), random.Random(arguments.seed)
    if len({name.split("_")[0] for name in named}) < 2:
        parser.error("the folder needs series of at least two people, named like p01_steps.csv")
    for length in (365, 120):
        print(f"{length} days")
        print(f"  Unrelated, two daily series: {unrelated(named, length, False, chance)}")
        print(f"  Unrelated, a series and events: {unrelated(named, length, True, chance)}")
        for kind, added in PLANTED:
            if any(kind in name for name in named):
                print(f"  {kind} {added:+} after an event: {planted(named, kind, added, length, chance)}")


if __name__ == "__main__":
    main()
