"""Shows what was understood of an uploaded table, and imports it once that is confirmed."""

import secrets
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import msgspec
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext, pgettext

from accounts.admin.history import record
from accounts.models import Person
from ingest import catalog, display
from ingest.files import kinds
from ingest.files.errors import BadExport
from ingest.files.tables import layouts
from ingest.files.tables.columns import Choices
from ingest.files.tables.file import Tables
from ingest.files.tables.preview import Preview, preview_of
from ingest.importing import uploads
from ingest.models import TableChoice
from productapi.transfers import long_transfer
from pulshealth.console.access import of_person, person_page
from pulshealth.console.manage.table_form import TableForm


def begin(request: HttpRequest, person: Person, name: str, received: Path) -> HttpResponse:
    """Keep the upload for its preview. `uploads.sweep` deletes it after an hour."""
    if earlier := request.session.get(_session_key(person)):
        _path(earlier["token"]).unlink(missing_ok=True)
    token = secrets.token_hex(16)
    _path(token).hardlink_to(received)
    request.session[_session_key(person)] = {"token": token, "name": name}
    # With the token, a page that is still open cannot confirm a later upload.
    return redirect(f"{reverse('admin:table_preview', args=[person.pk])}?upload={token}")


@long_transfer
@of_person
def table_preview(request: HttpRequest, person: Person) -> HttpResponse:
    waiting = request.session.get(_session_key(person))
    if not waiting or waiting["token"] != request.GET.get("upload") or not _path(waiting["token"]).exists():
        return person_page(request, person, "import_table", is_gone=True)
    if "cancel" in request.POST:
        _discard(request, person)
        return redirect("admin:imports", person.pk)
    try:
        with kinds.open_file(_path(waiting["token"])) as tables:
            assert isinstance(tables, Tables)
            return _review(request, person, tables, waiting["name"])
    except BadExport as error:
        _discard(request, person)
        return person_page(request, person, "import_table", is_gone=True, error=str(error))


def _review(request: HttpRequest, person: Person, tables: Tables, name: str) -> HttpResponse:
    is_remembered = request.method != "POST" and _recall(person, tables)
    form = TableForm(tables, person.zone, request.POST or None)
    if form.is_valid():
        tables.choices = form.choices()
    problems = tables.problems()
    # Only what the page has shown is imported. After a correction it is shown again first.
    described = msgspec.json.encode(tables.choices, order="sorted").decode()
    is_unchanged = request.POST.get("shown") == described
    if "confirm" in request.POST and form.is_valid() and not problems and is_unchanged:
        return _import(request, person, tables, name)
    context: dict[str, Any] = {}
    if not problems:
        context = _worded(preview_of(tables, person.zone), tables.choices.zone or person.zone)
    makers = {sheet.layout.name for sheet in tables.sheets if sheet.layout is not layouts.ANY_TABLE}
    return person_page(
        request,
        person,
        "import_table",
        name=name,
        makers=", ".join(sorted(makers)),
        form=form,
        problems=problems,
        shown=described,
        is_remembered=is_remembered,
        was_corrected="confirm" in request.POST and not is_unchanged,
        **context,
    )


def _recall(person: Person, tables: Tables) -> bool:
    """Start from the last choices for these headers. Dates that show their own order go before those."""
    remembered = TableChoice.objects.filter(person=person, header_key=tables.header_key).first()
    if remembered is None:
        return False
    tables.choices = msgspec.convert(remembered.choices, Choices)
    if any(tables.choices.date_order not in tables.date_orders(plan)[0] for plan in tables.plans()):
        tables.choices.date_order = ""
    return tables.choices != Choices()


def _import(request: HttpRequest, person: Person, tables: Tables, name: str) -> HttpResponse:
    with NamedTemporaryFile(dir=uploads.folder()) as confirmed:
        tables.save_with_choices(Path(confirmed.name))
        with transaction.atomic():
            TableChoice.objects.update_or_create(
                person=person,
                header_key=tables.header_key,
                defaults={"choices": msgspec.to_builtins(tables.choices)},
            )
            run = uploads.accept(person, name, Path(confirmed.name), request.user.is_superuser)
            record(request, [run], f"Uploaded for {person}.")
    _discard(request, person)
    return redirect("admin:import_report", person.pk, run.pk)


def _worded(preview: Preview, zone: str) -> dict[str, Any]:
    """Dates have their month in words, so that a wrong order shows."""
    in_words = pgettext("date format", "j M Y")
    readings, totals = [], []
    for sample in preview.first_readings:
        value = display.scale(sample.traits.type).text(sample.value)
        if sample.metadata_values:
            value = gettext("%(value)s (the monitor's limit)") % {"value": value}
        when = display.moment(sample.start, zone, f"{in_words}, {{time}}")
        readings.append((when, display.type_name(sample.traits.type), value))
    for identifier, summary in preview.by_type.items():
        scale = display.scale(identifier)
        totals.append(
            {
                "name": display.type_name(identifier),
                "count": summary.count,
                "first": display.moment(summary.first, zone, in_words),
                "last": display.moment(summary.last, zone, in_words),
                "lowest": scale.text(summary.lowest),
                "highest": scale.text(summary.highest),
            }
        )
    skipped = []
    for (subject, reason), count in list(preview.skipped.items())[:100]:
        name = display.type_name(subject) if subject in catalog.entries() else subject
        skipped.append((name, count, reason))
    return {"readings": readings, "totals": totals, "skipped": skipped}


def _discard(request: HttpRequest, person: Person) -> None:
    _path(request.session.pop(_session_key(person))["token"]).unlink(missing_ok=True)


def _session_key(person: Person) -> str:
    return f"table-of-{person.pk}"


def _path(token: str) -> Path:
    return uploads.folder() / f"{token}.preview"
