"""Carries every ending of access over from the store that a restore replaces.

That store may have an older schema, or be a different household's, or be older than the backup. So
something that it lacks has ended only if it must once have had it: see `Replaced.saw`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Model
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.models import Grant, HistoryEntry, Person, Token
from database.snapshots import DRAFT
from pulshealth.models import BackupEvent, Channel

Row = dict[str, Any]
WHO = "The restore command"
_TOKEN_FIELDS = ("digest", "kind", "label", "prefix", "revoked_at")
_READ = (User, Person, Token, Grant, TOTPDevice, StaticDevice, StaticToken, Channel, BackupEvent)


@dataclass
class Replaced:
    rows: dict[type[Model], list[Row]]
    last_activity: datetime | None

    def where(self, model: type[Model], **wanted: Any) -> list[Row]:
        return [row for row in self.rows[model] if wanted.items() <= row.items()]

    def saw(self, moment: datetime) -> bool:
        """Whether it was in use after this moment, and no restore has made it forget that time."""
        restores = self.where(BackupEvent, kind=BackupEvent.Kind.RESTORE)
        forgot = any(one["data_from"] and one["data_from"] < moment < one["created_at"] for one in restores)
        return bool(self.last_activity and moment <= self.last_activity and not forgot)


def read_store() -> Replaced:
    tables = connection.introspection.table_names()
    rows = {model: _rows(model) if model._meta.db_table in tables else [] for model in _READ}
    times = [login[name] for login in rows[User] for name in ("date_joined", "last_login") if login[name]]
    if HistoryEntry._meta.db_table in tables:
        times += HistoryEntry.objects.order_by("-time").values_list("time", flat=True)[:1]
    return Replaced(rows, max(times, default=None))


def _rows(model: Any) -> list[Row]:
    with connection.cursor() as cursor:
        columns = {
            one.name for one in connection.introspection.get_table_description(cursor, model._meta.db_table)
        }
    return list(
        model.objects.values(*(f.attname for f in model._meta.concrete_fields if f.column in columns))
    )


def carry_over(store: Replaced, data_from: datetime) -> list[str]:
    """Apply the endings to the draft, and say what they were."""
    for token in store.rows[Token]:
        tokens = Token.objects.using(DRAFT)
        # If the backup lacks the token, add it as revoked. Otherwise restoring a newer backup later would
        # make it live again.
        if token["revoked_at"] and not tokens.filter(digest=token["digest"]).update(
            revoked_at=token["revoked_at"]
        ):
            tokens.create(**{name: token[name] for name in _TOKEN_FIELDS})
    narrowed = [token["digest"] for token in store.where(Token, records=False)]
    Token.objects.using(DRAFT).filter(digest__in=narrowed).update(records=False)
    if not _is_same_household(store):
        return []
    ended: list[tuple[Model, str]] = [
        (login, what) for login in User.objects.using(DRAFT).all() for what in _end(store, login, data_from)
    ]
    if store.saw(data_from):
        ended += [(channel, "Removed the channel.") for channel in _remove_channels(store)]
    for subject, what in ended:
        HistoryEntry.objects.using(DRAFT).create(who=WHO, subject=str(subject), what=what)
    return [f"{subject}: {what}" for subject, what in ended]


def _is_same_household(store: Replaced) -> bool:
    """Names and ids recur in a new installation, but the microsecond at which a row was added does not."""
    logins = User.objects.using(DRAFT).filter(
        date_joined__in=[row["date_joined"] for row in store.rows[User]]
    )
    people = Person.objects.using(DRAFT).filter(
        created_at__in=[row["created_at"] for row in store.rows[Person]]
    )
    return logins.exists() or people.exists()


def _end(store: Replaced, login: User, data_from: datetime) -> Iterator[str]:
    if not store.saw(login.date_joined):
        return
    (now,) = store.where(User, id=login.pk, date_joined=login.date_joined) or [{}]
    if login.is_active and not now.get("is_active"):
        login.is_active = False
        yield "Deactivated."
    if now and store.saw(data_from):
        if login.is_superuser and not now["is_superuser"]:
            login.is_superuser = False
            yield "No longer an admin."
        if login.password != now["password"]:
            login.password = now["password"]
            yield "Kept the newer password."
        for person in Person.objects.using(DRAFT).filter(login=login):
            if store.where(Person, uuid=person.uuid) and not store.where(
                Person, uuid=person.uuid, login_id=login.pk
            ):
                Person.objects.using(DRAFT).filter(pk=person.pk).update(login=None)
                yield f"No longer the login of {person}."
        _copy_second_factor(store, login)
    login.save()
    yield from _end_grants(store, login)


def _copy_second_factor(store: Replaced, login: User) -> None:
    """The present app and recovery codes, in place of an app that was lost and codes that were used."""
    for model in (TOTPDevice, StaticDevice):
        model.objects.using(DRAFT).filter(user=login).delete()
    for app in store.where(TOTPDevice, user_id=login.pk, confirmed=True):
        TOTPDevice.objects.using(DRAFT).create(**app | {"id": None})
    for device in store.where(StaticDevice, user_id=login.pk):
        copy = StaticDevice.objects.using(DRAFT).create(**device | {"id": None})
        for code in store.where(StaticToken, device_id=device["id"]):
            copy.token_set.create(token=code["token"])


def _end_grants(store: Replaced, login: User) -> Iterator[str]:
    for grant in Grant.objects.using(DRAFT).filter(login=login):
        if not store.saw(grant.created_at):
            continue
        now = store.where(Grant, login_id=login.pk, person_id=grant.person_id)
        if not now:
            grant.delete()
            yield f"Took back the view of {grant.person}."
        elif lost := {
            name: False for name in Grant.OPTIONS if getattr(grant, name) and now[0].get(name) is False
        }:
            Grant.objects.using(DRAFT).filter(pk=grant.pk).update(**lost)
            yield f"Narrowed the view of {grant.person}."


def _remove_channels(store: Replaced) -> list[Channel]:
    gone = [
        channel
        for channel in Channel.objects.using(DRAFT).all()
        if not any(
            (row["url"], row.get("address", "")) == (channel.url, channel.address)
            for row in store.where(Channel, id=channel.pk)
        )
    ]
    Channel.objects.using(DRAFT).filter(pk__in=[channel.pk for channel in gone]).delete()
    return gone
