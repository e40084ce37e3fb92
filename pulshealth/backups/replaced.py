"""Reads who has access, and who is told, from the store that a restore replaces.

That store may have an older schema, or be a different household's, or be older than the backup. So
something that it lacks has ended only if it must once have had it: see `Replaced.saw`.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Model
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.models import Grant, HistoryEntry, Person, Token
from pulshealth.models import BackupEvent, Channel, Relay, Rule, Subscription

Row = dict[str, Any]
# The time from a backup to its restore.
Gap = tuple[datetime, datetime]
_ACCESS = (User, Person, Token, Grant, TOTPDevice, StaticDevice, StaticToken)
_MESSAGES = (Relay, Channel, Subscription, Rule)


@dataclass
class Replaced:
    rows: dict[type[Model], list[Row]]
    last_activity: datetime | None
    # The times that restores have made it forget.
    gaps: list[Gap]

    def where(self, model: type[Model], **wanted: Any) -> list[Row]:
        return [row for row in self.rows[model] if wanted.items() <= row.items()]

    def first(self, model: type[Model], **wanted: Any) -> Row:
        """The first row that has these values, or an empty one."""
        return next(iter(self.where(model, **wanted)), {})

    def login(self, login: User) -> Row:
        """The row of one of the backup's logins, whatever its name is now. Empty if it was deleted."""
        return self.first(User, id=login.pk, date_joined=login.date_joined)

    def saw(self, moment: datetime) -> bool:
        """Whether it was in use after this moment, and no restore has made it forget that time."""
        forgot = any(start < moment < end for start, end in self.gaps)
        return bool(self.last_activity and moment <= self.last_activity and not forgot)


def read_store() -> Replaced:
    tables = connection.introspection.table_names()
    rows: dict[type[Model], list[Row]] = {}
    for model in (*_ACCESS, *_MESSAGES, BackupEvent):
        rows[model] = _rows(model) if model._meta.db_table in tables else []
    times = [login[name] for login in rows[User] for name in ("date_joined", "last_login") if login[name]]
    # Not every change is in the history, but a backup is logged just after it was made.
    times += [event["created_at"] for event in rows[BackupEvent] if event["kind"] != BackupEvent.Kind.RESTORE]
    if HistoryEntry._meta.db_table in tables:
        times += HistoryEntry.objects.order_by("-time").values_list("time", flat=True)[:1]
    gaps = [(event["data_from"], event["created_at"]) for event in rows[BackupEvent] if event["data_from"]]
    return Replaced(rows, max(times, default=None), gaps)


def _rows(model: Any) -> list[Row]:
    with connection.cursor() as cursor:
        description = connection.introspection.get_table_description(cursor, model._meta.db_table)
    columns = {column.name for column in description}
    fields = [field.attname for field in model._meta.concrete_fields if field.column in columns]
    return list(model.objects.values(*fields))
