"""The weeks before and after a marker, side by side."""

from django.http import Http404, HttpRequest, HttpResponse

from accounts.access import Access, may
from accounts.models import Person
from ingest import catalog, display
from ingest.models import SampleType
from productapi.queries import buckets, history, markers, types
from productapi.queries.ranges import Days, today
from productapi.text import markers as marked_days
from productapi.text import trends as words
from pulshealth import wording
from pulshealth.console.access import of_viewed_person, person_page
from pulshealth.console.charts.periods import date_in
from pulshealth.console.health import glance
from pulshealth.console.tables import Row, Table

_VERDICTS = {
    True: "More than the usual variation",
    False: "Within the usual variation",
    None: "Too few days to say",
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
    halves = [one for one in own if one.identifier in (catalog.SYSTOLIC, catalog.DIASTOLIC)]
    shown = [
        half for one in shown for half in (sorted(halves, key=str, reverse=True) if one in halves else [one])
    ]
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
            ["What", "Before", "After", "The difference is"],
            [row for one in dict.fromkeys(shown) if (row := _row(person, one, marked))],
        ),
    )


def _row(person: Person, sample_type: SampleType, marked: Days) -> Row | None:
    info = types.info(sample_type)
    found = markers.compared(person, info, marked)

    def cell(side: markers.Side) -> str:
        if side.mean is None:
            return "No readings"
        mean = words.level(info.identifier, buckets.unit_of(info), side.mean, display.chosen_units())
        if info.daily == "sleep":
            return f"{mean} ({wording.count(side.days, 'night')})"
        if history.is_total(info):
            return f"{mean} a day ({wording.count(side.days, 'day')} with data)"
        return f"{mean} ({wording.count(side.readings, 'reading')} on {wording.count(side.days, 'day')})"

    cells = [
        words.name(info.identifier),
        cell(found.before),
        cell(found.after),
        _VERDICTS[found.is_beyond_variation],
    ]
    return Row(glance.link_to(sample_type), cells) if found.before.days or found.after.days else None
