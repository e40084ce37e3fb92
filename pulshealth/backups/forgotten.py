"""Keeps what a restore makes the store forget about access and messages, for the next restore.

Say that a login is added on Sunday evening, backed up on Monday and deactivated on Tuesday. Once Sunday
morning's backup is restored, no row says so. Restoring Monday's would then let that login in again.
So a restore leaves a note in its entry of the log, and the next one recalls the store from it.
"""

from dataclasses import replace
from datetime import datetime
from operator import itemgetter
from typing import Any, TypedDict

import msgspec
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.utils import timezone
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.models import Grant, HistoryEntry, Person, Token
from database.snapshots import DRAFT, skip_ids
from pulshealth.backups.replaced import Gap, Replaced, Row, gaps_left_by
from pulshealth.models import BackupEvent, Channel, Relay, Rule, Subscription

# The fields that say which row is which. A restore adds some rows anew, so the id does not always.
_KEYS: dict[type[Model], tuple[str, ...]] = {
    User: ("id", "date_joined"),
    Person: ("id", "uuid"),
    Token: ("digest",),
    Grant: ("login_id", "person_id"),
    TOTPDevice: ("user_id", "key"),
    StaticDevice: ("id",),
    StaticToken: ("id",),
    Relay: ("kind",),
    Channel: ("id",),
    Subscription: ("login_id", "person_id"),
    Rule: ("person_id", "kind", "identifier", "value", "days"),
}


class Difference(TypedDict):
    """One row's key and changed fields, before and after the restore. `after` is empty if the row is gone."""

    before: Row
    after: Row


class Note(TypedDict):
    """What one restore forgot. It is stored in `BackupEvent.report`, so later versions must read it too."""

    # By the model's label.
    differences: dict[str, list[Difference]]
    # These are the fields of the `Replaced` store.
    last_activity: datetime | None
    gaps: list[Gap]
    last_ids: dict[str, int]
    pauses: list[Gap]


def note(store: Replaced) -> dict[str, Any]:
    """What the replaced store has and the draft lacks, as a `Note` that JSON can hold."""
    differences = {}
    for model, rows in _worth_keeping(store).items():
        differences[model._meta.label] = _differences(model, rows)
    noted = Note(
        differences=differences,
        last_activity=store.last_activity,
        gaps=store.gaps,
        last_ids=store.last_ids,
        pauses=[*store.pauses, (_last_use(store), timezone.now())],
    )
    return msgspec.to_builtins(noted)


def recall(store: Replaced) -> Replaced:
    """The store with what its restores forgot, and with every change that was made since."""
    restore = _restore_with_note(store.rows[BackupEvent])
    if not restore:
        return store
    noted = msgspec.convert(restore["report"]["forgotten"], Note)
    rows = dict(store.rows)
    for model in _KEYS:
        rows[model] = _undo(model, rows[model], noted["differences"].get(model._meta.label, []))
    _end_access_to_deleted_people(rows)
    times = [time for time in (store.last_activity, noted["last_activity"]) if time]
    # A restore onto a new disk writes no note, so what it forgot stays unknown.
    later_events = [event for event in rows[BackupEvent] if event["id"] > restore["id"]]
    gaps = noted["gaps"] + gaps_left_by(later_events)
    gaps += [pause for pause in noted["pauses"] if _was_draft_in_use(pause)]
    last_activity = max(times, default=None)
    return replace(store, rows=rows, last_activity=last_activity, gaps=gaps, pauses=noted["pauses"])


def is_backup_from_after_the_note(store: Replaced) -> bool:
    """Whether the draft's log has the restore that wrote this store's note."""
    restore = _restore_with_note(store.rows[BackupEvent])
    return bool(restore) and _restores_in_draft().filter(created_at=restore["created_at"]).exists()


def reserve_ids(last_ids: dict[str, int]) -> None:
    """Keep the draft from giving a new row the id of one that another backup may have."""
    for model in _KEYS:
        skip_ids(model, last_ids.get(model._meta.label, 0))


def reserve_ids_of_backups_note() -> None:
    """Reserve the ids that the draft's own note names, since a backup of PostgreSQL lacks its sequences."""
    events = [dict(event) for event in _restores_in_draft().values()]
    if restore := _restore_with_note(events):
        reserve_ids(restore["report"]["forgotten"]["last_ids"])


def drop_earlier_notes() -> None:
    """Remove the notes that came with the backup. Only the newest is ever read, and they hold secrets."""
    for event in _restores_in_draft():
        if event.report and event.report.pop("forgotten", None):
            event.save(update_fields=["report"])


