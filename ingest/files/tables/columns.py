"""Decides what a sheet's columns hold, from its layout, its headers and what the user chose."""

import re
from dataclasses import dataclass, replace

import msgspec
from django.utils.translation import gettext

from ingest import display
from ingest.catalog import units
from ingest.files.tables import dates, layouts, values
from ingest.files.tables.sheets import Sheet, is_number

# As a column's type: it is not imported, or it holds each row's date or time.
SKIP, DATE, TIME = "skip", "date", "time"
_UNIT_IN_HEADER = re.compile(r"(.*?)[\s_,]*(?:[(\[](.*)[)\]]|(?<=[\s_])(?:in )?([^\s_()\[\]]+))")
_UNIT_IN_CELL = re.compile(r"\s*[\d.,]+\s*([^\d\s.,]\D*)")


class Choices(msgspec.Struct):
    """What the user said about a table. Whatever is empty is taken from the file."""

    # By header in lower case: the name of a type, or SKIP, DATE or TIME, and a unit.
    columns: dict[str, tuple[str, str]] = {}
    date_order: str = ""
    # The zone of times that name none. Empty for the person's.
    zone: str = ""


@dataclass(frozen=True)
class Column:
    index: int
    # Two for a blood pressure in one cell.
    types: tuple[str, ...]
    unit: str
    source: str
    on: str = ""
    share_of: int | None = None


class Plan:
    """The role of each column of one sheet, by its position."""

    def __init__(self, sheet: Sheet, choices: Choices) -> None:
        self.sheet, self.layout = sheet, sheet.layout
        self.chosen: dict[int, tuple[str, str]] = {}
        for index, name in enumerate(sheet.header):
            if layouts.plain(name) in choices.columns:
                self.chosen[index] = choices.columns[layouts.plain(name)]
        self.date, self.clock = self._date_and_clock()
        self.readings = self._readings()

    def find(self, pattern: str) -> int | None:
        return layouts.position(pattern, self.sheet.header)

    def cells(self, index: int) -> list[str]:
        """The first cells of a column that are not empty."""
        return [row[index] for row in self.sheet.first_rows if index < len(row) and row[index].strip()]

    def meaning(self, index: int) -> tuple[str, str]:
        """A column's role or its types, and its unit."""
        for column in self.readings:
            if column.index == index:
                return " ".join(column.types), column.unit
        return {self.date: DATE, self.clock: TIME}.get(index, SKIP), ""

    def unused(self) -> list[int]:
        """The columns that may hold readings, and are not imported."""
        layout = self.layout
        used = {self.date, self.clock, *(column.index for column in self.readings)}
        for pattern in (layout.zone, layout.source, layout.device, layout.counter, layout.event):
            used.add(self.find(pattern))
        for pattern in (layout.type, layout.value, layout.unit, layout.minutes, layout.end):
            used.add(self.find(pattern))
        unused = []
        for index, name in enumerate(self.sheet.header):
            if index not in used and layouts.position(layout.about, [name]) is None:
                unused.append(index)
        return unused

    def problems(self) -> list[str]:
        """What the user must say or correct before the sheet can be read."""
        problems = []
        if self.date is None:
            problems.append(gettext("No column is chosen for the date."))
        for column in self.readings:
            named = {"header": self.sheet.header[column.index], "unit": column.unit[:30]}
            named["type"] = display.type_name(column.types[0])
            if not column.unit:
                problems.append(gettext("The file does not say which unit “%(header)s” is in.") % named)
            elif not fits(column.types[0], column.unit):
                problems.append(gettext("“%(unit)s” is no unit of %(type)s, in “%(header)s”.") % named)
        return problems

    def _date_and_clock(self) -> tuple[int | None, int | None]:
        roles = {name: index for index, (name, _) in self.chosen.items()}
        date, clock = self.find(self.layout.date), self.find(self.layout.clock)
        if self.layout is layouts.ANY_TABLE:
            for index, name in enumerate(self.sheet.header):
                cells = self.cells(index)[:5]
                is_serial = any(dates.is_serial_date(name, cell) for cell in cells)
                if date is None and (is_serial or any(map(dates.looks_like_date, cells))):
                    date = index
                elif clock is None and any(map(dates.looks_like_time, cells)):
                    clock = index
            named = self.find("(time|time of day|uhrzeit|zeit|heure|hora|tijd|tid)$")
            if named is not None and named != date:
                clock = named
        if date in self.chosen:
            date = None
        if clock in self.chosen:
            clock = None
        return roles.get(DATE, date), roles.get(TIME, clock)

    def _readings(self) -> list[Column]:
        proposed = self._by_header() if self.layout is layouts.ANY_TABLE else self._by_layout()
        columns = [column for column in proposed if column.index not in self.chosen]
        for index, (name, unit) in self.chosen.items():
            if name in (SKIP, DATE, TIME) or not (types := layouts.types_named(name)):
                continue
            # A layout's conditions stay, so that Clarity's thresholds never become readings.
            before = [column for column in proposed if column.index == index]
            for column in before or [Column(index, types, "", self.layout.name)]:
                if column.types != types:
                    column = replace(column, types=types, unit="", share_of=None)
                columns.append(replace(column, unit=unit or column.unit or self._unit(index, types)))
        return sorted(columns, key=lambda column: column.index)

    def _by_layout(self) -> list[Column]:
        columns = []
        for reading in self.layout.readings:
            if (index := self.find(reading.header)) is not None:
                types, whole = layouts.types_named(reading.type), self.find(reading.share_of)
                unit = "%" if whole is not None else reading.unit or self._unit(index, types)
                columns.append(
                    Column(index, types, unit, reading.source or self.layout.name, reading.on, whole)
                )
        return columns

    def _by_header(self) -> list[Column]:
        columns = []
        for index, name in enumerate(self.sheet.header):
            types = layouts.types_named(name)
            if not types and (match := _UNIT_IN_HEADER.fullmatch(name)):
                types = layouts.types_named(match[1])
                # "Weight goal" is no weight, and "Weight (Anna)" may be somebody else's.
                if types and not fits(types[0], match[2] or match[3] or ""):
                    continue
            cells = self.cells(index)
            if types and index not in (self.date, self.clock) and (not cells or any(map(is_number, cells))):
                columns.append(Column(index, types, self._unit(index, types), self.layout.name))
        return columns

    def _unit(self, index: int, types: tuple[str, ...]) -> str:
        """The unit that the header or the cells name, or the only one in use. Empty if there is none."""
        written = []
        if match := _UNIT_IN_HEADER.fullmatch(self.sheet.header[index]):
            written += [match[2] or match[3] or "", self.sheet.header[index].split()[-1]]
        for cell in self.cells(index)[:1]:
            if match := _UNIT_IN_CELL.fullmatch(cell[:40]):
                written.append(match[1].strip())
        for unit in written:
            if unit and fits(types[0], unit):
                return unit
        return layouts.usual_unit(types[0])


def fits(identifier: str, unit: str) -> bool:
    try:
        values.conversion(identifier, unit)
    except units.UnitError:
        return False
    return True
