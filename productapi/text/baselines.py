"""Readings against a person's own baseline, in words."""

from django.utils.translation import gettext

from ingest import numbers
from ingest.catalog.units import Scale
from productapi.queries.baselines import Baseline


def difference(amount: float, scale: Scale) -> str:
    """With its sign. A difference of temperatures has the scale's factor, but not its offset."""
    shown = round(amount * scale.factor, 2)
    return f"{numbers.written(shown, '+g')} {scale.unit}" if shown else f"0 {scale.unit}"


def sentences(baseline: Baseline, scale: Scale) -> list[str]:
    against = gettext(
        "Against it, the nights of this period were %(mean)s on average, from %(lowest)s to %(highest)s. "
        "The latest was %(latest)s."
    )
    differences = {
        "mean": difference(baseline.mean, scale),
        "lowest": difference(baseline.lowest, scale),
        "highest": difference(baseline.highest, scale),
        "latest": difference(baseline.latest, scale),
    }
    level = gettext("The person's own baseline is %(level)s.") % {"level": scale.text(baseline.level)}
    return [level, against % differences]
