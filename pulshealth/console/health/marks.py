"""The words beside a reading that is pointed out, in a table or a tile."""

from collections.abc import Iterable

from django.utils.translation import gettext_lazy

from productapi.findings import Mark, mark_of
from productapi.queries.targets import Targets

_ALERTING = {"above": gettext_lazy("▲ very high"), "below": gettext_lazy("▼ very low")}
_MARKED = {"above": gettext_lazy("▲ high"), "below": gettext_lazy("▼ low")}
_OUTSIDE = {"above": gettext_lazy("▲ above range"), "below": gettext_lazy("▼ below range")}


def text(mark: Mark | None) -> str:
    if mark is None:
        return ""
    if mark.is_alerting:
        return str(_ALERTING[mark.side])
    if mark.is_marked:
        return str(_MARKED[mark.side])
    return str(_OUTSIDE[mark.side])


def of_values(identifier: str, values: Iterable[float | None], ranges: Targets) -> str:
    """A bucket's lowest and highest reading can each have a mark."""
    texts = []
    for value in values:
        marked = text(mark_of(identifier, value, ranges))
        if marked and marked not in texts:
            texts.append(marked)
    return ", ".join(texts)
