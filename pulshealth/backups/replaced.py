"""Reads who has access, and who is told, from the store that a restore replaces.

That store may have an older schema, or be a different household's, or be older than the backup. So
something that it lacks has ended only if it must once have had it: see `Replaced.saw`.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Model
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.models import Grant, HistoryEntry, Person, Token
from database.snapshots import last_id_given
from pulshealth.models import BackupEvent, Channel, Relay, Rule, Subscription

Row = dict[str, Any]
# The start and the end of a time that the store knows nothing of.
Gap = tuple[datetime, datetime]
_ACCESS = (User, Person, Token, Grant, TOTPDevice, StaticDevice, StaticToken)
_MESSAGES = (Relay, Channel, Subscription, Rule)


@dataclass
class Replaced:
    rows: dict[type[Model], list[Row]]
    last_activity: datetime | None
    gaps: list[Gap]
    # The highest id that each table has given, by the model's label.
    last_ids: dict[str, int]
    # For each restore that left a note, the time from the store's last use to that restore.
    pauses: list[Gap] = field(default_factory=list)

    def where(self, model: type[Model], **wanted: Any) -> list[Row]:
        return [row for row in self.rows[model] if wanted.items() <= row.items()]

    def first(self, model: type[Model], **wanted: Any) -> Row:
        """The first row that has these values, or an empty one."""
        return next(iter(self.where(model, **wanted)), {})

    def login(self, login: User) -> Row:
        """The row of one of the backup's logins, whatever its name is now. Empty if it was deleted."""
        return self.first(User, id=login.pk, date_joined=login.date_joined)

    def person(self, person: Person) -> Row:
        """The row of one of the backup's people, or else of the person who was added anew with that UUID."""
        return self.first(Person, id=person.pk, uuid=person.uuid) or self.first(Person, uuid=person.uuid)

    def saw(self, moment: datetime) -> bool:
        """Whether it was in use after this moment, and no restore has made it forget that time."""
        forgot = any(start < moment < end for start, end in self.gaps)
        return bool(self.last_activity and moment <= self.last_activity and not forgot)


def read_store() -> Replaced:
    tables = connection.introspection.table_names()
    rows: dict[type[Model], list[Row]] = {}
    last_ids = {}
    for model in (*_ACCESS, *_MESSAGES, BackupEvent):
        rows[model] = []
        if model._meta.db_table in tables:
            rows[model] = _rows(model)
            last_ids[model._meta.label] = last_id_given(model)
    times = [login[name] for login in rows[User] for name in ("date_joined", "last_login") if login[name]]
    # Not every change is in the history, but a backup is logged just after it was made.
    times += [event["created_at"] for event in rows[BackupEvent] if event["kind"] != BackupEvent.Kind.RESTORE]
    if HistoryEntry._meta.db_table in tables:
        times += HistoryEntry.objects.order_by("-time").values_list("time", flat=True)[:1]
    return Replaced(rows, max(times, default=None), gaps_left_by(rows[BackupEvent]), last_ids)


def gaps_left_by(events: list[Row]) -> list[Gap]:
    """For each restore among these events, the time from its backup to the restore."""
    return [(event["data_from"], event["created_at"]) for event in events if event["data_from"]]


def _rows(model: Any) -> list[Row]:
    with connection.cursor() as cursor:
        description = connection.introspection.get_table_description(cursor, model._meta.db_table)
    columns = {column.name for column in description}
    fields = [field.attname for field in model._meta.concrete_fields if field.column in columns]
    return list(model.objects.values(*fields))
