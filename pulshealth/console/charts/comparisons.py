"""How a chart's headline compares with that of the period before."""

import math
from typing import Literal

from django.utils.translation import gettext, ngettext

from accounts.models import Person
from ingest import catalog, display, numbers
from ingest.instants import local_date
from ingest.models import SampleType
from productapi.queries import history, markers, pressure, types
from productapi.queries.ranges import Days
from pulshealth.console.charts import headlines
from pulshealth.console.charts.headlines import Headline
from pulshealth.console.charts.kinds import chart_kind
from pulshealth.console.charts.periods import Period

# The period before is compared only if it has this share of as many days with data.
_MOST = 0.75
# Totals are "about the same" only if they are also within this share of each other.
_SIMILAR_TOTALS = 0.2
Change = Literal["same", "similar", "up", "down", "unknown"]


def compared(person: Person, sample_type: SampleType, period: Period) -> tuple[Headline | None, str]:
    """The period's headline, and a sentence that compares it with the period before."""
    now, before = headlines.of(person, sample_type, period.days), period.before
    # The date of the last period is no figure to compare.
    if not (now and before) or chart_kind(sample_type) == "cycles":
        return now, ""
    then, length = headlines.of(person, sample_type, before), _length(before)
    if not then:
        sentence = ngettext(
            "Nothing recorded on the day before", "Nothing recorded in the %(length)d days before", length
        )
        return now, sentence % {"length": length}

    began = local_date(min(sample_type.span or [0]), person.zone)
    if then.days and then.days < _MOST * min(length, now.days or length):
        sentence = ngettext(
            "Only %(days)s of the %(length)d days before has data: %(value)s",
            "Only %(days)s of the %(length)d days before have data: %(value)s",
            then.days,
        )
    elif not then.days and length > 31 and (before.last - began).days < _MOST * length:
        sentence = gettext("Recorded only since %(date)s, so not compared with the %(length)d days before")
    else:
        sentence = _sentence(_change(person, sample_type, (before, period.days), then, now), length)
    values = {
        "days": numbers.written(then.days),
        "length": length,
        "value": then.text,
        "date": display.day(began),
    }
    return now, sentence % values


def _change(
    person: Person, sample_type: SampleType, periods: tuple[Days, Days], then: Headline, now: Headline
) -> Change:
    if then.text == now.text:
        return "same"
    if now.number is None or then.number is None:
        return "unknown"
    is_clear = _is_beyond_noise(person, types.info(sample_type), periods, (then.number, now.number))
    if is_clear is None:
        return "unknown"
    if is_clear:
        return "up" if now.number > then.number else "down"
    # Three falls after one may be chance, but nobody would call that about the same.
    is_total = chart_kind(sample_type) in ("total", "count")
    if is_total and not math.isclose(now.number, then.number, rel_tol=_SIMILAR_TOTALS):
        return "unknown"
    return "similar"


def _is_beyond_noise(
    person: Person, info: types.TypeInfo, periods: tuple[Days, Days], figures: tuple[float, float]
) -> bool | None:
    """Whether two periods differ by more than their days vary. None if that cannot be said."""
    if not history.has_series(info):
        # Counts of entries vary by about their square root.
        return abs(figures[1] - figures[0]) > 2 * math.sqrt(abs(sum(figures)))
    if info.identifier not in pressure.HALVES:
        return markers.differ(person, info, *periods)
    halves = {
        half.identifier: markers.differ(person, half, *periods)
        for half in types.stored(person, pressure.HALVES)
    }
    systolic = halves.get(catalog.SYSTOLIC)
    # Up and down go by the systolic pressure, but "about the same" must be true of both.
    if not systolic and halves.get(catalog.DIASTOLIC):
        return None
    return systolic


def _sentence(change: Change, length: int) -> str:
    sentences = {
        "same": ngettext(
            "The same as on the day before", "The same as in the %(length)d days before", length
        ),
        "similar": ngettext(
            "About the same as on the day before: %(value)s",
            "About the same as in the %(length)d days before: %(value)s",
            length,
        ),
        "up": ngettext(
            "Up from %(value)s on the day before", "Up from %(value)s in the %(length)d days before", length
        ),
        "down": ngettext(
            "Down from %(value)s on the day before",
            "Down from %(value)s in the %(length)d days before",
            length,
        ),
        "unknown": ngettext(
            "On the day before: %(value)s", "In the %(length)d days before: %(value)s", length
        ),
    }
    return sentences[change]


def _length(days: Days) -> int:
    return (days.last - days.first).days + 1
