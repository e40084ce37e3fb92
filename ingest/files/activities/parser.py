"""Turns the workout files among an import's files into slices, and counts what it leaves out."""

from collections.abc import Generator, Iterator, Sequence

from django.utils.translation import gettext, gettext_noop

from ingest import catalog
from ingest.errors import Skip
from ingest.feeds import Feed
from ingest.files.activities.formats import reader_for
from ingest.files.activities.recording import Recording
from ingest.files.activities.samples import has_values_without_a_type, workout_sample
from ingest.files.archives.walking import Unpacked, Unreadable, Walk, why_unreadable
from ingest.files.errors import BadExport
from ingest.files.given import Given, members_in
from ingest.files.members import READ_ERRORS, Member
from ingest.files.report import SERIES
from ingest.files.slices import Slice
from ingest.files.uuids import new_uuids

# The report's line for whole files.
FILES = gettext_noop("Files")


def all_members(given: Given) -> list[Member]:
    """In a fixed order, and of a folder at any depth."""
    members = members_in(given.path, "**/*") if given.container == "folder" else given.members
    return sorted(members, key=lambda member: member.path)


class WorkoutParser:
    """Implements `slices.Parser`. The parser of an account's export adds what the account knows."""

    def __init__(self, given: Given, members: Sequence[Member], feed: Feed) -> None:
        self.given, self.members, self.feed = given, members, feed
        self.walk = Walk()
        self.uuids = new_uuids()
        self.part = Slice()
        # The start, end, sport and number of rows of each workout so far. Copies that differ are both kept.
        self.seen: set[tuple[int, int, str, int]] = set()

    def slices(self) -> Generator[Slice, None, None]:
        try:
            for _step in self.steps():
                if self.part.is_full():
                    yield self._take_slice()
        except BadExport:
            yield self._take_slice()
            raise
        yield self._take_slice()

    def _take_slice(self) -> Slice:
        part, self.part = self.part, Slice()
        part.done = self.walk.done
        return part

    def steps(self) -> Iterator[None]:
        """Add everything to `self.part`, and yield wherever a slice may end."""
        for file in self.walk.files(self.members, depth=int(self.given.container == "zip")):
            try:
                if isinstance(file, Unreadable):
                    raise Skip(file.reason)
                yield from self.read(file)
            except Skip as reason:
                self._skip_file(str(reason))
            except READ_ERRORS as error:
                self._skip_file(why_unreadable(error))

    def _skip_file(self, reason: str) -> None:
        if self.given.container is None:
            raise BadExport(gettext("The file cannot be imported: %(reason)s.") % {"reason": reason})
        self.skip(FILES, reason)

    def read(self, file: Unpacked) -> Iterator[None]:
        reader = reader_for(file.head)
        if reader is None:
            raise Skip(gettext("it is not a FIT, TCX or GPX file"))
        contents = reader(file.stream)
        if contents.is_cut_short:
            self.skip(FILES, gettext("its end is damaged or missing, and only what came before was imported"))
        self.describe(file, contents.recordings)
        for recorded in contents.recordings:
            self.add(recorded)
            yield

    def describe(self, file: Unpacked, recordings: list[Recording]) -> None:
        """Add to a file's recordings what an account's list says of them."""

    def source_of(self, recorded: Recording) -> str:
        return recorded.maker or self.feed.label

    def add(self, recorded: Recording) -> None:
        try:
            sample = workout_sample(recorded, next(self.uuids), self.feed, self.source_of(recorded))
        except Skip as reason:
            self.skip(catalog.WORKOUT, str(reason))
            return
        rows = len(sample.route) + sum(map(len, sample.series.values()))
        key = sample.start, sample.end, recorded.sport, rows
        if key in self.seen:
            self.skip(catalog.WORKOUT, gettext("the same workout is in this import twice"))
            return
        self.seen.add(key)
        if has_values_without_a_type(recorded):
            self.skip(SERIES, gettext("power and cadence are kept only for rides, runs, walks and hikes"))
        self.part.samples.append(sample)
        self.part.extra_rows += rows

    def skip(self, subject: str, reason: str) -> None:
        self.part.skipped[subject, reason] += 1
