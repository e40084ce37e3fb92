"""Who may do what with whose data. Every console page asks `allowed_people`."""

from enum import Enum, auto

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet

from accounts.models import Grant, Person


class Access(Enum):
    # Charts, days, reports and tables.
    VIEW = auto()
    # The routes of workouts, which show where someone lives.
    ROUTES = auto()
    # Lab results, clinical records and notes.
    RECORDS = auto()
    # Adding readings and notes, and the alert rules.
    CARE = auto()
    # Everything else: tokens, imports, settings, alerts, stored rows and sharing.
    MANAGE = auto()


# What a grant must have for each.
_GRANTED = {
    Access.VIEW: Q(),
    Access.ROUTES: Q(routes=True),
    Access.RECORDS: Q(records=True),
    Access.CARE: Q(carer=True),
}


def allowed_people(user: User | AnonymousUser, access: Access = Access.MANAGE) -> QuerySet[Person]:
    """An admin manages everyone, and a member their own person. A grant gives a view."""
    people = Person.objects.filter(being_deleted=False)
    if not user.is_active:
        return people.none()
    if user.is_superuser:
        return people
    allowed = Q(login=user.pk)
    if access in _GRANTED:
        allowed |= Q(pk__in=Grant.objects.filter(_GRANTED[access], login=user.pk).values("person"))
    return people.filter(allowed)


def may(user: User | AnonymousUser, access: Access, person: Person) -> bool:
    return user.is_superuser or allowed_people(user, access).filter(pk=person.pk).exists()


def accesses(user: User | AnonymousUser, person: Person) -> set[Access]:
    if may(user, Access.MANAGE, person):
        return set(Access)
    return {access for access in _GRANTED if may(user, access, person)}


def manages_anyone(user: User | AnonymousUser) -> bool:
    return user.is_superuser or allowed_people(user).exists()
