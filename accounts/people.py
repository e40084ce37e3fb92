"""Finding people."""

import re
from collections.abc import Iterable
from uuid import UUID, uuid4

from django.conf import settings
from django.utils.translation import gettext

from accounts.models import Person
from accounts.zones import zone_names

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


def name_is_taken(name: str) -> bool:
    people = Person.objects.filter(being_deleted=False)
    return name.casefold().split() in [str(person).casefold().split() for person in people]


def common_zone(people: Iterable[Person]) -> str:
    """The one zone in which a list about these people gives all its times."""
    zones = {person.zone for person in people}
    return zones.pop() if len(zones) == 1 else settings.TIME_ZONE


def adopt_zone(person: Person, zone: str | None) -> None:
    """The first zone that is named for a person becomes their setting."""
    if not person.time_zone and not settings.PULS_TIME_ZONE and zone in zone_names():
        person.time_zone = zone
        person.save(update_fields=["time_zone"])


def default_person_problem() -> str:
    """A hint for a household token, if a request without `user` reads nobody although there are people."""
    people = Person.objects.filter(being_deleted=False)
    if people.filter(uuid=settings.PULS_USER_ID).exists() or not people.exists():
        return ""
    return gettext(
        "The default person does not exist or was deleted, so a request that names nobody gets no data. "
        "Add user=ID, with an ID from /v1/users, or set PULS_USER_ID to that ID and restart the server."
    )
