"""Periods and cycles in words."""

from datetime import date

from django.utils.translation import gettext, ngettext

from ingest import display, numbers
from productapi.queries import cycles
from productapi.queries.cycles import Cycles
from productapi.queries.ranges import Days

OTHER_BLEEDING_LISTED = 6
_FLOWS = {cycles.LIGHT: "Light", cycles.MEDIUM: "Medium", cycles.HEAVY: "Heavy"}


def length(days: float) -> str:
    return ngettext("%(count)s day", "%(count)s days", round(days)) % {"count": numbers.written(days, "g")}


def dates(days: Days) -> str:
    if days.first == days.last:
        return display.day(days.first)
    return display.span(display.day(days.first), display.day(days.last))


def flow(value: int) -> str:
    if value in _FLOWS:
        return display.label(_FLOWS[value])
    return gettext("Not said")


def last_period(days: Days) -> str:
    return gettext("The last logged period began on %(date)s") % {"date": display.day(days.first)}


def logged_until(day: date) -> str:
    return gettext("Of what was logged up to %(date)s") % {"date": display.day(day)}


def sentences(history: Cycles) -> list[str]:
    said = []
    if history.last_period:
        said.append(f"{last_period(history.last_period)}.")
    if usual := history.usual:
        text = ngettext(
            "The usual cycle is %(usual)s: the median of %(count)d cycle, from %(shortest)d to %(longest)s.",
            "The usual cycle is %(usual)s: the median of %(count)d cycles, from %(shortest)d to %(longest)s.",
            usual.cycles,
        )
        values = {"usual": length(usual.median), "shortest": usual.shortest, "longest": length(usual.longest)}
        said.append(text % {"count": usual.cycles, **values})
    else:
        said.append(gettext("Too few cycles are logged to give a usual length."))

    if long_lengths := [length(period.cycle_length or 0) for period in history.periods if period.is_long]:
        text = ngettext(
            "A much longer cycle is not counted: %(lengths)s. A period was late, missed or not logged.",
            "Much longer cycles are not counted: %(lengths)s. Periods were late, missed or not logged.",
            len(long_lengths),
        )
        said.append(text % {"lengths": ", ".join(long_lengths)})
    if history.other_bleeding:
        listed = "; ".join(map(dates, history.other_bleeding[::-1][:OTHER_BLEEDING_LISTED]))
        if len(history.other_bleeding) > OTHER_BLEEDING_LISTED:
            listed = gettext("%(times)s; and earlier") % {"times": listed}
        said.append(gettext("Flow that is not counted as a period: %(dates)s.") % {"dates": listed})
    return said
