"""Moods in words."""

from collections.abc import Callable

from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_lazy, ngettext

from ingest import catalog, numbers
from productapi.queries.moods import BANDS, SummaryMood, WordCount, band_of
from productapi.text.mood_names import ASSOCIATIONS, LABELS

_KINDS = {"dailyMood": gettext_lazy("Daily mood"), "momentaryEmotion": gettext_lazy("Momentary emotion")}


def kind(code: str | None) -> str:
    """Whether an entry is about a whole day or a moment."""
    if code in _KINDS:
        return str(_KINDS[code])
    return capfirst(_as_sent(code))


def word(code: str) -> str:
    """A label or an association, such as Calm or Current events."""
    return capfirst(_in_a_sentence(code))


def classification(code: str | None) -> str:
    """The name of the band that the phone gave."""
    if code in BANDS:
        return feelings()[BANDS.index(code)]
    return capfirst(_as_sent(code))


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
    number = numbers.written(round(valence, 2) or 0, "g")
    return f"{feeling(valence)} ({number})"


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
        words = [f"{mark(_in_a_sentence(counted.name))} ({counted.count})" for counted in counts]
        return {"words": ", ".join(words)}

    sentences = []
    if mood.labels:
        sentences.append(gettext("Most often described as: %(words)s.") % listed(mood.labels))
    if mood.associations:
        sentences.append(gettext("Most often about: %(words)s.") % listed(mood.associations))
    return sentences


def _in_a_sentence(code: str) -> str:
    return str(LABELS.get(code) or ASSOCIATIONS.get(code) or _as_sent(code))


def _as_sent(code: str | None) -> str:
    """A code that we do not know, made readable from snake_case or camelCase."""
    return catalog.words((code or "–")[:100]).replace("_", " ").lower()
