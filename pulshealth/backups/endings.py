"""Carries every ending of access over from the store that a restore replaces."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NotRequired, TypedDict

from django.contrib.auth.models import User
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.models import Grant, HistoryEntry, Person, Token
from database.snapshots import DRAFT
from pulshealth.backups import forgotten, narrowing
from pulshealth.backups.replaced import Replaced

WHO = "The restore command"
_TOKEN_FIELDS = ("digest", "kind", "label", "prefix")
# What a token may read besides its person's ordinary data.
_TOKEN_OPTIONS = ("records", "intimate")


class Report(TypedDict):
    """What an admin must know of the time since the backup. It is stored as `BackupEvent.report`."""

    carried_over: list[str]
    # The logins and shared channels that no longer get messages which they got.
    to_set_up_again: list[str]
    renamed: list[str]
    # For the next restore, and never shown. See `forgotten.py`.
    forgotten: NotRequired[dict[str, Any]]


def carry_over(replaced: Replaced, data_from: datetime) -> Report:
    """Apply the endings to the draft, and say what they were."""
    remembered = forgotten.recall(replaced)
    store = remembered
    if forgotten.is_backup_from_after_the_note(replaced):
        # It has nothing that was forgotten, and the note could hide what has ended since.
        store = replaced
    is_same_household = _is_same_household(store)
    if is_same_household:
        forgotten.reserve_ids(store.last_ids)
    _end_tokens(store)
    report = Report(carried_over=[], to_set_up_again=[], renamed=[])
    if not is_same_household:
        return report
    changes: list[narrowing.Change] = []
    for login in User.objects.using(DRAFT).all():
        changes += [(str(login), what) for what in _end(store, login, data_from)]
    if store.saw(data_from):
        changes += narrowing.narrow(store)
        report["to_set_up_again"] = narrowing.to_set_up_again(store)
        report["renamed"] = list(_renamed_logins(store))
        report["forgotten"] = forgotten.note(remembered)
        forgotten.drop_earlier_notes()
    for subject, what in changes:
        HistoryEntry.objects.using(DRAFT).create(who=WHO, subject=subject, what=what)
        report["carried_over"].append(f"{subject}: {what}")
    return report


def _end_tokens(store: Replaced) -> None:
    tokens = Token.objects.using(DRAFT)
    for token in store.rows[Token]:
        if not token["revoked_at"]:
            continue
        revocation = {"revoked_at": token["revoked_at"], "revoked_by": token.get("revoked_by", "")}
        # If the backup lacks the token, add it as revoked. Otherwise restoring a newer backup later would
        # make it live again.
        if not tokens.filter(digest=token["digest"]).update(**revocation):
            tokens.create(**revocation, **{name: token[name] for name in _TOKEN_FIELDS})
    for option in _TOKEN_OPTIONS:
        narrowed = [token["digest"] for token in store.where(Token, **{option: False})]
        tokens.filter(digest__in=narrowed).update(**{option: False})


def _renamed_logins(store: Replaced) -> Iterator[str]:
    for login in User.objects.using(DRAFT).filter(is_active=True):
        newer_name = store.login(login).get("username", login.username)
        if newer_name != login.username:
            yield f"{newer_name} logs in as {login.username} again."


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
    now = store.login(login)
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
            person_now = store.person(person)
            if person_now and person_now.get("login_id") != login.pk:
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
