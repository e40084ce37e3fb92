"""Parses a whole export into slices, without using the database."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator
from xml.etree.ElementTree import Element

from django.utils.translation import gettext, gettext_noop

from ingest import catalog
from ingest.batch import NewSample
from ingest.errors import Skip
from ingest.files.apple import clinical, ecgs, person
from ingest.files.apple.elements import Elements
from ingest.files.apple.records import RecordParser
from ingest.files.apple.routes import Routes
from ingest.files.apple.values import instant
from ingest.files.apple.workouts import Workouts
from ingest.files.errors import BadExport
from ingest.files.members import READ_ERRORS, ExportFiles, route_key, unreadable
from ingest.files.report import CLINICAL, Report
from ingest.files.slices import Slice

# A workout or a ring day takes as long to store as this many plain rows.
HEAVY_ROW = 10
# This much XML counts as one more row, so that a slice of huge records stays small in memory.
BYTES_IN_A_ROW = 4_000


class ExportParser:
    """Implements `slices.Parser` for an Apple Health export."""

    def __init__(self, files: ExportFiles, zone: str, stored_units: dict[str, str | None]) -> None:
        self.files, self.zone = files, zone
        self.report, self.slice, self.done = Report(), Slice(), 0.0
        self.records = RecordParser(stored_units, self.report)
        self.routes = Routes(files.routes, self.report)
        self.workouts = Workouts(self.records, self.routes)
        self.unlisted_resources = set(files.clinical)
        self.others: dict[str, tuple[str, Callable[[Element], None]]] = {
            "Correlation": ("Correlation", self._correlation),
            "Workout": (catalog.WORKOUT, self._workout),
            "ActivitySummary": (catalog.RINGS, self._ring_day),
            "ClinicalRecord": (CLINICAL, self._clinical_record),
            "ExportDate": ("ExportDate", self._export_date),
            "Me": (gettext_noop("Profile"), self._me),
        }

    def slices(self) -> Generator[Slice, None, None]:
        """If the file is damaged, yields everything before the damage and then raises BadExport."""
        try:
            yield from self._xml_slices()
        except BadExport:
            yield self._take_slice()
            raise
        self.routes.report_unused()
        for name in sorted(self.unlisted_resources):
            self._other(Element("ClinicalRecord", resourceFilePath=name))
            if self.slice.is_full():
                yield self._take_slice()
        for member in self.files.ecgs:
            try:
                self.slice.samples.append(ecgs.ecg(member, self.records.new_uuid()))
            except Skip as reason:
                self.report.skip(catalog.ECG, str(reason))
            yield self._take_slice()
        yield self._take_slice()

    def _xml_slices(self) -> Iterator[Slice]:
        try:
            stream = self.files.main.open()
        except READ_ERRORS as error:
            raise unreadable(error) from None
        with stream:
            elements, read_before = Elements(stream, self.report), 0
            for block in elements:
                for element in block:
                    if element.tag == "Record":
                        self._record(element, self.slice.samples)
                    else:
                        self._other(element)
                        if self.slice.is_full():
                            yield self._take_slice()
                self.slice.extra_rows += (elements.bytes_read - read_before) / BYTES_IN_A_ROW
                read_before = elements.bytes_read
                self.done = read_before / max(self.files.main.size, 1)
                self.report.check_size()
                if self.slice.is_full():
                    yield self._take_slice()

    def _take_slice(self) -> Slice:
        whole, self.slice = self.slice, Slice()
        whole.skipped, self.report.counts = self.report.counts, Counter()
        whole.done = self.done
        return whole

    def _record(self, element: Element, samples: list[NewSample]) -> None:
        try:
            samples.append(self.records.record(element))
        except Skip as reason:
            self.report.skip(element.get("type") or "Record", str(reason))

    def _other(self, element: Element) -> None:
        subject, read = self.others.get(element.tag, (element.tag, _no_counterpart))
        try:
            read(element)
        except Skip as reason:
            self.report.skip(subject, str(reason))

    def _correlation(self, element: Element) -> None:
        for record in element.findall("Record"):
            self._record(record, self.slice.nested)

    def _workout(self, element: Element) -> None:
        workout = self.workouts.workout(element)
        self.slice.samples.append(workout)
        self.slice.extra_rows += HEAVY_ROW + len(workout.route)

    def _ring_day(self, element: Element) -> None:
        self.slice.ring_days.append(person.ring_day(element, self.zone))
        self.slice.extra_rows += HEAVY_ROW

    def _clinical_record(self, element: Element) -> None:
        name = route_key(element.get("resourceFilePath", ""))
        self.unlisted_resources.discard(name)
        found = clinical.resource(self.files.clinical.get(name), element.get("sourceName", ""))
        self.slice.resources.append(found)
        self.slice.extra_rows += HEAVY_ROW + len(found.entries) + len(found.body) / BYTES_IN_A_ROW

    def _export_date(self, element: Element) -> None:
        self.slice.exported_us = instant(element.get("value"))

    def _me(self, element: Element) -> None:
        self.slice.profile = person.profile(element.attrib)


def _no_counterpart(element: Element) -> None:
    raise Skip(gettext("the sync protocol has nothing like it"))
