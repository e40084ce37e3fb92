"""Moods in words."""

from collections.abc import Callable

from django.utils.translation import gettext, ngettext

from ingest import catalog
from productapi.queries.moods import SummaryMood, WordCount, band_of


def feelings() -> list[str]:
    """The names of `moods.BANDS`."""
    return [
        gettext("Very unpleasant"),
        gettext("Unpleasant"),
        gettext("Slightly unpleasant"),
        gettext("Neutral"),
        gettext("Slightly pleasant"),
        gettext("Pleasant"),
        gettext("Very pleasant"),
    ]


def feeling(valence: float) -> str:
    return feelings()[band_of(valence)]


def with_number(valence: float) -> str:
    return f"{feeling(valence)} ({round(valence, 2) or 0:g})"


def average(mood: SummaryMood) -> str:
    return gettext("%(feeling)s on average") % {"feeling": with_number(mood.mean_valence)}


def spread(mood: SummaryMood) -> str:
    text = ngettext(
        "Logged on %(count)d day",
        "Logged on %(count)d days. Lowest day: %(lowest)s. Highest day: %(highest)s",
        mood.days,
    )
    lowest, highest = with_number(mood.min_valence), with_number(mood.max_valence)
    return text % {"count": mood.days, "lowest": lowest, "highest": highest}


def scale() -> str:
    return gettext("From -1, very unpleasant, to 1, very pleasant")


def commonest(mood: SummaryMood, mark: Callable[[str], str] = str) -> list[str]:
    """`mark` is applied to each word that came from a phone."""

    def listed(counts: list[WordCount]) -> dict[str, str]:
        words = [f"{mark(catalog.words(word.name[:100]).lower())} ({word.count})" for word in counts]
        return {"words": ", ".join(words)}

    sentences = []
    if mood.labels:
        sentences.append(gettext("Most often described as: %(words)s.") % listed(mood.labels))
    if mood.associations:
        sentences.append(gettext("Most often about: %(words)s.") % listed(mood.associations))
    return sentences
