"""Which rules are in force."""

from collections.abc import Iterable

from accounts.models import Person
from pulshealth.models import Rule

Kind = Rule.Kind
_ON_FOR_PEOPLE = (
    Kind.FALL,
    Kind.RHYTHM,
    Kind.FIBRILLATION,
    Kind.PRESSURE,
    Kind.GLUCOSE,
    Kind.SYMPTOM,
    Kind.SILENT,
    Kind.REFUSED,
    Kind.DELETED,
)
_OFF_FOR_PEOPLE = (Kind.OUTSIDE, Kind.SKIPPED, Kind.TREND)
_ON_FOR_THE_SERVER = (Kind.BACKUP, Kind.DISK)


def of(person: Person | None) -> list[Rule]:
    """Whether on or off, the standard ones first. With None, those about the server."""
    return with_defaults(person, Rule.objects.filter(person=person))


def with_defaults(person: Person | None, stored: Iterable[Rule]) -> list[Rule]:
    """The stored rules, and an unsaved one for each standard rule that is not among them."""
    standard = (*_ON_FOR_PEOPLE, *_OFF_FOR_PEOPLE) if person else _ON_FOR_THE_SERVER
    defaults = [Rule(person=person, kind=kind, enabled=kind not in _OFF_FOR_PEOPLE) for kind in standard]
    return list({rule.key: rule for rule in (*defaults, *stored)}.values())
