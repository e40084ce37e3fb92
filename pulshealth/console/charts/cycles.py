"""The chart of periods: the days with bleeding, by how heavy it was."""

from collections import Counter
from datetime import date
from typing import Any

from django.utils.translation import gettext

from accounts.models import Person
from ingest.catalog.units import Scale
from ingest.models import SampleType
from productapi.queries import cycles
from productapi.text import cycles as words
from pulshealth.console.charts import series
from pulshealth.console.charts.periods import Period

_COLOURS = {
    cycles.HEAVY: "#be123c",
    cycles.MEDIUM: "#fb7185",
    cycles.LIGHT: "#fdba74",
    cycles.UNSPECIFIED: "#8b93a1",
}


def chart(person: Person, sample_type: SampleType, period: Period) -> dict[str, Any]:
    counts: Counter[tuple[date, int]] = Counter()
    for day, flow in cycles.flow_by_day(person, period.days.last).items():
        if day >= period.days.first.toordinal():
            counts[period.start_of(date.fromordinal(day)), flow] += 1
    bars = []
    for flow, colour in _COLOURS.items():
        days = [counts[start, flow] or None for start in period.starts]
        bars.append(series.plain(words.flow(flow), colour, days, Scale(""), words.length))
    return {"kind": "bar", "stacked": True, "unit": "", "series": bars, "note": gettext("Days with flow")}
