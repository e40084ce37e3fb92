"""A person's own baseline, drawn into the chart of a type that is read against it."""

from typing import Any

from django.utils.translation import gettext

from accounts.models import Person
from ingest import display
from ingest.models import SampleType
from productapi.queries import baselines, types
from productapi.text import baselines as words
from pulshealth.console.charts import series
from pulshealth.console.charts.periods import Period


def add_to(drawn: dict[str, Any], person: Person, sample_type: SampleType, period: Period) -> None:
    """Adds a level line, and to each point's text its distance from that. Most types have no baseline."""
    baseline = baselines.of(person, types.info(sample_type), period.days)
    if not baseline:
        return
    scale, readings = display.scale(sample_type.identifier, sample_type.unit), drawn["series"][0]
    for index, shown in enumerate(readings["values"]):
        if shown is not None:
            readings["texts"][index] = gettext("%(value)s, %(difference)s from the baseline") % {
                "value": readings["texts"][index],
                "difference": words.difference(scale.stored(shown) - baseline.level, scale),
            }
    line = series.plain(gettext("Baseline"), "#8b93a1", [baseline.level] * len(period.starts), scale)
    # With a text at every point, the chart's table would list the nights without a reading too.
    texts = [scale.text(baseline.level) if text else "" for text in readings["texts"]]
    drawn["series"].append(line | {"plain": True, "texts": texts})
