"""The chart of moods: how pleasant each day was."""

from collections import defaultdict
from datetime import date
from statistics import fmean
from typing import Any

from django.utils.translation import gettext

from accounts.models import Person
from ingest.catalog.units import Scale
from ingest.models import SampleType
from productapi.queries import history, types
from productapi.text import moods as words
from pulshealth.console.charts import series
from pulshealth.console.charts.periods import Period


def chart(person: Person, sample_type: SampleType, period: Period) -> dict[str, Any]:
    by_start = defaultdict(list)
    for day, valence in zip(*history.series(person, types.info(sample_type), period.days), strict=True):
        by_start[period.start_of(date.fromordinal(day))].append(valence)
    means = [fmean(by_start[start]) if start in by_start else None for start in period.starts]
    # A line, since a neutral day would be a bar without height.
    line = series.plain(
        gettext("Mood"), series.colour(sample_type.identifier), means, Scale(""), words.with_number
    )
    return {"kind": "line", "unit": "", "series": [line], "note": words.scale(), "limits": [-1, 1]}
