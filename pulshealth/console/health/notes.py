"""A person's notes: listing, adding, editing and deleting them."""

from typing import Any
from uuid import uuid4

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy, pgettext, pgettext_lazy
from unfold.widgets import UnfoldAdminTextareaWidget

from accounts.access import Access, may
from accounts.admin.fields import DayField
from accounts.admin.history import record
from accounts.models import Person
from ingest.care.notes import delete_note, save_note
from ingest.models import Note
from productapi.queries import records
from productapi.queries.ranges import Days, today
from pulshealth import wording
from pulshealth.console.access import may_change, of_cared_for_person, of_viewed_person, person_page
from pulshealth.console.tables import Row, Table

LISTED = 50
# Stored in the note's author, so it is translated only when it is shown.
_EDITED = ", edited by "


class NoteForm(forms.Form):
    text = forms.CharField(
        label=pgettext_lazy("written by a person", "Note"),
        max_length=Note.MAX_LENGTH,
        widget=UnfoldAdminTextareaWidget(
            {"rows": 2, "placeholder": gettext_lazy("Started a new medicine; in hospital")}
        ),
    )
    first = DayField(label=gettext_lazy("Date"))
    last = DayField(label=gettext_lazy("Until, if it lasted several days"), required=False)
    # So that sending the form twice adds one note.
    uuid = forms.UUIDField(initial=uuid4, required=False, widget=forms.HiddenInput)

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and last and last < first:
            self.add_error("last", gettext("This is before the first day."))
        return self.cleaned_data


@of_viewed_person
def notes(request: HttpRequest, person: Person) -> HttpResponse:
    is_carer = may(request.user, Access.CARE, person)
    if not (is_carer or (request.method != "POST" and may(request.user, Access.RECORDS, person))):
        raise PermissionDenied
    form = NoteForm(request.POST or None, initial={"first": today(person)})
    if form.is_valid():
        _save(written_by(request, person, form.cleaned_data["uuid"]), form)
        return _done(request, person, "Added a note.", gettext("Added the note."))
    listed = Paginator(_visible(request, person), LISTED).get_page(request.GET.get("page"))
    return person_page(
        request, person, "notes", form=is_carer and form, table=_table(request, person, listed), listed=listed
    )


@of_cared_for_person
def edit(request: HttpRequest, person: Person, note_pk: int) -> HttpResponse:
    note = Note.objects.filter(person=person, pk=note_pk).first()
    if note is None:
        # Back leads here after a note is deleted.
        messages.warning(request, gettext("That note is no longer here."))
        return redirect("admin:notes", person.pk)
    if not may_change(request, person, note.login_id):
        raise Http404
    if "delete" in request.POST:
        delete_note(note)
        return _done(request, person, "Deleted a note.", gettext("Deleted the note."))
    initial = {"text": note.text, "first": note.first, "last": note.last if note.last > note.first else None}
    form = NoteForm(request.POST or None, initial=initial)
    if not form.is_valid():
        return person_page(request, person, "note", form=form, author=_author(note))
    # Its author must not seem to have written another's words.
    if note.login_id != request.user.pk and form.cleaned_data["text"] != note.text:
        note.author = f"{note.author.partition(_EDITED)[0]}{_EDITED}{request.user.get_username()}"
    _save(note, form)
    return _done(request, person, "Changed a note.", gettext("Changed the note."))


def written_by(request: HttpRequest, person: Person, uuid: Any = None) -> Note:
    author = {"author": request.user.get_username(), "login_id": request.user.pk}
    return Note(person=person, uuid=uuid or uuid4(), **author)


def table(request: HttpRequest, person: Person, days: Days) -> Table:
    return _table(request, person, _visible(request, person, days)[:LISTED])


def _visible(request: HttpRequest, person: Person, days: Days | None = None) -> QuerySet[Note]:
    """A carer who may not see notes sees their own."""
    rows = records.note_rows(person, days)
    if may(request.user, Access.RECORDS, person):
        return rows
    return rows.filter(login=request.user.pk) if may(request.user, Access.CARE, person) else rows.none()


def _table(request: HttpRequest, person: Person, found: Any) -> Table:
    mine = {login: may_change(request, person, login) for login in {note.login_id for note in found}}
    rows = [
        Row(
            reverse("admin:note", args=[person.pk, note.pk]) if mine[note.login_id] else "",
            [wording.days(note.first, note.last), note.text, _author(note)],
        )
        for note in found
    ]
    return Table([gettext("When"), pgettext("written by a person", "Note"), pgettext("author", "By")], rows)


def _author(note: Note) -> str:
    author, _, editor = note.author.partition(_EDITED)
    if not editor:
        return author
    return gettext("%(author)s, edited by %(editor)s") % {"author": author, "editor": editor}


def _save(note: Note, form: NoteForm) -> None:
    values = form.cleaned_data
    note.text, note.first, note.last = values["text"], values["first"], values["last"] or values["first"]
    save_note(note)


def _done(request: HttpRequest, person: Person, history_entry: str, message: str) -> HttpResponse:
    record(request, [person], history_entry)
    messages.success(request, message)
    return redirect("admin:notes", person.pk)
