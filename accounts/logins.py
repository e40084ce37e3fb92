"""What a login is, and what ends with it."""

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db.models import QuerySet


def active_logins() -> QuerySet[User]:
    found = User.objects.filter(is_active=True).order_by("username")
    return found.select_related("person").prefetch_related("grants__person")


def role_of(login: User) -> str:
    person = getattr(login, "person", None)
    viewed = ", ".join(str(grant.person) for grant in login.grants.all())
    if login.is_superuser:
        return f"Admin: {person}" if person else "Admin"
    return (
        "; ".join(filter(None, [person and f"Member: {person}", viewed and f"Views {viewed}"]))
        or "Sees nothing"
    )


def end_sessions(login: User) -> None:
    """Those that another host's key has signed cannot be read, and may be this login's, so they end too."""
    for session in Session.objects.all():
        if session.get_decoded().get(SESSION_KEY) in (None, str(login.pk)):
            session.delete()
