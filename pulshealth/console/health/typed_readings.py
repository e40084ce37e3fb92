"""Adding a reading by hand, and correcting or deleting one."""

from uuid import UUID, uuid5

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext, gettext_noop

from accounts.access import Access, may
from accounts.admin.history import record
from accounts.models import Person
from accounts.people import adopt_zone
from ingest import catalog, display
from ingest.care.notes import save_note
from ingest.instants import local_date
from ingest.models import TypedSample
from ingest.store.deliveries import store_by_hand
from productapi.queries import sent
from productapi.queries.pressure import HALVES
from pulshealth.console.access import of_cared_for_person, person_page
from pulshealth.console.health import notes, reading_form
from pulshealth.console.health.reading_form import ReadingForm
from pulshealth.console.tables import Row, Table

LISTED = 25
# The history keeps these in English.
_ADDED = gettext_noop("Added a reading of %(name)s.")
_CORRECTED = gettext_noop("Corrected a reading of %(name)s.")
_DELETED = gettext_noop("Deleted a reading of %(name)s.")


@of_cared_for_person
def add(request: HttpRequest, person: Person) -> HttpResponse:
    choices, identifier = reading_form.choices(person), request.GET.get("type", "")
    form = ReadingForm(person, identifier, request.POST or None) if identifier in choices else None
    if form and form.is_valid() and not form.needs_confirming():
        return _save(request, person, form, _ADDED, identifier)
    listed = Paginator(sent.by_hand(person), LISTED).get_page(request.GET.get("page"))
    rows = [
        Row(
            reverse("admin:reading", args=[person.pk, one.key]) if _is_theirs(request, person, one) else "",
            [
                display.moment(one.start_us, person.zone),
                reading_form.name_of(_identifier(one)),
                reading_form.value_text(one),
            ],
        )
        for one in listed
    ]
    table = Table([gettext("When"), gettext("What"), gettext("Value")], rows)
    entries = {name: catalog.entry_of(name) for name in choices}
    shown = {
        "common": [pair for pair in choices.items() if entries[pair[0]].plausible],
        "groups": _groups(choices),
        "chosen": identifier,
        "name": choices.get(identifier),
        "form": form,
        "table": table,
        "listed": listed,
    }
    return person_page(request, person, "readings", **shown)


@of_cared_for_person
def edit(request: HttpRequest, person: Person, reading_pk: int) -> HttpResponse:
    earlier = next((one for one in sent.by_hand(person) if one.key == reading_pk), None)
    if not earlier and request.method == "GET":
        # A correction gives a reading a new key, so the browser's Back leads here.
        messages.info(
            request, gettext("That reading is no longer here. It may have been corrected or deleted.")
        )
        return redirect("admin:readings", person.pk)
    if not earlier or not _is_theirs(request, person, earlier):
        raise Http404
    identifier = _identifier(earlier)
    if "delete" in request.POST:
        store_by_hand(person.pk, [], _uuids(earlier))
        return _done(request, person, _DELETED, identifier)
    form = ReadingForm(person, identifier, request.POST or None, earlier)
    if form.is_valid() and not form.needs_confirming():
        return _save(request, person, form, _CORRECTED, identifier)
    return person_page(request, person, "reading", form=form, name=reading_form.name_of(identifier))


def _groups(choices: dict[str, str]) -> list[tuple[str, list[tuple[str, str]]]]:
    """The menu's groups, each with its title. One that the login may see nothing of is left out."""
    symptoms, diary, measurements = [], [], []
    for identifier, name in choices.items():
        if identifier in reading_form.DIARY:
            diary.append((identifier, name))
        elif catalog.entry_of(identifier).group == "symptoms":
            symptoms.append((identifier, name))
        else:
            measurements.append((identifier, name))
    groups = [
        (gettext("Symptoms"), symptoms),
        (gettext("Periods and mood"), diary),
        (gettext("Measurements"), measurements),
    ]
    return [(title, listed) for title, listed in groups if listed]


def _save(
    request: HttpRequest, person: Person, form: ReadingForm, sentence: str, identifier: str
) -> HttpResponse:
    adopt_zone(person, form.cleaned_data.get("time_zone"))
    samples, replaced = form.record(), _uuids(form.earlier) if form.earlier else ()
    receipt = store_by_hand(person.pk, samples, replaced, request.user.pk)
    if text := form.cleaned_data.get("note"):
        note = notes.written_by(request, person, uuid5(UUID(bytes=samples[0].uuid), text))
        note.text, note.first = text, local_date(samples[0].start, person.zone)
        note.last = note.first
        save_note(note)
    if receipt.duplicates:
        messages.info(
            request, gettext("The same reading was there already for that time, so it counts once.")
        )
    return _done(request, person, sentence, identifier, form.is_left_out)


def _done(
    request: HttpRequest, person: Person, sentence: str, identifier: str, is_left_out: bool = False
) -> HttpResponse:
    record(request, [person], sentence % {"name": reading_form.english_name(identifier)})
    if is_left_out:
        messages.warning(request, gettext("Saved, but it does not count while “Added by hand” is left out."))
    else:
        messages.success(request, gettext(sentence) % {"name": reading_form.name_of(identifier)})
    return redirect("admin:readings", person.pk)


def _identifier(reading: sent.HandReading) -> str:
    identifier = next(iter(reading.samples))
    return catalog.SYSTOLIC if identifier in HALVES else identifier


def _is_theirs(request: HttpRequest, person: Person, reading: sent.HandReading) -> bool:
    if may(request.user, Access.MANAGE, person):
        return True
    own = TypedSample.objects.filter(person=person, login=request.user.pk, uuid__in=_uuids(reading))
    return own.count() == len(reading.samples)


def _uuids(reading: sent.HandReading) -> list[bytes]:
    return [bytes(sample.uuid) for sample in reading.samples.values()]
