"""Finding people, and who may see whom."""

import re
from uuid import UUID, uuid4

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db.models import QuerySet

from accounts.models import Person

_CANONICAL = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


def parse_uuid(text: str) -> UUID | None:
    """The 8-4-4-4-12 form only; UUID() alone also takes braces, URNs and stray hyphens."""
    return UUID(text) if _CANONICAL.fullmatch(text) else None


def person_for(uuid: UUID) -> Person:
    return Person.objects.get_or_create(uuid=uuid)[0]


def next_user_id() -> UUID:
    """The first person takes PULS_USER_ID, so that a one-person home needs no `user` parameter.

    A later person never gets it, even if it is free, since PULS_API_TOKEN could then read their data.
    """
    return uuid4() if Person.objects.exists() else settings.PULS_USER_ID


def visible_to(user: User | AnonymousUser) -> QuerySet[Person]:
    """An admin sees everyone, a member only themselves."""
    people = Person.objects.filter(being_deleted=False)
    return people if user.is_superuser else people.filter(login__isnull=False, login=user.pk)
