"""The Import tab: uploading an export, its report and undoing it, and what other apps have delivered."""

import shutil
from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext, gettext_lazy, ngettext, pgettext, pgettext_lazy
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from unfold.widgets import UnfoldAdminFileFieldWidget, UnfoldAdminSelectWidget

from accounts.admin.history import record
from accounts.admin.people import zone_choices
from accounts.models import Person
from ingest import display, feeds, numbers, reasons
from ingest.admin.imports import FAILED, RUNNING, WAITING, job_of, state_of
from ingest.files import kinds, report
from ingest.files.errors import BadExport
from ingest.files.tables.file import Tables
from ingest.importing import undo, uploads
from ingest.importing.runner import INTERRUPTED
from ingest.models import Batch, Import
from productapi.queries import sent
from productapi.transfers import long_transfer
from pulshealth.console.access import of_person, person_page
from pulshealth.console.manage import table_preview

MAX_UPLOAD_BYTES = 16 * 10**9
SPARE_BYTES = 200 * 10**6
LISTED = 20
# By what `state_of` returns.
_STATES = {
    WAITING: pgettext_lazy("job state", "waiting"),
    RUNNING: pgettext_lazy("job state", "running"),
    FAILED: pgettext_lazy("job state", "failed"),
    Import.State.FINISHED: pgettext_lazy("job state", "finished"),
    Import.State.UNDOING: pgettext_lazy("job state", "undoing"),
    Import.State.UNDONE: pgettext_lazy("job state", "undone"),
}


class UploadForm(forms.Form):
    file = forms.FileField(label=gettext_lazy("The file"), widget=UnfoldAdminFileFieldWidget)
    time_zone = forms.ChoiceField(
        label=gettext_lazy("Time zone"),
        choices=zone_choices,
        required=False,
        widget=UnfoldAdminSelectWidget({"data-guess-zone": ""}),
    )

    def __init__(self, person: Person, *args: Any) -> None:
        super().__init__(*args)
        self.fields["file"].widget.attrs["accept"] = ",".join(kinds.suffixes())
        if person.time_zone or settings.PULS_TIME_ZONE:
            del self.fields["time_zone"]

    def clean_file(self) -> Any:
        upload = self.cleaned_data["file"]
        try:
            with kinds.open_file(Path(upload.temporary_file_path())) as opened:
                self.file_kind = opened.kind
                return upload
        except BadExport as error:
            message = gettext("%(error)s Nothing was stored.") % {"error": error}
            raise forms.ValidationError(message) from None


