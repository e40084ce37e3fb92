"""Turns Fitbit's JSON files into samples. The CSV files that repeat them are not read."""

from collections import defaultdict
from collections.abc import Generator, Iterator
from datetime import UTC
from itertools import chain
from typing import TypeVar

from django.utils.translation import gettext, gettext_noop

from ingest import catalog
from ingest.batch import NewSample
from ingest.catalog import units
from ingest.errors import Skip
from ingest.feeds import Form, fitbit, forms
from ingest.files.fitbit import entries
from ingest.files.fitbit.profile import Profile
from ingest.files.members import Member
from ingest.files.slicer import Slicer
from ingest.files.slices import Slice
from ingest.instants import MINUTE, SECOND, midnight, utc_day
from ingest.merge.intervals import Cover

T = TypeVar("T")
Records = Iterator[list[NewSample]]
SOURCE = "Fitbit"
_WEIGHT, _FAT = f"{catalog.QUANTITY}BodyMass", f"{catalog.QUANTITY}BodyFatPercentage"
_RESTING = f"{catalog.QUANTITY}RestingHeartRate"
# How the names of the files start, and their types.
READ = {
    "weight": _WEIGHT,
    "resting_heart_rate": _RESTING,
    "sleep": catalog.SLEEP,
    "steps": catalog.STEPS,
    "heart_rate": catalog.HEART_RATE,
}
_STAGES = {
    "wake": catalog.AWAKE,
    "light": catalog.CORE,
    "deep": catalog.DEEP,
    "rem": catalog.REM,
    "awake": catalog.AWAKE,
    # Fitbit does not count it as sleep.
    "restless": catalog.AWAKE,
    "asleep": catalog.UNSPECIFIED,
}
# The time of a weight that was logged with only a date.
_NO_TIME = "23:59:59"
_MAX_PARTS = 5_000


