"""Runs one import: takes slices from a file's parser and stores them."""

import tempfile
from contextlib import closing, suppress
from typing import IO

from django.conf import settings
from django.db import Error, transaction
from django.utils.translation import gettext_noop

from ingest import catalog
from ingest.care.records import put_imported
from ingest.files.errors import BadExport, ImportUndone
from ingest.files.report import ADDED, CLINICAL, PRESENT, Report
from ingest.files.slices import ImportFile, Slice
from ingest.importing.pipeline import read_ahead
from ingest.importing.storing import SliceWriter, importing
from ingest.importing.takeouts import TakeoutWriter
from ingest.models import Import, SampleType
from ingest.progress import Progress, ignore_progress
from ingest.store import rings
from ingest.store.imports import profiles

# For a smaller file, a second process would cost more than it saves.
PARALLEL_BYTES = 5_000_000
_NOTHING_STORED = gettext_noop(
    "Nothing was stored, because everything in the file was skipped. The report says why."
)
INTERRUPTED = gettext_noop("It was interrupted.")


def import_export(run: Import, export: ImportFile, progress: Progress = ignore_progress) -> None:
    """Import the file, and save the report on `run` even if that fails.

    The caller must hold `jobs.person_lock`.
    """
    report = Report()
    run.error, run.file_kind = INTERRUPTED, export.kind
    try:
        with transaction.atomic():
            Import.objects.filter(pk=run.pk).update(file_kind=run.file_kind)
        with tempfile.TemporaryFile(dir=settings.PULS_DATA_DIR) as scratch_file:
            _store_all(run, export, report, scratch_file, progress)
        run.state, run.error = Import.State.FINISHED, _NOTHING_STORED if report.all_skipped() else ""
    except ImportUndone:
        run.state, run.error = Import.State.UNDOING, ""
    except BadExport as error:
        run.error = str(error)
        raise
    finally:
        run.report = report.lines()
        with suppress(Error), transaction.atomic():
            same = Import.objects.filter(pk=run.pk)
            same.update(report=run.report, error=run.error)
            same.filter(state=Import.State.UNFINISHED).update(state=run.state)


def _store_all(
    run: Import, export: ImportFile, report: Report, scratch_file: IO[bytes], progress: Progress
) -> None:
    stored = SampleType.objects.filter(person=run.person_id, kind="quantity")
    parser = export.parser(
        run.person.zone,
        {sample_type.identifier: sample_type.unit for sample_type in stored if sample_type.rows},
    )
    writer = SliceWriter(run, report, scratch_file)
    takeout_writer = TakeoutWriter(run, report)
    slices = read_ahead(parser.slices()) if export.size > PARALLEL_BYTES else parser.slices()
    try:
        with closing(slices):
            for part in slices:
                _store(part, run, writer, report)
                if part.takeout:
                    takeout_writer.store(part.takeout)
                report.check_size()
                progress(0.97 * part.done)
    except BadExport:
        writer.finish()
        raise
    writer.finish()


def _store(part: Slice, run: Import, writer: SliceWriter, report: Report) -> None:
    if part.profile or part.exported_us or part.ring_days:
        with importing(run) as write:
            if part.profile:
                Import.objects.filter(pk=run.pk).update(profile=part.profile)
            if part.exported_us:
                run.exported_us = part.exported_us
                Import.objects.filter(pk=run.pk).update(exported_us=part.exported_us)
            profiles.fill_missing(write, part.profile, run.pk)
            added = rings.put_imported(write, part.ring_days, run.pk)
        report.count(catalog.RINGS, ADDED, added)
        report.count(catalog.RINGS, PRESENT, len(part.ring_days) - added)
    if part.resources:
        with importing(run) as write:
            added = put_imported(write, part.resources, run)
        report.count(CLINICAL, ADDED, added)
        report.count(CLINICAL, PRESENT, len(part.resources) - added)
    if part.samples:
        writer.store(part.samples)
    writer.defer_nested(part.nested)
    report.counts += part.skipped
