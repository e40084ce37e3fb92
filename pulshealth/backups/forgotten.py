"""Keeps what a restore makes the store forget about access and messages, for the next restore.

Say that a login is added on Sunday evening, backed up on Monday and deactivated on Tuesday. Once Sunday
morning's backup is restored, no row says so. Restoring Monday's would then let that login in again.
"""

from dataclasses import replace
from datetime import datetime
from operator import itemgetter
from typing import Any, TypedDict

import msgspec
from django.contrib.auth.models import User
from django.db.models import Model
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.models import Grant, Person, Token
from database.snapshots import DRAFT, skip_ids
from pulshealth.backups.replaced import Gap, Replaced, Row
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


class Forgotten(TypedDict):
    """It is stored in `BackupEvent.report`, so a later version must be able to read it."""

    # By the model's label.
    differences: dict[str, list[Difference]]
    last_activity: datetime | None
    gaps: list[Gap]


def reserve_ids(store: Replaced) -> None:
    """Keep the draft from giving a new row the id of a forgotten one."""
    for model in _KEYS:
        skip_ids(model, max((row["id"] for row in store.rows[model]), default=0))


def note(store: Replaced) -> dict[str, Any]:
    """What the replaced store has and the draft lacks, as a `Forgotten` that JSON can hold."""
    differences = {}
    for model, rows in _worth_keeping(store).items():
        restored = _by_key(model, list(model._default_manager.using(DRAFT).values()))
        of_model = []
        for key, row in _by_key(model, rows).items():
            if key not in restored:
                of_model.append(Difference(before=row, after={}))
            elif changed := [name for name in row if row[name] != restored[key][name]]:
                names = [*_KEYS[model], *changed]
                of_model.append(Difference(before=_only(row, names), after=_only(restored[key], names)))
        differences[model._meta.label] = of_model
    forgotten = Forgotten(differences=differences, last_activity=store.last_activity, gaps=store.gaps)
    return msgspec.to_builtins(forgotten)


def recall(store: Replaced) -> Replaced:
    """The store as it would be without its last restore, but with every change that was made since."""
    report = store.first(BackupEvent, kind=BackupEvent.Kind.RESTORE).get("report") or {}
    if "forgotten" not in report:
        return store
    forgotten = msgspec.convert(report["forgotten"], Forgotten)
    rows = dict(store.rows)
    for model in _KEYS:
        rows[model] = _undo(model, rows[model], forgotten["differences"].get(model._meta.label, []))
    # A person who was deleted since the restore takes these along.
    people = {person["id"] for person in rows[Person]}
    for model in (Grant, Subscription):
        rows[model] = [row for row in rows[model] if row["person_id"] in people]
    times = [time for time in (store.last_activity, forgotten["last_activity"]) if time]
    return replace(store, rows=rows, last_activity=max(times, default=None), gaps=forgotten["gaps"])


def drop_earlier_notes() -> None:
    """Only the last restore's note is ever read, and the others may hold secrets."""
    for event in BackupEvent.objects.using(DRAFT).filter(kind=BackupEvent.Kind.RESTORE):
        if event.report and event.report.pop("forgotten", None):
            event.save(update_fields=["report"])


def _worth_keeping(store: Replaced) -> dict[type[Model], list[Row]]:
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
    return tuple(row.get(name) for name in _KEYS[model])


def _only(row: Row, names: list[str]) -> Row:
    return {name: row[name] for name in names if name in row}
