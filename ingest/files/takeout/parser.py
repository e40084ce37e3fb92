"""Parses a takeout into slices, one for each of its batches, without using the database."""

import re
from collections.abc import Generator, Iterator
from itertools import chain
from typing import IO

import msgspec
from django.utils.translation import gettext, gettext_noop

from accounts.refusals import Refusal
from ingest import fhir
from ingest.batch import CareRecord, ResourcePart, TakeoutBatch, TypedResource
from ingest.errors import Skip
from ingest.files.errors import BadExport
from ingest.files.members import READ_ERRORS, Member, unreadable
from ingest.files.report import CLINICAL
from ingest.files.slices import Slice
from ingest.files.takeout.header import read_header
from ingest.wire import body
from ingest.wire.reader import read_lines

MAX_UNPACKED_BYTES = 64 * 10**9
_VERSION = re.compile(r"takeout ([0-9]{1,4})\.([0-9]{1,4})\.([0-9]{1,4})")
_READ_BYTES = 64 * 1024
_DELETIONS = gettext_noop("Deletions")


class TakeoutParser:
    """Implements `slices.Parser` for a takeout."""

    def __init__(self, batches: list[Member]) -> None:
        self.batches = batches
        self.unpacked_bytes = 0
        # The start of a clinical record that goes on in the next batch.
        self.unfinished: ResourcePart | None = None

    def slices(self) -> Generator[Slice, None, None]:
        for number, member in enumerate(self.batches, 1):
            try:
                part = self._read(member)
            except (Refusal, msgspec.MsgspecError, RecursionError) as error:
                message = gettext("%(name)s is damaged (%(fault)s).")
                raise BadExport(message % {"name": member.path.name, "fault": str(error)[:300]}) from None
            except READ_ERRORS as error:
                raise unreadable(error) from None
            part.done = number / len(self.batches)
            yield part
        if self.unfinished:
            raise BadExport(gettext("The takeout ends in the middle of a clinical record."))

    def _read(self, member: Member) -> Slice:
        with member.open() as stream:
            numbered = body.split_lines(self._unpacked(stream))
            first = next(numbered, (1, b""))
            envelope, contents = read_lines(chain([first], numbered))
        header = read_header(first[1])
        care = header.care_record or CareRecord()
        batch = TakeoutBatch(
            contents,
            envelope.time_zone,
            header.source_choices(),
            care.notes,
            care.medicines,
            care.left_out_of_bests,
            _release(envelope.client_version or ""),
            medicine_plans=care.medicine_plans,
            dose_authors=care.dose_authors,
        )
        part = Slice(takeout=batch)
        if member is self.batches[0]:
            part.exported_us = envelope.exported_us
        if contents.profile:
            fields = contents.profile._asdict()
            part.profile = {name: value for name, value in fields.items() if value is not None}
        if contents.deletions:
            part.skipped[_DELETIONS, gettext("an import deletes nothing")] += len(contents.deletions)
        for whole in self._whole_resources(care.resources):
            try:
                resource = fhir.read(whole.text, whole.source)
            except Skip as reason:
                part.skipped[CLINICAL, str(reason)] += 1
                continue
            if whole.author is None:
                part.resources.append(resource)
            else:
                batch.typed_resources.append(TypedResource(resource, whole.author))
        return part

    def _unpacked(self, stream: IO[bytes]) -> Iterator[bytes]:
        for block in body.inflate(iter(lambda: stream.read(_READ_BYTES), b"")):
            self.unpacked_bytes += len(block)
            if self.unpacked_bytes > MAX_UNPACKED_BYTES:
                message = gettext("The takeout unpacks to over %(limit)s GB.")
                raise BadExport(message % {"limit": MAX_UNPACKED_BYTES // 10**9})
            yield block

    def _whole_resources(self, parts: list[ResourcePart]) -> Iterator[ResourcePart]:
        """Join the parts of each long clinical record, which follow each other."""
        for part in parts:
            start = self.unfinished or part._replace(text="")
            if (part.digest, part.offset) != (start.digest, len(start.text)):
                raise BadExport(gettext("A part of a clinical record is missing from the takeout."))
            joined = start._replace(text=start.text + part.text)
            if len(joined.text) < joined.length:
                self.unfinished = joined
            else:
                self.unfinished = None
                yield joined


def _release(client_version: str) -> tuple[int, ...] | None:
    version = _VERSION.match(client_version)
    if not version:
        return None
    return tuple(map(int, version.groups()))
