"""The weeks before and after a marker, side by side."""

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext, gettext_lazy, ngettext, pgettext

from accounts.access import Access, may
from accounts.models import Person
from ingest import display, numbers
from ingest.models import SampleType
from productapi.queries import buckets, history, markers, pressure, types
from productapi.queries.ranges import Days, today
from productapi.text import markers as marked_days
from productapi.text import trends as words
from pulshealth import wording
from pulshealth.console.access import of_viewed_person, person_page
from pulshealth.console.charts.periods import date_in
from pulshealth.console.health import glance
from pulshealth.console.tables import Row, Table

_VERDICTS = {
    True: gettext_lazy("More than the usual variation"),
    False: gettext_lazy("Within the usual variation"),
    None: gettext_lazy("Too few days to say"),
}


@of_viewed_person
def compare(request: HttpRequest, person: Person) -> HttpResponse:
    first = date_in(request, "from") or today(person)
    marked = Days(first, date_in(request, "until") or first)
    if marked.last < marked.first:
        raise Http404
    own = [one for one in types.types_with_rows(person) if one.daily]
    shown = [one for one in own if str(one.pk) == request.GET.get("type")]
    shown += glance.leading(own, request.user.pk, glance.TILES)
    halves = [one for identifier in pressure.HALVES for one in own if one.identifier == identifier]
    shown = [half for one in shown for half in (halves if one in halves else [one])]
    found = marked_days.within(person, marked, may(request.user, Access.RECORDS, person))
    before, after = markers.sides(marked)
    return person_page(
        request,
        person,
        "compare",
        marked=wording.days(*marked),
        texts=[marker.text for marker in found if marker.days == marked],
        before=wording.days(*before),
        after=wording.days(*after),
        table=Table(
            [
                gettext("What"),
                pgettext("comparison", "Before"),
                pgettext("comparison", "After"),
                gettext("The difference is"),
            ],
            [row for one in dict.fromkeys(shown) if (row := _row(person, one, marked))],
        ),
    )


def _row(person: Person, sample_type: SampleType, marked: Days) -> Row | None:
    info = types.info(sample_type)
    found = markers.compared(person, info, marked)

    def cell(side: markers.Side) -> str:
        if side.mean is None:
            return gettext("No readings")
        mean = words.level(info.identifier, buckets.unit_of(info), side.mean, display.chosen_units())
        values = {"mean": mean, "count": numbers.written(side.days)}
        if info.daily == "sleep":
            return ngettext("%(mean)s (%(count)s night)", "%(mean)s (%(count)s nights)", side.days) % values
        if history.is_total(info):
            text = ngettext(
                "%(mean)s a day (%(count)s day with data)",
                "%(mean)s a day (%(count)s days with data)",
                side.days,
            )
            return text % values
        readings = ngettext("%(count)s reading", "%(count)s readings", side.readings)
        values["readings"] = readings % {"count": numbers.written(side.readings)}
        text = ngettext(
            "%(mean)s (%(readings)s on %(count)s day)", "%(mean)s (%(readings)s on %(count)s days)", side.days
        )
        return text % values

    cells = [
        words.name(info.identifier),
        cell(found.before),
        cell(found.after),
        str(_VERDICTS[found.is_beyond_variation]),
    ]
    return Row(glance.link_to(sample_type), cells) if found.before.days or found.after.days else None
