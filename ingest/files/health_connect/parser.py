"""Turns the database's records into the samples that the webhook makes of them."""

import time
from collections.abc import Generator, Iterator
from itertools import islice
from typing import Any, NamedTuple

from django.utils.translation import gettext

from ingest import catalog, numbers
from ingest.batch import NewSample
from ingest.errors import Skip
from ingest.feeds import health_connect, health_connect_export
from ingest.feeds.health_connect_ids import exported_uuid
from ingest.feeds.health_connect_types import identifier_of, keys_of, table
from ingest.files.errors import BadExport
from ingest.files.health_connect import values
from ingest.files.health_connect.database import Database
from ingest.files.health_connect.priority import by_priority
from ingest.files.health_connect.workouts import EXPORT_TABLE, Session, Workouts, sport_of
from ingest.files.slicer import Slicer
from ingest.files.slices import Slice
from ingest.instants import DAY
from ingest.merge.intervals import Interval
from ingest.metadata import DETECTED

Records = Iterator[list[NewSample]]
# Of workouts and of nights. These are held in memory, as the apps are.
MAX_HELD = 50_000
_MAX_APPS = 5_000
_APPS, _PRIORITIES = "application_info_table", "health_data_category_priority_table"
_SLEEP, _EXERCISE = "sleep_session_record_table", "exercise_session_record_table"
# Android's codes: a category of data, and two ways of recording.
_ACTIVITY = 1
_AUTOMATIC, _MANUAL = 2, 3
_MEALS = {1: "breakfast", 2: "lunch", 3: "dinner", 4: "snack"}


class Record(NamedTuple):
    span: Interval
    app: str
    method: Any
    # The other columns that were asked for.
    columns: dict[str, Any]
    id: str = ""

    def metadata(self) -> dict[str, Any]:
        return {"HKWasUserEntered": True} if self.method == _MANUAL else {}


