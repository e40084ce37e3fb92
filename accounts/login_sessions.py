"""The browsers in which a login is open, and making one of them last."""

from datetime import datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.http import HttpRequest
from django.utils import timezone

LASTS = timedelta(days=365)
# In this order, since Android's browsers also name Linux, and the iPhone's name the Mac.
_DEVICES = ("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")


class OpenSession(NamedTuple):
    # Names it in a form. The session's own key would open the console.
    digest: str
    login: User
    # Both are known only of a lasting one.
    device: str
    last_used: str
    ends: datetime


def lasts(request: HttpRequest) -> bool:
    return "lasting" in request.session


def make_lasting(request: HttpRequest) -> None:
    """Keep this browser logged in for a year from today. It writes the session once a day at most."""
    agent = request.headers.get("User-Agent", "")
    device = next((name for name in _DEVICES if name in agent), "")
    noted = {"device": device, "last_used": timezone.localdate().isoformat()}
    if request.session.get("lasting") != noted:
        request.session["lasting"] = noted
        request.session.set_expiry(int(LASTS.total_seconds()))


def digest_of(session_key: str) -> str:
    return sha256(session_key.encode()).hexdigest()


def open_sessions(logins: list[User]) -> list[OpenSession]:
    """Those of these logins, the longest lasting first."""
    by_key = {str(login.pk): login for login in logins}
    sessions = []
    for session in Session.objects.filter(expire_date__gt=timezone.now()).order_by("-expire_date"):
        content = session.get_decoded()
        login = by_key.get(content.get(SESSION_KEY, ""))
        # A new password has ended the sessions from before it.
        if login is None or content.get(HASH_SESSION_KEY) != login.get_session_auth_hash():
            continue
        lasting = content.get("lasting", {})
        device, last_used = lasting.get("device", ""), lasting.get("last_used", "")
        sessions.append(OpenSession(digest_of(session.pk), login, device, last_used, session.expire_date))
    return sessions


def end(digest: str) -> None:
    for key in Session.objects.values_list("pk", flat=True):
        if digest_of(key) == digest:
            Session.objects.filter(pk=key).delete()
