"""Medicines that stopped, were not taken, or changed. A `name` here has been marked already."""

from collections.abc import Callable

from django.utils.translation import gettext, gettext_lazy, ngettext

from ingest import display, numbers
from productapi.findings.shapes import AmountFigures, DoseFigures, Finding
from productapi.queries.medicine_changes import MedicineChange
from productapi.text import dates, doses
from productapi.text.findings.forms import Words

_DISCREET = {
    "firstDose": gettext_lazy("A medicine was first taken on %(date)s."),
    "newSchedule": gettext_lazy("A medicine's schedule changed after %(date)s."),
    "fewerDoses": gettext_lazy("A regular medicine has had fewer doses a day after %(date)s."),
    "lastDose": gettext_lazy("A medicine was last taken on %(date)s."),
    "ended": gettext_lazy("A medicine's course ended on %(date)s."),
    "takenAgain": gettext_lazy("A medicine was taken again from %(date)s."),
}


def stopped(finding: Finding, name: str, zone: str) -> Words:
    values = {"name": name, "date": display.day(finding.start)}
    return Words(
        gettext("No entries of %(name)s") % values,
        gettext("since %(date)s") % {"date": dates.short_day(finding.start, zone)},
        gettext("%(name)s has had no entry since %(date)s, though the phone has synced.") % values,
        gettext("A regular medicine has had no entry since %(date)s, though the phone has synced.") % values,
    )


def not_taken(finding: Finding, figures: DoseFigures, name: str, zone: str) -> Words:
    counts = []
    if figures.not_logged:
        words = ngettext("%(count)d dose not logged", "%(count)d doses not logged", figures.not_logged)
        counts.append(words % {"count": figures.not_logged})
    if figures.skipped:
        words = ngettext("%(count)d dose skipped", "%(count)d doses skipped", figures.skipped)
        counts.append(words % {"count": figures.skipped})
    if figures.days_without_entry:
        words = ngettext(
            "%(count)d day without an entry", "%(count)d days without an entry", figures.days_without_entry
        )
        counts.append(words % {"count": figures.days_without_entry})

    values = {
        "name": name,
        "counts": ", ".join(counts),
        "taken": figures.taken,
        "date": display.day(finding.end),
    }
    # Translators: `counts` is such as "2 doses not logged, 1 dose skipped".
    sentence = gettext("%(name)s: %(counts)s, beside %(taken)d taken on schedule.") % values
    discreet = gettext("A medicine had %(counts)s, beside %(taken)d taken on schedule.") % values
    if figures.last_taken:
        last = gettext("It was last taken on %(date)s.") % {"date": display.day(figures.last_taken)}
    elif finding.start == finding.end:
        last = gettext("That was on %(date)s.") % values
    else:
        last = gettext("That last happened on %(date)s.") % values
    return Words(
        gettext("%(name)s: %(counts)s") % values,
        dates.short_days(finding.start, finding.end, zone),
        f"{sentence} {last}",
        f"{discreet} {last}",
    )


def changed(change: MedicineChange, name: str, zone: str) -> Words:
    if change.change == "ended":
        headline = gettext("Course of %(name)s ended") % {"name": name}
    else:
        headline = doses.marker_text(change, name)
    when = dates.short_day(change.date, zone)
    if change.change in ("newSchedule", "fewerDoses"):
        when = gettext("after %(date)s") % {"date": when}
    day = display.day(change.date)
    sentence = gettext("%(name)s: %(change)s.") % {"name": name, "change": doses.change_text(change, day)}
    return Words(headline, when, sentence, _DISCREET[change.change] % {"date": day})


def new_amount(finding: Finding, figures: AmountFigures, zone: str, mark: Callable[[str], str]) -> Words:
    unit = ""
    if figures.unit and figures.unit != "count":
        unit = f" {mark(figures.unit[:30])}"
    values = {
        "name": mark(doses.medicine_name(figures.medication)),
        "before": numbers.written(figures.before, "g") + unit,
        "after": numbers.written(figures.after, "g") + unit,
        "date": display.day(finding.start),
    }
    return Words(
        gettext("%(name)s changed from %(before)s to %(after)s a day") % values,
        dates.short_day(finding.start, zone),
        gettext("%(name)s changed from %(before)s to %(after)s a day on %(date)s.") % values,
        gettext("A medicine's daily amount changed on %(date)s.") % values,
    )
