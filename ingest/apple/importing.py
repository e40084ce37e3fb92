"""One run over an export, from its elements to the write path."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import IO
from xml.etree.ElementTree import Element

from django.conf import settings
from django.db import Error, transaction

from ingest import catalog
from ingest.apple import ecgs, person
from ingest.apple.archive import DAMAGE, Export, unreadable
from ingest.apple.elements import Elements
from ingest.apple.errors import BadExport, Skip
from ingest.apple.merge import Merge, Stage
from ingest.apple.records import Records
from ingest.apple.report import ADDED, PRESENT, Report
from ingest.apple.routes import Routes
from ingest.apple.values import instant
from ingest.apple.workouts import Workouts
from ingest.batch import NewRingDay, NewSample
from ingest.models import Import, SampleType
from ingest.progress import Progress, unwatched
from ingest.store import rings
from ingest.store.writing import writing

# Rows in a transaction: a phone that syncs meanwhile waits for one at most.
SLICE = 10_000
SMALL_SLICE = 1_000
# The part of the progress bar that reading the XML stands for.
_READING = 0.97


def import_export(run: Import, export: Export, progress: Progress = unwatched) -> None:
    """Whatever ends it, `run` then says what was stored. The caller holds the person's lock."""
    report = Report()
    run.error = "It was interrupted."
    try:
        with tempfile.TemporaryFile(dir=settings.PULS_DATA_DIR) as spill:
            _Importer(run, export, report, spill).import_all(progress)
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


class _Importer:
    def __init__(self, run: Import, export: Export, report: Report, spill: IO[bytes]) -> None:
        self.run, self.export, self.report = run, export, report
        stored = SampleType.objects.filter(person=run.person_id, kind="quantity")
        self.records = Records({kept.identifier: kept.unit for kept in stored if kept.rows}, report)
        self.routes = Routes(export.routes, report)
        self.workouts = Workouts(self.records, self.routes)
        self.merge = Merge(run, self.records.uuid_prefix, report, spill)
        self.samples: list[NewSample] = []
        self.nested: list[NewSample] = []
        self.ring_days: list[NewRingDay] = []
        # Workouts and ECGs weigh more than a row, and long text more than short.
        self.weight = 0
        self.readers: dict[str, tuple[str, Callable[[Element], None]]] = {
            "Correlation": ("Correlation", self._correlation),
            "Workout": (catalog.WORKOUT, self._workout),
            "ActivitySummary": (catalog.RINGS, self._ring_day),
            "ExportDate": ("ExportDate", self._export_date),
            "Me": ("Profile", self._me),
        }

    def import_all(self, progress: Progress) -> None:
        try:
            self._read_xml(progress)
        except BadExport:
            self._finish()
            raise
        for member in self.export.ecgs:
            try:
                self.merge.store([ecgs.ecg(member, self.records.new_uuid())])
            except Skip as reason:
                self.report.skip(catalog.ECG, str(reason))
        self.routes.report_unused()
        self._finish()

    def _read_xml(self, progress: Progress) -> None:
        try:
            stream = self.export.main.open()
        except DAMAGE as error:
            raise unreadable(error) from None
        with stream:
            elements, read_before = Elements(stream), 0
            for block in elements:
                self._read(block, self.samples)
                self.weight += (elements.bytes_read - read_before) // 4_000
                read_before = elements.bytes_read
                self._flush_if_full()
                self.report.check_size()
                progress(_READING * read_before / max(self.export.main.size, 1))

    def _read(self, elements: list[Element], samples: list[NewSample]) -> None:
        record = self.records.record
        for element in elements:
            if element.tag == "Record":
                try:
                    samples.append(record(element))
                except Skip as reason:
                    self.report.skip(element.get("type") or "Record", str(reason))
            else:
                subject, read = self.readers.get(element.tag, (element.tag, _no_counterpart))
                try:
                    read(element)
                except Skip as reason:
                    self.report.skip(subject, str(reason))

    def _correlation(self, element: Element) -> None:
        self._read(element.findall("Record"), self.nested)

    def _workout(self, element: Element) -> None:
        workout = self.workouts.workout(element)
        self.samples.append(workout)
        self.weight += 20 + len(workout.route)
        self._flush_if_full()

    def _ring_day(self, element: Element) -> None:
        self.ring_days.append(person.ring_day(element, self.run.person.zone))

    def _export_date(self, element: Element) -> None:
        exported = instant(element.get("value"))
        with transaction.atomic():
            Import.objects.filter(pk=self.run.pk).update(exported_us=exported)

    def _me(self, element: Element) -> None:
        with writing(self.run.person_id) as write:
            person.fill_profile(write, element, self.run.pk)

    def _flush_if_full(self) -> None:
        if (
            len(self.samples) + self.weight >= SLICE
            or max(len(self.nested), len(self.ring_days)) >= SMALL_SLICE
        ):
            self._flush()

    def _flush(self) -> None:
        if self.samples:
            self.merge.store(self.samples)
        self.merge.put_off(self.nested, Stage.NESTED)
        if self.ring_days:
            with writing(self.run.person_id) as write:
                added = rings.put_imported(write, self.ring_days, self.run.pk)
            self.report.count(catalog.RINGS, ADDED, added)
            self.report.count(catalog.RINGS, PRESENT, len(self.ring_days) - added)
        for held in (self.samples, self.nested, self.ring_days):
            held.clear()
        self.weight = 0

    def _finish(self) -> None:
        self._flush()
        self.merge.finish()


def _no_counterpart(element: Element) -> None:
    raise Skip("the sync protocol has nothing like it")
