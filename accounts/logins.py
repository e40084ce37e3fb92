"""What a login is, and what ends with it."""

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils.translation import gettext


def active_logins() -> QuerySet[User]:
    found = User.objects.filter(is_active=True).order_by("username")
    return found.select_related("person").prefetch_related("grants__person")


def role_of(login: User) -> str:
    person = getattr(login, "person", None)
    viewed = ", ".join(str(grant.person) for grant in login.grants.all())
    if login.is_superuser:
        return gettext("Admin: %(person)s") % {"person": person} if person else gettext("Admin")
    roles = []
    if person:
        roles.append(gettext("Member: %(person)s") % {"person": person})
    if viewed:
        roles.append(gettext("Views %(people)s") % {"people": viewed})
    return "; ".join(roles) or gettext("Sees nothing")


def end_sessions(login: User) -> None:
    """Those that another host's key has signed cannot be read, and may be this login's, so they end too."""
    for session in Session.objects.all():
        if session.get_decoded().get(SESSION_KEY) in (None, str(login.pk)):
            session.delete()
