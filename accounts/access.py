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
    # Everything else: tokens, imports, settings, alerts, stored rows and sharing.
    MANAGE = auto()


def allowed_people(user: User | AnonymousUser, access: Access = Access.MANAGE) -> QuerySet[Person]:
    """An admin manages everyone, and a member their own person. A grant gives a view."""
    people = Person.objects.filter(being_deleted=False)
    if not user.is_active:
        return people.none()
    if user.is_superuser:
        return people
    allowed = Q(login=user.pk)
    if access != Access.MANAGE:
        grants = Grant.objects.filter(login=user.pk)
        shared = grants.filter(routes=True) if access == Access.ROUTES else grants
        allowed |= Q(pk__in=shared.values("person"))
    return people.filter(allowed)


def may(user: User | AnonymousUser, access: Access, person: Person) -> bool:
    return user.is_superuser or allowed_people(user, access).filter(pk=person.pk).exists()


def manages_anyone(user: User | AnonymousUser) -> bool:
    return user.is_superuser or allowed_people(user).exists()
