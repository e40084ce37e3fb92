"""A high mean of blood pressures taken at home."""

from accounts.models import Person
from ingest import catalog
from ingest.instants import local_date
from productapi.findings.shapes import Finding, Level, MeanPressureFigures
from productapi.queries import pressure, targets
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Days, days_until

# Of a longer range, only these last days count, so that the mean is of how things stand.
_DAYS = 30


def high_mean(person: Person, days: Days, ranges: targets.Targets) -> list[Finding]:
    measured = _mean(person, Days(max(days.first, days_until(days.last, _DAYS).first), days.last))
    if not measured:
        return []
    figures, measured_days = measured
    high_halves = {}
    for half, mean in zip(pressure.HALVES, (figures.systolic, figures.diastolic), strict=True):
        if round(mean) >= catalog.entry_of(half).high_mean:
            high_halves[half] = round(mean)
    if not high_halves:
        return []

    # A doctor may have set a higher target for this person.
    level: Level = "note"
    for half, mean in high_halves.items():
        if ranges[half].high is None or ranges[half].side(mean) == "above":
            level = "watch"
    finding = Finding(
        code="highMeanPressure",
        topic="bloodPressure",
        level=level,
        identifiers=pressure.HALVES,
        start=measured_days.first,
        end=measured_days.last,
        key="highMeanPressure",
        figures=figures,
    )
    return [finding]


@until_changed
def _mean(person: Person, days: Days) -> tuple[MeanPressureFigures, Days] | None:
    """Returns the mean and the days of its first and last reading, if there are enough readings."""
    readings = pressure.readings(person, days.span(person.zone))
    # A reading that two apps wrote is one.
    whole = {reading.time // 1000 for reading in readings if reading.systolic and reading.diastolic}
    mean = pressure.mean(readings)
    if len(whole) < pressure.GUIDELINE_READINGS or mean.systolic is None or mean.diastolic is None:
        return None
    first = local_date(readings[0].time * 1000, person.zone)
    last = local_date(readings[-1].time * 1000, person.zone)
    return MeanPressureFigures(mean.systolic, mean.diastolic, mean.readings), Days(first, last)
