"""Turns the rows of sheets into samples."""

import re
import time
from collections import Counter
from collections.abc import Generator, Iterator
from functools import cache, lru_cache

from django.utils.translation import gettext

from accounts.zones import zone_names
from ingest import catalog
from ingest.batch import NewSample, Traits
from ingest.errors import Skip
from ingest.feeds.table import FEED
from ingest.files.errors import BadExport
from ingest.files.slices import SLICE, Slice
from ingest.files.tables import dates, layouts, values
from ingest.files.tables.clocks import RepeatedHours, instant_of
from ingest.files.tables.columns import Column, Plan
from ingest.files.uuids import new_uuids
from ingest.instants import DAY, MINUTE, SECOND, midnight, utc_midnight
from ingest.metadata import OUT_OF_RANGE
from ingest.models import Kind
from ingest.models.fields import json_text

MAX_SOURCES = 1_000
_NOON = 12 * 3600
_LONGEST = 366 * DAY

Skipped = Counter[tuple[str, str]]


class TableParser:
    """Implements `slices.Parser`. Each sheet comes with the order of its dates."""

    def __init__(self, sheets: list[tuple[Plan, str]], zone: str, skipped: Skipped) -> None:
        self.sheets, self.zone, self.skipped = sheets, zone, skipped

    def slices(self) -> Generator[Slice, None, None]:
        part, uuids = Slice(skipped=self.skipped.copy()), new_uuids()
        size, finished = sum(plan.sheet.member.size for plan, _ in self.sheets), 0
        skipped: Skipped = part.skipped
        try:
            for plan, order in self.sheets:
                for sample in SheetReader(plan, order, self.zone, uuids, skipped).samples():
                    part.samples.append(sample)
                    if len(part.samples) >= SLICE:
                        part.done = (finished + plan.sheet.characters_read) / size
                        part.skipped = skipped.copy()
                        skipped.clear()
                        yield part
                        part = Slice(skipped=skipped)
                finished += plan.sheet.member.size
        except BadExport:
            yield part
            raise
        part.done = 1
        yield part