class FitbitParser:
    def __init__(self, files: dict[str, list[Member]], others: list[Member], size: int, zone: str) -> None:
        self.files, self.others, self.size, self.zone = files, others, size, zone
        self.profile = Profile(others, zone)
        self.slicer = Slicer(fitbit.FEED)

    def slices(self) -> Generator[Slice, None, None]:
        self.slicer.skip(
            gettext_noop("Other files in the export"),
            gettext("only the JSON files of steps, sleep, weight and heart rates are read"),
            sum(member.size > 0 for member in self.others),
        )
        records = chain(self._weights(), self._resting(), self._nights(), self._steps(), self._heart_rates())
        yield from self.slicer.slices(records)

    def _read(self, subject: str, shape: type[T]) -> Iterator[list[T]]:
        """The entries of each file, oldest file first. A damaged file does not stop the others."""
        for member in self.files[subject]:
            self.slicer.done += member.size / max(self.size, 1)
            try:
                usable, unusable = entries.read(member, shape)
            except Skip as reason:
                self.slicer.skip(READ[subject], str(reason))
                continue
            self.slicer.skip(
                READ[subject], gettext("a field is missing or has an impossible value"), unusable
            )
            yield usable

    def _steps(self) -> Records:
        previous: dict[int, int] = {}
        for of_file in self._read("steps", entries.Steps):
            by_minute = {}
            for entry in of_file:
                try:
                    if entry.value:
                        by_minute[entries.utc_minute(entry.date_time)] = entry.value
                except Skip as reason:
                    self.slicer.skip(catalog.STEPS, str(reason))
            for start, count in by_minute.items():
                if start not in previous:
                    yield [self.slicer.sample(catalog.STEPS, (start, start + MINUTE), float(count), SOURCE)]
            previous = by_minute

    def _heart_rates(self) -> Records:
        """One bucket for each minute, since a day has some 37,000 readings."""
        previous: dict[str, list[int]] = {}
        for of_file in self._read("heart_rate", entries.HeartRate):
            by_minute = defaultdict(list)
            for entry in of_file:
                if entry.value.bpm:
                    by_minute[entry.date_time[:14]].append(entry.value.bpm)
            for minute, rates in by_minute.items():
                if minute in previous:
                    continue
                try:
                    start = entries.utc_minute(minute)
                except Skip as reason:
                    self.slicer.skip(catalog.HEART_RATE, str(reason), len(rates))
                    continue
                span, mean = (start, start + MINUTE), sum(rates) / len(rates)
                figures = {forms.LOWEST: float(min(rates)), forms.HIGHEST: float(max(rates))}
                yield [self.slicer.sample(catalog.HEART_RATE, span, mean, SOURCE, figures, Form.INTERVAL)]
            previous = by_minute

    def _resting(self) -> Records:
        by_day = {}
        for entry in chain.from_iterable(self._read("resting_heart_rate", entries.RestingRate)):
            try:
                # A day without one has 0.
                if entry.value.value:
                    by_day[self._whole_day(entry.date_time)] = entry.value.value
            except Skip as reason:
                self.slicer.skip(_RESTING, str(reason))
        for span, rate in by_day.items():
            yield [self.slicer.sample(_RESTING, span, rate, SOURCE, form=Form.INTERVAL)]

    def _weights(self) -> Records:
        # The files do not name their unit, so the last weighing is compared with the profile first.
        unit = self.profile.unit_of_weights(self._last_weight())
        previous: set[tuple[str, str, float]] = set()
        for of_file in self._read("weight", entries.Weight):
            for entry in of_file:
                try:
                    if (entry.date, entry.time, entry.weight) not in previous:
                        yield self._weighing(entry, unit)
                except Skip as reason:
                    self.slicer.skip(_WEIGHT, str(reason))
            previous = {(entry.date, entry.time, entry.weight) for entry in of_file}

    def _last_weight(self) -> float:
        for member in reversed(self.files["weight"]):
            try:
                weights, _ = entries.read(member, entries.Weight)
            except Skip:
                continue
            if weights:
                return weights[-1].weight
        return 0

    def _weighing(self, entry: entries.Weight, unit: str | None) -> list[NewSample]:
        if unit is None:
            raise Skip(gettext("the export's Profile.csv does not show whether they are pounds or kilograms"))
        written = f"{entry.date} {entry.time}"
        if entry.time == _NO_TIME:
            span, form = self._whole_day(written), Form.INTERVAL
        else:
            when = entries.instant(entries.clock_time(written), self.profile.zone)
            span, form = (when, when), Form.SAMPLE
        values = {_WEIGHT: units.from_written(_WEIGHT, unit)(entry.weight)}
        if entry.fat:
            values[_FAT] = units.from_written(_FAT, "%")(entry.fat)
        return [self.slicer.sample(name, span, value, SOURCE, form=form) for name, value in values.items()]

    def _whole_day(self, written: str) -> tuple[int, int]:
        """The written date in the person's own zone, so that it stays that date."""
        day = utc_day(entries.instant(entries.clock_time(written), UTC))
        return midnight(day, self.zone), midnight(day + 1, self.zone)

    def _nights(self) -> Records:
        # The last night of one file is also the first of the next.
        seen: set[int] = set()
        for of_file in self._read("sleep", entries.Sleep):
            for night in of_file:
                try:
                    if night.log_id not in seen:
                        seen.add(night.log_id)
                        yield self._night(night)
                except Skip as reason:
                    self.slicer.skip(catalog.SLEEP, str(reason))
            seen = {night.log_id for night in of_file}

    def _night(self, night: entries.Sleep) -> list[NewSample]:
        zone = self.profile.zone_of_night(night.start_time)

        def span_of(level: entries.Level) -> tuple[int, int]:
            start = entries.instant(level.date_time, zone)
            return start, start + level.seconds * SECOND

        levels = night.levels or entries.Levels()
        wakings = Cover(map(span_of, levels.short_data))
        parts = [(span, catalog.AWAKE) for span in wakings.intervals]
        for level in levels.data:
            if level.level not in _STAGES:
                self.slicer.skip(catalog.SLEEP, gettext("the stage of sleep is not known"))
                continue
            parts += [(span, _STAGES[level.level]) for span in wakings.gaps(*span_of(level))]
            if len(parts) > _MAX_PARTS:
                raise Skip(gettext("the night has far too many stages"))
        start = entries.instant(night.start_time, zone)
        whole = start, start + night.duration * 1000
        parts.append((whole, catalog.IN_BED if levels.data else catalog.UNSPECIFIED))
        return [self.slicer.sample(catalog.SLEEP, span, stage, SOURCE) for span, stage in sorted(parts)]
