"""One run over an export, from its slices to the write path."""

import tempfile
from contextlib import closing, suppress
from typing import IO

from django.conf import settings
from django.db import Error, transaction

from ingest import catalog
from ingest.apple import person
from ingest.apple.ahead import ahead
from ingest.apple.archive import Export
from ingest.apple.errors import BadExport
from ingest.apple.merge import Merge, Stage
from ingest.apple.reading import Reader, Slice
from ingest.apple.report import ADDED, PRESENT, Report
from ingest.models import Import, SampleType
from ingest.progress import Progress, unwatched
from ingest.store import rings
from ingest.store.writing import writing

# Below this much XML a second process would cost more than it saves.
PARALLEL_BYTES = 5_000_000


def import_export(run: Import, export: Export, progress: Progress = unwatched) -> None:
    """Whatever ends it, `run` then says what was stored. The caller holds the person's lock."""
    report = Report()
    run.error = "It was interrupted."
    try:
        with tempfile.TemporaryFile(dir=settings.PULS_DATA_DIR) as spill:
            _store_all(run, export, report, spill, progress)
        run.state, run.error = Import.State.FINISHED, ""
    except BadExport as fault:
        run.error = str(fault)
        raise
    finally:
        run.report = report.lines()
        with suppress(Error), transaction.atomic():
            same = Import.objects.filter(pk=run.pk)
            same.update(report=run.report, error=run.error)
            same.filter(state=Import.State.UNFINISHED).update(state=run.state)


def _store_all(run: Import, export: Export, report: Report, spill: IO[bytes], progress: Progress) -> None:
    stored = SampleType.objects.filter(person=run.person_id, kind="quantity")
    reader = Reader(export, run.person.zone, {kept.identifier: kept.unit for kept in stored if kept.rows})
    merge = Merge(run, reader.records.uuid_prefix, report, spill)
    slices = ahead(reader.slices()) if export.main.size > PARALLEL_BYTES else reader.slices()
    try:
        with closing(slices):
            for part in slices:
                _store(part, run, merge, report)
                progress(0.97 * part.done)
    except BadExport:
        merge.finish()
        raise
    merge.finish()


def _store(part: Slice, run: Import, merge: Merge, report: Report) -> None:
    if part.me or part.exported_us or part.ring_days:
        with writing(run.person_id) as write:
            if part.exported_us:
                Import.objects.filter(pk=run.pk).update(exported_us=part.exported_us)
            person.fill_profile(write, part.me or {}, run.pk)
            added = rings.put_imported(write, part.ring_days, run.pk)
        report.count(catalog.RINGS, ADDED, added)
        report.count(catalog.RINGS, PRESENT, len(part.ring_days) - added)
    if part.samples:
        merge.store(part.samples)
    merge.put_off(part.nested, Stage.NESTED)
    report.counts += part.skipped
    report.check_size()
