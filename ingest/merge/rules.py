"""How a day's samples become one number. Pure functions over plain tuples."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from ingest.instants import MINUTE
from ingest.merge import moments

# Start, end, value.
Reading = tuple[int, int, float]

SLOT = 5 * MINUTE


def total(values: Iterable[float]) -> float:
    """An exact sum, so that the result does not depend on the order of the rows."""
    try:
        return math.fsum(values)
    except OverflowError:
        return math.inf
    except ValueError:
        # Infinities of both signs.
        return math.nan


def sum_of(readings: Sequence[Reading]) -> float:
    return total([value for _, _, value in readings])


def average(values: Sequence[float]) -> float:
    whole = total(values)
    if math.isfinite(whole):
        return whole / len(values)
    # The sum of huge values overflows, though their mean does not.
    return total(value / len(values) for value in values)


def weighted_average(weighted: Sequence[tuple[float, float]]) -> float:
    """The mean of values that each come with a weight."""
    heaviest = max(weight for _, weight in weighted)
    count = total(weight / heaviest for _, weight in weighted)
    whole = total(weight / heaviest * value for value, weight in weighted)
    if math.isfinite(whole):
        return whole / count
    return total(weight / heaviest / count * value for value, weight in weighted)


def mean(readings: Sequence[Reading]) -> float:
    return average([value for _, _, value in readings])


def mean_of_slots(readings: Sequence[Reading]) -> float:
    """The mean of five-minute means, so that a densely sampled workout does not outweigh the day."""
    slots = defaultdict(list)
    for start, _, value in readings:
        slots[start // SLOT].append(value)
    return average([values[0] if len(values) == 1 else average(values) for values in slots.values()])


def mean_of_moments(readings: Sequence[Reading]) -> float:
    """The mean over the time that has readings, however often and by however many apps it was written."""
    return weighted_average(moments.weighted(moments.of(readings)))


def energy_mean(readings: Sequence[Reading]) -> float:
    """Decibels, weighted by duration. If no sample has a duration they weigh the same."""
    weighted = [(end - start, level) for start, end, level in readings if end > start]
    if not weighted:
        weighted = [(1, level) for _, _, level in readings]
    # Relative to the loudest, so that no power overflows.
    loudest = max(level for _, level in weighted)
    energy = total(weight * 10 ** ((level - loudest) / 10) for weight, level in weighted)
    return loudest + 10 * math.log10(energy / sum(weight for weight, _ in weighted))


DISCRETE: dict[str, Callable[[Sequence[Reading]], float]] = {
    "mean": mean,
    "timed": mean_of_slots,
    "moments": mean_of_moments,
    "sound": energy_mean,
}
# The rules of types that may have only a few readings a day.
OCCASIONAL = ("mean", "moments")
# The rules of category types, and the unit of their values.
CATEGORY: dict[str, str | None] = {"events": "count", "hours": "hr", "minutes": "min", "sleep": "min"}
# The rules whose days add up to a week. Those of the others are averaged.
CUMULATIVE = ("sum", "events", "hours", "minutes")