class HealthConnectParser:
    def __init__(self, database: Database) -> None:
        if _APPS not in database.tables:
            raise BadExport(gettext("The file is a database, but not one of Health Connect."))
        self.database = database
        self.slicer = Slicer(health_connect_export.FEED)
        named = islice(database.rows(_APPS, ["row_id", "package_name"]), _MAX_APPS)
        self.apps = {key: values.text(name) for key, name in named if type(key) is int}
        self.tables_read: set[str] = set()

    def slices(self) -> Generator[Slice, None, None]:
        yield from self.slicer.slices(self._everything())

    def _everything(self) -> Records:
        self.slicer.part.exported_us = self._last_change()
        layout = table(EXPORT_TABLE)
        workouts = Workouts(self._sessions())
        for name, rule in layout["quantities"].items():
            records = self._quantities(f"{name}_record_table", rule, workouts)
            if name == "steps":
                steps = (sample for record in records for sample in record)
                records = ([sample] for sample in by_priority(steps, self._priorities(), self.slicer))
            yield from records
            self.slicer.done += 0.5 / len(layout["quantities"])
        for sample in workouts.samples():
            yield [sample]
        for name, rule in table()["categories"].items():
            yield from self._categories(f"{layout['category_tables'].get(name, name)}_record_table", rule)
        yield from self._nights()
        for name, rule in layout["series"].items():
            yield from self._series(name, rule)
        self._report_other_tables()

    def _last_change(self) -> int:
        """When a record was last written or edited, or else now. It tells which of two exports is newer."""
        now = time.time_ns() // 1000
        names = [name for name in self.database.tables if name.endswith("_record_table")]
        changes = [self.database.highest(name, "last_modified_time") for name in names]
        instants = [change * 1000 for change in changes if type(change) is int and change > 0]
        return min(max(instants, default=now), now)

    def _records(self, name: str, subject: str, columns: list[str]) -> Iterator[Record]:
        """A table's records by their start. Those with impossible times are reported under `subject`."""
        self.tables_read.add(name)
        times = ["time", "time"] if "time" in self.database.columns(name) else ["start_time", "end_time"]
        selected = [*times, "uuid", "app_info_id", "recording_method", *columns]
        for start, end, uuid, app_key, method, *rest in self.database.rows(name, selected, times[0]):
            try:
                span = values.span(start, end)
            except Skip as reason:
                self.slicer.skip(subject, str(reason))
                continue
            if type(method) is not int:
                method = None
            others = dict(zip(columns, rest, strict=True))
            yield Record(span, self._app(app_key), method, others, values.record_id(uuid))

    def _sample(
        self, identifier: str, record: Record, value: float | None, metadata: dict[str, Any] | None = None
    ) -> NewSample:
        """A sample whose UUID says which record it is a version of."""
        sample = self.slicer.sample(identifier, record.span, value, record.app, metadata)
        if record.id:
            sample.uuid = exported_uuid(identifier, record.id)
        return sample

    def _app(self, key: Any) -> str:
        """The package's name, which is what the webhook gives as the source."""
        return self.apps.get(key) or health_connect.FEED.label

    def _priorities(self) -> list[str]:
        for category, order in self.database.rows(
            _PRIORITIES, ["health_data_category", "app_id_priority_order"]
        ):
            if category == _ACTIVITY:
                by_written_key = {str(key): app for key, app in self.apps.items()}
                keys = [key.strip() for key in values.text(str(order)).split(",")]
                return [by_written_key[key] for key in keys if key in by_written_key]
        return []

    def _quantities(self, name: str, rule: dict[str, Any], workouts: Workouts) -> Records:
        types, columns = keys_of(rule["array"]), dict(rule["columns"])
        subject, _ = next(iter(types.values()))
        is_meal = rule["array"] == "nutrition"
        if is_meal:
            columns |= {nutrient: (f"{nutrient}_g", 1) for nutrient in table()["nutrients"]}
        for record in self._records(name, subject, [*columns, "meal_name", "meal_type"]):
            metadata = record.metadata()
            if is_meal:
                metadata |= _about_meal(record)
            try:
                amounts = {}
                for column, (key, divisor) in columns.items():
                    written = record.columns[column]
                    # Some versions of Android write 0 for a nutrient that was not given.
                    if not (is_meal and (values.is_absent(written) or written == 0)):
                        identifier, convert = types[key]
                        amounts[identifier] = convert(values.number(written) / divisor)
            except Skip as reason:
                self.slicer.skip(subject, str(reason))
                continue
            samples = []
            for identifier, amount in amounts.items():
                workouts.count(identifier, record.span, amount, record.app)
                if identifier == catalog.WALKING_DISTANCE:
                    identifier = workouts.distance_type(record.span)
                samples.append(self._sample(identifier, record, amount, metadata))
            yield samples

    def _series(self, array: str, rule: dict[str, str]) -> Records:
        parent = f"{array}_record_table"
        identifier, convert = keys_of(array)[rule["key"]]
        if rule["table"] in self.database.tables:
            self.tables_read |= {parent, rule["table"]}
        rows = self.database.joined(
            parent, ["app_info_id", "recording_method"], rule["table"], ["epoch_millis", rule["column"]]
        )
        for app_key, method, taken, written in rows:
            try:
                record = Record(values.span(taken, taken), self._app(app_key), method, {})
                value = convert(values.number(written))
                yield [self.slicer.sample(identifier, record.span, value, record.app, record.metadata())]
            except Skip as reason:
                self.slicer.skip(identifier, str(reason))

    def _categories(self, name: str, rule: dict[str, Any]) -> Records:
        identifier, column = identifier_of(rule), rule.get("field", "")
        for record in self._records(name, identifier, [column]):
            try:
                value = values.coded(identifier, rule["labels"], record.columns[column]) if column else 0
                yield [self._sample(identifier, record, value, record.metadata())]
            except Skip as reason:
                self.slicer.skip(identifier, str(reason))

    def _nights(self) -> Records:
        """A session is the time in bed or, if it has no stages, the time asleep."""
        nights = {}
        for record in _held(self._records(_SLEEP, catalog.SLEEP, ["row_id"])):
            if 0 < record.span[1] - record.span[0] <= DAY:
                nights[record.columns["row_id"]] = record
            else:
                self.slicer.skip(catalog.SLEEP, gettext("it lasts no time, or more than a day"))
        staged = set()
        columns = ["parent_key", "stage_start_time", "stage_end_time", "stage_type"]
        for key, start, end, code in self.database.rows("sleep_stages_table", columns):
            if key not in nights:
                continue
            try:
                span, stage = values.span(start, end), values.coded(catalog.SLEEP, table()["stages"], code)
                yield [self._sample(catalog.SLEEP, nights[key]._replace(span=span), stage)]
                staged.add(key)
            except Skip as reason:
                self.slicer.skip(catalog.SLEEP, str(reason))
        for key, night in nights.items():
            stage = catalog.IN_BED if key in staged else catalog.UNSPECIFIED
            yield [self._sample(catalog.SLEEP, night, stage)]

    def _sessions(self) -> list[Session]:
        sessions = []
        for record in _held(self._records(_EXERCISE, catalog.WORKOUT, ["exercise_type", "title"])):
            metadata = record.metadata()
            if title := values.text(record.columns["title"]):
                metadata["Name"] = title
            if record.method == _AUTOMATIC:
                metadata[DETECTED] = True
            sample = self._sample(catalog.WORKOUT, record, None, metadata)
            sessions.append(Session(sample, sport_of(record.columns["exercise_type"])))
        return sessions

    def _report_other_tables(self) -> None:
        for name in sorted(self.database.tables - self.tables_read):
            is_record = "uuid" in self.database.columns(name) and "record" in name.lower()
            if is_record or name in ("exercise_route_table", "exercise_laps_table"):
                rows = sum(1 for _ in self.database.rows(name, ["row_id"]))
                subject = name.removesuffix("_table").removesuffix("_record").removesuffix("RecordTable")
                subject = values.text(subject).replace("_", " ").capitalize()
                self.slicer.skip(subject, gettext("this kind of data is not imported"), rows)


def _about_meal(record: Record) -> dict[str, str]:
    named = {
        "HKFoodType": values.text(record.columns["meal_name"]),
        "Meal": _MEALS.get(record.columns["meal_type"], ""),
    }
    return {key: text for key, text in named.items() if text}


def _held(records: Iterator[Record]) -> Iterator[Record]:
    """The records of a table that is held in memory, with their texts cut short."""
    for count, record in enumerate(records):
        if count >= MAX_HELD:
            message = gettext("The database has over %(count)s workouts or nights.")
            raise BadExport(message % {"count": numbers.written(MAX_HELD)})
        for name, value in record.columns.items():
            if type(value) is not int:
                record.columns[name] = values.text(value)
        yield record