class SheetReader:
    def __init__(self, plan: Plan, order: str, zone: str, uuids: Iterator[bytes], skipped: Skipped) -> None:
        self.plan, self.order, self.zone, self.uuids, self.skipped = plan, order, zone, uuids, skipped
        self.layout = layout = plan.layout
        self.zone_at, self.source_at = plan.find(layout.zone), plan.find(layout.source)
        self.device_at, self.counter_at = plan.find(layout.device), plan.find(layout.counter)
        self.event_at, self.type_at = plan.find(layout.event), plan.find(layout.type)
        self.value_at, self.unit_at = plan.find(layout.value), plan.find(layout.unit)
        self.minutes_at, self.end_at = plan.find(layout.minutes), plan.find(layout.end)
        self.marks = {index: self._mark(index) for index in range(len(plan.sheet.header))}
        self.latest = time.time_ns() // 1000 + DAY
        self.traits: dict[tuple[str, str, bool], Traits] = {}
        self.repeated = RepeatedHours(is_monitor=layout.limits is not None)
        self.columns_for = cache(self._columns_for)
        self.types_named = lru_cache(maxsize=1024)(layouts.types_in_any_language)

    def samples(self) -> Iterator[NewSample]:
        header, unused = self.plan.sheet.header, self.plan.unused()
        filled: Counter[int] = Counter()
        # How many more rows were later than the one before them than were earlier.
        rising = previous = 0
        for row in self.plan.sheet.rows():
            for index in unused:
                if row[index] and row[index] not in values.EMPTY:
                    filled[index] += 1
            columns = self._filled_columns(row)
            if not columns:
                continue
            try:
                if any(row[len(header) :]):
                    raise Skip(gettext("the row has more cells than the header"))
                start, repeat_after, day, whole_day = self._time(row)
            except Skip as reason:
                for column in columns:
                    self.skipped[column.types[0], str(reason)] += 1
                continue
            if previous and start != previous:
                rising += 1 if start > previous else -1
            previous = start
            for column in columns:
                try:
                    samples = self._samples(row, column, start, whole_day)
                except Skip as reason:
                    self.skipped[column.types[0], str(reason)] += 1
                    continue
                if not repeat_after:
                    yield from samples
                    continue
                for sample in samples:
                    series = (
                        day,
                        column,
                        sample.traits.type,
                        sample.traits.source_name,
                        _cell(row, self.device_at),
                    )
                    self.repeated.hold(series, sample, repeat_after, _cell(row, self.counter_at))
            if self.repeated.count > 10 * SLICE:
                yield from self.repeated.release(newest_first=rising < 0)
        yield from self.repeated.release(newest_first=rising < 0)
        for index, count in filled.items():
            name = header[index] or gettext("Column %(number)s") % {"number": index + 1}
            self.skipped[name, gettext("this column is not imported")] += count

    def _mark(self, index: int) -> str:
        """A column's decimal mark. Makers write no thousands, so any mark in theirs is decimal."""
        cells = self.plan.cells(index)
        mark = values.decimal_mark(cells)
        if mark or self.layout is layouts.ANY_TABLE:
            return mark
        if self.layout.decimal_comma:
            # A workbook's sheet comes with commas between its cells, and points in its numbers.
            return values.EITHER_MARK if self.plan.sheet.delimiter == "," else ","
        return "," if any("," in cell for cell in cells) else "."

    def _filled_columns(self, row: list[str]) -> list[Column]:
        """The columns in which this row has a reading."""
        if self.type_at is not None and self.value_at is not None:
            name = row[self.type_at]
            if types := self.types_named(name):
                return [Column(self.value_at, types, _cell(row, self.unit_at), self.layout.name)]
            self.skipped[name[:100], gettext("only known types with a number are read from a table")] += 1
            return []
        wanted, unwanted = self.columns_for(_cell(row, self.event_at)[:40])
        for column in unwanted:
            if row[column.index]:
                self.skipped[column.types[0], gettext("an alert's threshold, or an unknown kind of row")] += 1
        return [column for column in wanted if row[column.index].strip() not in values.EMPTY]

    def _columns_for(self, event: str) -> tuple[list[Column], list[Column]]:
        """The columns that hold readings in a row of this event, and those that hold something else."""
        wanted = [column for column in self.plan.readings if re.match(column.on, event.lower())]
        others = {column.index: column for column in self.plan.readings}
        for column in wanted:
            others.pop(column.index, None)
        return wanted, list(others.values())

    def _time(self, row: list[str]) -> tuple[int, int, int, tuple[int, int] | None]:
        """The row's instant, how much later it may be, its day, and the day's span if it has no time."""
        cell, whole_day = _cell(row, self.plan.date), None
        if self.layout.as_stored:
            start, repeat_after, day = _from_milliseconds(cell), 0, 0
        else:
            cell, time_cell = dates.written_out(cell, _cell(row, self.plan.clock)[:40])
            date_text, clock = dates.split(cell)
            day = dates.day_of(date_text, self.order) or 0
            if not day:
                raise Skip(gettext("the date is missing or cannot be read"))
            clock = time_cell or clock
            zone = _cell(row, self.zone_at) or self.zone
            if zone is not self.zone and zone not in zone_names():
                raise Skip(gettext("the time zone is not known"))
            seconds, offset = dates.clock_of(clock) if clock else (_NOON, None)
            if offset is None:
                start, repeat_after = instant_of(day, seconds, zone)
            else:
                start, repeat_after = utc_midnight(day) + (seconds - offset) * SECOND, 0
            if not clock:
                whole_day = midnight(day, zone), midnight(day + 1, zone) - SECOND
        if start > self.latest:
            raise Skip(gettext("the date is in the future"))
        return start, repeat_after, day, whole_day

    def _samples(
        self, row: list[str], column: Column, start: int, whole_day: tuple[int, int] | None
    ) -> list[NewSample]:
        cell, end = row[column.index].strip(), start + self._length(row, start)
        parts = cell.split("/") if len(column.types) > 1 else [cell]
        if len(parts) != len(column.types):
            raise Skip(gettext("a blood pressure is not written like 120/80"))
        source = _cell(row, self.source_at)[:200] or column.source
        samples = []
        for identifier, part in zip(column.types, parts, strict=True):
            if whole_day and catalog.entries()[identifier].daily == "sum":
                start, end = whole_day
            value, beyond = self._value(row, column, identifier, part)
            traits = self._traits(identifier, source, bool(beyond))
            metadata = json_text([beyond]) if beyond else None
            samples.append(NewSample(next(self.uuids), start, end, value, traits, metadata))
        return samples

    def _length(self, row: list[str], start: int) -> int:
        if self.end_at is not None:
            length = _from_milliseconds(row[self.end_at]) - start
        elif self.minutes_at is not None and row[self.minutes_at]:
            length = round(values.number_of(row[self.minutes_at], self.marks[self.minutes_at])[0] * MINUTE)
        else:
            return 0
        if not 0 <= length <= _LONGEST:
            raise Skip(gettext("it ends before it starts, or over a year later"))
        return length

    def _value(self, row: list[str], column: Column, identifier: str, cell: str) -> tuple[float, str]:
        """The value, and "low" or "high" if it is only the limit that the true one was beyond."""
        mark = self.marks[column.index]
        if identifier == catalog.GLUCOSE and cell.isalpha():
            word, limits = cell.lower(), self.layout.limits
            if word in values.LOW_WORDS + values.HIGH_WORDS:
                if not limits:
                    raise Skip(gettext("it says Low or High, and the meter's limits are not known"))
                return (float(limits[0]), "low") if word in values.LOW_WORDS else (float(limits[1]), "high")
        if column.share_of is not None:
            whole = values.number_of(row[column.share_of], self.marks[column.share_of])[0]
            if not whole:
                raise Skip(gettext("0 stands for no reading"))
            return values.checked(values.number_of(cell, mark)[0] / whole, identifier), ""
        if self.layout.as_stored and column.unit == "%":
            return values.checked(values.number_of(cell, mark)[0], identifier), ""
        return values.value_of(cell[:41], identifier, column.unit[:40], mark), ""

    def _traits(self, identifier: str, source: str, is_beyond: bool) -> Traits:
        key = identifier, source, is_beyond
        if key not in self.traits:
            if len(self.traits) >= MAX_SOURCES:
                raise BadExport(gettext("The table names too many different sources. It may be damaged."))
            keys = json_text([OUT_OF_RANGE]) if is_beyond else None
            unit = catalog.entries()[identifier].unit
            self.traits[key] = Traits(identifier, Kind.QUANTITY, unit, source, metadata_keys=keys, feed=FEED)
        return self.traits[key]


def _cell(row: list[str], index: int | None) -> str:
    return "" if index is None else row[index].strip()


def _from_milliseconds(cell: str) -> int:
    if not re.fullmatch(r"-?\d{1,13}", cell):
        raise Skip(gettext("the date is missing or cannot be read"))
    return int(cell) * 1000
