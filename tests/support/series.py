"""Made-up daily steps: skewed, with day-to-day correlation, a weekly rhythm, gaps and outings."""

import math
import random

from productapi.analysis.series import Series

LAST = 740_000


def made_up(seed, changed=lambda value, age: value, length=400):
    """Around 7,000. 10% of the days are missing, and 3% are tripled. `changed` plants a change."""
    rng, noise, series = random.Random(seed), 0.0, Series([], [])
    for age in range(length - 1, -1, -1):
        noise = 0.3 * noise + rng.gauss(0, 0.35)
        value = 7000 * math.exp(noise + 0.15 * math.sin(age * math.tau / 7))
        if rng.random() < 0.03:
            value *= 3
        if rng.random() >= 0.1:
            series.days.append(LAST - age)
            series.values.append(changed(value, age))
    return series


def times(factor, ages):
    return lambda value, age: value * factor if age in ages else value
