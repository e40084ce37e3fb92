"""Usual bedtime and waking in words."""

from django.utils.translation import gettext

from ingest import display
from ingest.instants import MINUTE
from productapi.analysis.clock import UsualTime
from productapi.queries.bedtimes import Bedtimes


def sentences(bedtimes: Bedtimes) -> list[str]:
    to_bed = gettext(
        "Usual bedtime: %(median)s. At least half of the nights began from %(early)s to %(late)s."
    )
    waking = gettext(
        "Usual waking: %(median)s. At least half of the nights ended from %(early)s to %(late)s."
    )
    return [to_bed % _written(bedtimes.to_bed), waking % _written(bedtimes.waking)]


def _written(usual: UsualTime) -> dict[str, str]:
    return {name: display.time(minutes * MINUTE, "UTC") for name, minutes in usual._asdict().items()}
