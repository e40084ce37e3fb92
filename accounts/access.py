"""Who may do what with whose data. Every console page asks `allowed_people`."""

from enum import Enum, auto

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Case, Q, QuerySet, When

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
    """The people to whom the login has this access, each with `hides_intimate` set for that login.

    An admin manages everyone, and a member their own person. A grant gives a view.
    """
    people = Person.objects.filter(being_deleted=False)
    if not user.is_active:
        return people.none()
    if user.is_superuser:
        return people
    own = Q(login=user.pk)
    if access not in _GRANTED:
        return people.filter(own)
    grants = Grant.objects.filter(login=user.pk)
    granted = Q(pk__in=grants.filter(_GRANTED[access]).values("person"))
    with_intimate = Q(pk__in=grants.filter(intimate=True).values("person"))
    hides_intimate = Case(When(own | with_intimate, then=False), default=True)
    return people.filter(own | granted).annotate(hides_intimate=hides_intimate)  # type: ignore[no-redef]


def may(user: User | AnonymousUser, access: Access, person: Person) -> bool:
    return user.is_superuser or allowed_people(user, access).filter(pk=person.pk).exists()


def accesses(user: User | AnonymousUser, person: Person) -> set[Access]:
    if may(user, Access.MANAGE, person):
        return set(Access)
    return {access for access in _GRANTED if may(user, access, person)}


def manages_anyone(user: User | AnonymousUser) -> bool:
    return user.is_superuser or allowed_people(user).exists()


def widen_view(login: User, person: Person, options: dict[str, bool]) -> Grant:
    """Give the login a view with these options of `Extent`. A view that it has already loses nothing."""
    included = {name: True for name, is_included in options.items() if is_included}
    grant, _ = Grant.objects.update_or_create(login=login, person=person, defaults=included)
    return grant
