"""Argument types that several commands share."""

from argparse import ArgumentTypeError
from uuid import UUID

from django.core.management import CommandError

from accounts.models import Person
from accounts.people import parse_uuid


def user_id(text: str) -> UUID:
    if uuid := parse_uuid(text.strip()):
        return uuid
    raise ArgumentTypeError(f"{text!r} is not a UUID")


def chosen_person(uuid: UUID | None) -> Person:
    """The person that --user names, or the only one there is."""
    people = list(Person.objects.filter(being_deleted=False))
    matches = [person for person in people if uuid in (None, person.uuid)]
    if len(matches) == 1:
        return matches[0]
    known = "; ".join(f"{person.uuid} ({person})" for person in people) or "nobody"
    problem = f"No person has the ID {uuid}" if uuid else "Say whose data this is with --user"
    raise CommandError(f"{problem}. This store has: {known}.")