@csrf_exempt
@long_transfer
@of_person
def imports(request: HttpRequest, person: Person) -> HttpResponse:
    """The only view that accepts a file.

    The CSRF check reads the body, so it must come after the upload handler is set.
    """
    if request.method != "POST":
        return _page(request, person, UploadForm(person))
    size = int(request.META.get("CONTENT_LENGTH") or 0)
    if size > MAX_UPLOAD_BYTES:
        problem = gettext("The file is larger than %(limit)s GB.") % {"limit": MAX_UPLOAD_BYTES // 10**9}
        return _page(request, person, UploadForm(person), problem)
    if size > shutil.disk_usage(uploads.folder()).free - SPARE_BYTES:
        problem = gettext("The server's disk has no room for this file.")
        return _page(request, person, UploadForm(person), problem)
    request.upload_handlers = [TemporaryFileUploadHandler(request)]
    return _receive(request, person)


@csrf_protect
def _receive(request: HttpRequest, person: Person) -> HttpResponse:
    form = UploadForm(person, request.POST, request.FILES)
    if not form.is_valid():
        return _page(request, person, form)
    upload = form.cleaned_data["file"]
    with transaction.atomic():
        zone = form.cleaned_data.get("time_zone")
        # The form's zone is the browser's guess, and a takeout names its own.
        if zone and form.file_kind != Import.TAKEOUT:
            Person.objects.filter(pk=person.pk).update(time_zone=zone)
        if form.file_kind == Tables.kind:
            return table_preview.begin(request, person, upload.name, Path(upload.temporary_file_path()))
        run = uploads.accept(
            person, upload.name, Path(upload.temporary_file_path()), request.user.is_superuser
        )
        record(request, [run], f"Uploaded for {person}.")
    return redirect("admin:import_report", person.pk, run.pk)


def _page(request: HttpRequest, person: Person, form: UploadForm, problem: str = "") -> HttpResponse:
    newest_first = Import.objects.filter(person=person, sender=None).order_by("-id")
    listed = Paginator(newest_first, LISTED).get_page(request.GET.get("page"))
    runs = [(run, _STATES[state_of(run)], _outcome(run), report.birth_warning(run, person)) for run in listed]
    latest = sent.deliveries(person).select_related("token")[:LISTED]
    senders = Import.objects.filter(person=person, state=Import.State.FINISHED, sender__isnull=False)
    return person_page(
        request,
        person,
        "imports",
        form=form,
        problem=problem,
        runs=runs,
        listed=listed,
        deliveries=[_described(delivery, person.zone) for delivery in latest],
        senders=senders.exclude(sender=feeds.BY_HAND.number),
    )


def translated_line(line: dict[str, Any]) -> dict[str, Any]:
    """A line of what a delivery skipped. It is stored in English, as the app was told it."""
    return {**line, "what": pgettext("type", line["what"]), "reason": reasons.translated(line["reason"])}


def _described(delivery: Batch, zone: str) -> dict[str, Any]:
    return {
        "sender": feeds.shown_name(delivery.get_sender_display()),
        "token": delivery.token,
        "when": display.moment(delivery.received_us, zone),
        "outcome": _delivery_outcome(delivery),
        "skipped": [translated_line(line) for line in sent.skipped(delivery)],
    }


def _delivery_outcome(delivery: Batch) -> str:
    if delivery.reason == "test":
        return gettext("A test, so nothing was stored")
    names = ("accepted", "replaced", "duplicates", "deleted")
    counts = {name: numbers.written(getattr(delivery, name) or 0) for name in names}
    if delivery.replaced:
        parts = [gettext("%(accepted)s stored, replacing %(replaced)s")]
    else:
        parts = [gettext("%(accepted)s stored")]
    parts.append(gettext("%(duplicates)s already present"))
    if delivery.deleted:
        parts.append(gettext("%(deleted)s deleted"))
    return "; ".join(parts) % counts


def _outcome(run: Import) -> str:
    if run.state == Import.State.UNDONE:
        return _undo_outcome(run)
    if run.state == Import.State.UNDOING:
        return gettext("Its rows are being removed")
    if not run.report:
        is_empty = run.state == Import.State.FINISHED and not (run.sender or run.from_takeout)
        return gettext("The export has no records") if is_empty else ""
    return report.totals(run.report)


def _undo_outcome(run: Import) -> str:
    if run.removed is None:
        return gettext("Its rows were removed, except any that another import also has")
    went = ngettext("%(count)s row was removed", "%(count)s rows were removed", run.removed)
    went %= {"count": numbers.written(run.removed)}
    if not run.stayed:
        return went
    return ngettext(
        # Translators: `removed` is a clause such as "5 rows were removed".
        "%(removed)s, and %(count)s stays because another import has it",
        "%(removed)s, and %(count)s stay because another import has them",
        run.stayed,
    ) % {"removed": went, "count": numbers.written(run.stayed)}


@of_person
def import_report(request: HttpRequest, person: Person, import_pk: int) -> HttpResponse:
    run = get_object_or_404(Import, person=person, pk=import_pk)
    can_undo = run.state != Import.State.UNDONE
    if request.method == "POST" and can_undo:
        with transaction.atomic():
            record(request, [run], f"Undone for {person}.")
            undo.begin(run)
        return redirect(request.path)
    later = Import.objects.filter(person=person, pk__gt=run.pk, state__in=Import.NOT_UNDONE)
    state, job = state_of(run), job_of(run)
    error = reasons.translated(run.error or (job and job.error) or INTERRUPTED)
    return person_page(
        request,
        person,
        "import",
        run=run,
        state=state,
        state_name=_STATES[state],
        own_job=job,
        error=error if state == FAILED else "",
        totals=_outcome(run),
        lines=report.translated(run.report) if run.state in Import.NOT_UNDONE else [],
        birth_warning=report.birth_warning(run, person),
        can_undo=can_undo,
        later_unrecorded=later.filter(holds_recorded=False).exists(),
    )
