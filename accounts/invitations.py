"""One-use links that create a login."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from accounts.models import Invitation, Person
from accounts.tokens import digest, new_secret

LIFETIME = timedelta(days=7)


def admin_exists() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()


@transaction.atomic
def invite(person: Person | None) -> str:
    """Create a link and return its path. The person's earlier link stops working."""
    if person:
        Invitation.objects.filter(person=person).delete()
    secret = new_secret()
    Invitation.objects.create(digest=digest(secret), person=person, expires_at=timezone.now() + LIFETIME)
    # The key goes in the query string, because that is never logged.
    return f"{reverse('admin:welcome')}?key={secret}"


def find(secret: str) -> Invitation | None:
    invitation = _open().filter(digest=digest(secret)).first()
    if invitation and invitation.person is None and admin_exists():
        return None
    return invitation


@transaction.atomic
def accept(invitation: Invitation, user: User) -> bool:
    """Save the login, unless somebody else has used the link meanwhile."""
    person = invitation.person
    _, removed = Invitation.objects.filter(person=person).delete()
    if not removed:
        return False
    user.is_staff = user.is_active = True
    user.is_superuser |= person is None
    user.save()
    if person:
        Person.objects.filter(pk=person.pk).update(login=user)
    return True


def _open() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).exclude(person__being_deleted=True)