def _restores_in_draft() -> QuerySet[BackupEvent]:
    return BackupEvent.objects.using(DRAFT).filter(kind=BackupEvent.Kind.RESTORE)


def _restore_with_note(newest_first: list[Row]) -> Row:
    """The newest of these events that has a note, or an empty row."""
    for event in newest_first:
        if "forgotten" in (event.get("report") or {}):
            return event
    return {}


def _last_use(store: Replaced) -> datetime:
    """When the store was last in use or was last restored."""
    assert store.last_activity
    if restore := store.first(BackupEvent, kind=BackupEvent.Kind.RESTORE):
        return max(store.last_activity, restore["created_at"])
    return store.last_activity


def _was_draft_in_use(pause: Gap) -> bool:
    """Whether the household went on with another machine while this store stood still."""
    start, end = pause
    events = BackupEvent.objects.using(DRAFT).filter(created_at__gt=start, created_at__lt=end)
    history = HistoryEntry.objects.using(DRAFT).filter(time__gt=start, time__lt=end)
    return events.exists() or history.exists()


def _differences(model: type[Model], rows: list[Row]) -> list[Difference]:
    """The rows that the draft lacks, or has with other values."""
    restored = _by_key(model, list(model._default_manager.using(DRAFT).values()))
    differences = []
    for key, row in _by_key(model, rows).items():
        if key not in restored:
            differences.append(Difference(before=row, after={}))
            continue
        changed = [name for name in row if row[name] != restored[key][name]]
        if changed:
            names = [*_key_fields(model, row), *changed]
            differences.append(Difference(before=_only(row, names), after=_only(restored[key], names)))
    return differences


def _end_access_to_deleted_people(rows: dict[type[Model], list[Row]]) -> None:
    """Deleting a person after the restore could not end the views and tokens that were forgotten."""
    people = {person["id"] for person in rows[Person] if not person.get("being_deleted")}
    for model in (Grant, Subscription):
        rows[model] = [row for row in rows[model] if row["person_id"] in people]
    for token in rows[Token]:
        if token["person_id"] and token["person_id"] not in people and not token["revoked_at"]:
            token["revoked_at"] = timezone.now()


def _worth_keeping(store: Replaced) -> dict[type[Model], list[Row]]:
    """The store's rows, without people's profiles and without recovery codes that the draft has."""
    rows = {model: store.rows[model] for model in _KEYS}
    rows[Person] = [_only(row, ["id", "uuid", "login_id", "created_at"]) for row in rows[Person]]
    # The logins that stay have had their recovery codes copied, under new ids.
    staying = {store.login(login).get("id") for login in User.objects.using(DRAFT).all()}
    rows[StaticDevice] = [row for row in rows[StaticDevice] if row["user_id"] not in staying]
    devices = {row["id"] for row in rows[StaticDevice]}
    rows[StaticToken] = [row for row in rows[StaticToken] if row["device_id"] in devices]
    return rows


def _undo(model: type[Model], rows: list[Row], differences: list[Difference]) -> list[Row]:
    """Bring back the rows that the restore lost, and the values that nobody has changed since."""
    by_key = _by_key(model, [dict(row) for row in rows])
    for difference in differences:
        before = _from_json(model, difference["before"])
        after = _from_json(model, difference["after"])
        key = _key(model, before)
        if not after:
            by_key.setdefault(key, before)
        elif row := by_key.get(key):
            for name, value in after.items():
                if row.get(name) == value:
                    row[name] = before[name]
    return sorted(by_key.values(), key=itemgetter("id"))


def _from_json(model: Any, stored: Row) -> Row:
    """A row with its times and UUIDs as objects again, without fields that the model no longer has."""
    row = {}
    for field in model._meta.concrete_fields:
        if field.attname in stored:
            row[field.attname] = field.to_python(stored[field.attname])
    return row


def _by_key(model: type[Model], rows: list[Row]) -> dict[tuple[Any, ...], Row]:
    return {_key(model, row): row for row in rows}


def _key(model: type[Model], row: Row) -> tuple[Any, ...]:
    # A store with an older schema may lack a field.
    return tuple(row.get(name) for name in _key_fields(model, row))


def _key_fields(model: type[Model], row: Row) -> tuple[str, ...]:
    if model is Channel and row.get("login_id"):
        # A login has one address for each server, so a newer one takes the place of a forgotten one.
        return ("login_id", "relay_id")
    return _KEYS[model]


def _only(row: Row, names: list[str]) -> Row:
    return {name: row[name] for name in names if name in row}
