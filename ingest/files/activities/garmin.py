"""Garmin's export of an account. Its files are found by name, since its folders have moved over the years."""

import re
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import ijson
from django.utils.translation import gettext, gettext_noop

from ingest import catalog
from ingest.batch import NewSample
from ingest.errors import Skip
from ingest.feeds import garmin_export
from ingest.files.activities.garmin_days import SOURCE, Days
from ingest.files.activities.parser import FILES, WorkoutParser, all_members
from ingest.files.activities.recording import Recording, plausible, positive
from ingest.files.activities.sports import OTHER, sport
from ingest.files.archives import limits
from ingest.files.archives.walking import Unpacked
from ingest.files.given import Given, members_in

_SUMMARIES = re.compile(r".*_summarizedActivities\.json")
_DAYS = re.compile(r"UDSFile_.*\.json")
_NIGHTS = re.compile(r".*_sleepData\.json")
_UPLOADS = re.compile(r"UploadedFiles_.*")
_DAILY_TOTALS = gettext_noop("Daily Totals")
# What Garmin calls calories in a summary are kilojoules, by its own factor.
_KILOJOULES_IN_A_KILOCALORIE = 4.19
# An entry has about a hundred.
_MAX_FIELDS = 1_000

Entry = dict[str, Any]


class GarminExport:
    """Implements `slices.ImportFile`, for the zip or its folder."""

    kind: ClassVar[str] = "garmin"
    suffixes: ClassVar[tuple[str, ...]] = (".zip",)

    @staticmethod
    def recognises(given: Given) -> bool:
        members = given.members
        if given.container == "folder":
            members = members + members_in(given.path, "DI_CONNECT/*/*")
        return bool(given.container) and any(_is_read(member.path.name) for member in members)

    def __init__(self, given: Given) -> None:
        self.given = given
        self.members, self.other_files = [], 0
        for member in all_members(given):
            # The second is for a folder in which the inner zips have been unpacked too.
            if _is_read(member.path.name) or _UPLOADS.fullmatch(member.path.parent.name):
                self.members.append(member)
            else:
                self.other_files += 1
        # The summaries come first, since they have the titles of the workouts.
        self.members.sort(key=lambda member: not _SUMMARIES.fullmatch(member.path.name))
        self.size = sum(member.size for member in self.members)

    def parser(self, zone: str, stored_units: dict[str, str | None]) -> WorkoutParser:
        return _GarminParser(self, zone)


def _is_read(name: str) -> bool:
    return any(pattern.fullmatch(name) for pattern in (_SUMMARIES, _DAYS, _NIGHTS, _UPLOADS))


class _GarminParser(WorkoutParser):
    def __init__(self, export: GarminExport, zone: str) -> None:
        super().__init__(export.given, export.members, garmin_export.FEED)
        self.days = Days(zone, self.uuids)
        # By the second in which they start, the summaries whose files have not been met so far.
        self.waiting: dict[int, Recording] = {}
        # The type and start of each day and night so far. Neighbouring files can both have one.
        self.seen_days: set[tuple[str, int]] = set()
        if export.other_files:
            self.part.skipped[FILES, gettext("it holds no workouts, daily totals or nights")] = (
                export.other_files
            )

    def steps(self) -> Iterator[None]:
        yield from super().steps()
        # Such as those that were typed in.
        for summary in self.waiting.values():
            self.add(summary)
            yield

    def read(self, file: Unpacked) -> Iterator[None]:
        if _SUMMARIES.fullmatch(file.path.name):
            for entry in _entries(file, "item.summarizedActivitiesExport.item"):
                self._keep_summary(entry)
        elif _DAYS.fullmatch(file.path.name):
            yield from self._add_each(file, _DAILY_TOTALS, self.days.day)
        elif _NIGHTS.fullmatch(file.path.name):
            yield from self._add_each(file, catalog.SLEEP, self.days.night)
        else:
            yield from super().read(file)

    def _add_each(
        self, file: Unpacked, subject: str, translate: Callable[[Entry], list[NewSample]]
    ) -> Iterator[None]:
        for entry in _entries(file, "item"):
            try:
                samples = translate(entry)
            except Skip as reason:
                self.skip(subject, str(reason))
                continue
            for sample in samples:
                if (sample.traits.type, sample.start) in self.seen_days:
                    self.skip(sample.traits.type, gettext("the export lists it twice"))
                else:
                    self.seen_days.add((sample.traits.type, sample.start))
                    self.part.samples.append(sample)
            yield

    def _keep_summary(self, entry: Entry) -> None:
        """A summary has milliseconds, centimetres and kilojoules."""

        def amount(name: str, divisor: float) -> float | None:
            return (positive(entry.get(name)) or 0) / divisor or None

        # Each leg of a multisport has a summary of its own.
        if entry.get("activityType") == "multi_sport":
            return
        start = plausible(amount("beginTimestamp", 1000))
        if start is None:
            self.skip(catalog.WORKOUT, gettext("its date is missing or cannot be read"))
            return
        seconds = amount("duration", 1000)
        self.waiting[int(start)] = Recording(
            sport(entry.get("activityType"), entry.get("sportType")),
            start,
            start + (amount("elapsedDuration", 1000) or seconds or 0),
            seconds=seconds,
            metres=amount("distance", 100),
            kilocalories=amount("calories", _KILOJOULES_IN_A_KILOCALORIE),
            mean_heart_rate=amount("avgHr", 1),
            title=str(entry.get("name") or "")[:200],
        )
        limits.check_members(len(self.waiting))

    def describe(self, file: Unpacked, recordings: list[Recording]) -> None:
        for recorded in recordings:
            for seconds_off in (0, -1, 1):
                if summary := self.waiting.pop(int(recorded.start) + seconds_off, None):
                    recorded.title = summary.title
                    if summary.sport != OTHER:
                        recorded.sport = summary.sport
                    break

    def source_of(self, recorded: Recording) -> str:
        return SOURCE


def _entries(file: Unpacked, prefix: str) -> Iterator[Entry]:
    """The plain fields of each object at this place. What is nested in one is never held in memory."""
    entry: Entry = {}
    depth = 0
    try:
        for place, event, value in ijson.parse(file.stream, use_float=True):
            if event in ("start_map", "start_array"):
                depth += 1
            elif event in ("end_map", "end_array"):
                depth -= 1
            if depth > 50 or len(entry) > _MAX_FIELDS:
                raise ValueError("no export has such entries")
            if place == prefix and event == "end_map":
                yield entry
                entry = {}
            elif event in ("string", "number"):
                parent, _dot, name = place.rpartition(".")
                if parent == prefix:
                    entry[name] = value
    except ijson.JSONError as error:
        raise ValueError("the JSON is damaged") from error
