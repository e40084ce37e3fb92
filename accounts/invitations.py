"""One-use links that create a login, or give one a new password."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from accounts import history
from accounts.access import Access, may, widen_view
from accounts.models import Invitation, Person
from accounts.tokens import digest, new_secret

LIFETIME = timedelta(days=7)
Kind = Invitation.Kind
# An admin makes any link, and a member those that share their own person.
_MAKER_STILL_MAY = Q(made_by=None) | Q(made_by__is_active=True) & (
    Q(made_by__is_superuser=True) | Q(kind=Kind.VIEWER, person__login=F("made_by"))
)


def admin_exists() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()


def invite(person: Person | None, by: int | None = None) -> str:
    """Create a link for the person's own login, or else the first admin's, and return its path.

    `by` is the id of the admin who makes it.
    """
    if person and person.login:
        return invite_to_reset(person.login, by)
    return _create({"kind": Kind.MEMBER if person else Kind.ADMIN, "person": person}, made_by_id=by)


def invite_viewer(person: Person, recipient: str, by: int | None = None, **options: bool) -> str:
    """`options` are those of `Extent`."""
    return _create({"kind": Kind.VIEWER, "person": person, "recipient": recipient}, made_by_id=by, **options)


def invite_to_reset(login: User, by: int | None = None) -> str:
    return _create({"kind": Kind.RESET, "login": login}, login_digest=_digest_of(login), made_by_id=by)


@transaction.atomic
def _create(purpose: dict[str, Any], **details: Any) -> str:
    """An earlier link with the same purpose stops working."""
    # Each host of a deployment prints a link for the first admin, and any of them may be used.
    if purpose["kind"] != Kind.ADMIN:
        Invitation.objects.filter(**purpose).delete()
    Invitation.objects.filter(expires_at__lte=timezone.now()).delete()
    secret = new_secret()
    Invitation.objects.create(
        digest=digest(secret), expires_at=timezone.now() + LIFETIME, **purpose, **details
    )
    # The key goes in the query string, because that is never logged.
    return f"{reverse('admin:welcome')}?key={secret}"


def working(**filters: Any) -> list[Invitation]:
    unused = Invitation.objects.filter(used=False, expires_at__gt=timezone.now(), **filters)
    unused = unused.filter(_MAKER_STILL_MAY)
    found = unused.exclude(person__being_deleted=True).select_related("person", "login").order_by("id")
    return list(filter(_still_applies, found))


def find(secret: str) -> Invitation | None:
    return next(iter(working(digest=digest(secret))), None)


def login_made_by(secret: str) -> User | None:
    return User.objects.filter(invitation__digest=digest(secret), invitation__used=True).first()


def end_links_of(login: User) -> None:
    """Delete the links for this login, and those that it made and could not make now."""
    Invitation.objects.filter(login=login).delete()
    valid = Invitation.objects.filter(_MAKER_STILL_MAY).values("pk")
    Invitation.objects.filter(made_by=login).exclude(pk__in=valid).delete()


def can_add_to(invitation: Invitation, login: User) -> bool:
    """Whether the link gives this existing login something that it lacks."""
    if invitation.kind == Kind.MEMBER:
        return not hasattr(login, "person")
    return invitation.kind == Kind.VIEWER and not may(login, Access.MANAGE, invitation.person or Person())


@transaction.atomic
def accept(invitation: Invitation, user: User) -> bool:
    """Save the login, which may be an existing one, unless the link has stopped working meanwhile."""
    # Locked, so that of two visitors only one finds the link unused.
    list(Invitation.objects.select_for_update().filter(kind=invitation.kind).order_by("id"))
    if not working(pk=invitation.pk):
        return False
    if invitation.kind == Kind.RESET:
        user.save(update_fields=["username", "password"])
    elif not user.pk:
        user.is_staff, user.is_superuser = True, invitation.kind == Kind.ADMIN
        user.save()
    if invitation.kind == Kind.MEMBER:
        Person.objects.filter(pk=invitation.person_id or 0).update(login=user)
        user.grants.filter(person=invitation.person).delete()
    elif invitation.kind == Kind.VIEWER and invitation.person:
        widen_view(user, invitation.person, invitation.options)
    elif invitation.kind == Kind.ADMIN:
        Invitation.objects.filter(kind=Kind.ADMIN).exclude(pk=invitation.pk).delete()
    Invitation.objects.filter(pk=invitation.pk).update(used=True, login=user)
    history.add(
        user.username,
        invitation,
        "Used the link to set a new password." if invitation.kind == Kind.RESET else "Used the link.",
    )
    return True


def _still_applies(invitation: Invitation) -> bool:
    if invitation.login:
        return invitation.login.is_active and invitation.login_digest == _digest_of(invitation.login)
    if invitation.person:
        return invitation.kind == Kind.VIEWER or invitation.person.login_id is None
    return not admin_exists()


def _digest_of(login: User) -> str:
    """It changes with the login, however that is changed."""
    person = Person.objects.filter(login=login).values_list("pk", flat=True).first()
    return digest(repr([login.username, login.password, login.is_superuser, person]))
