"""The page that lists where a login is open, and logs it out there. An admin sees every login's."""

from datetime import date

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext

from accounts import login_sessions
from accounts.admin.history import record
from accounts.admin.scope import page
from accounts.logins import active_logins
from ingest import display


def devices(request: HttpRequest) -> HttpResponse:
    logins = active_logins()
    if not request.user.is_superuser:
        logins = logins.filter(username=request.user.get_username())
    sessions = login_sessions.open_sessions(list(logins))
    if request.method == "POST":
        for session in sessions:
            if session.digest == request.POST.get("end"):
                login_sessions.end(session.digest)
                record(request, [session.login], "Logged out a device.")
                messages.success(request, gettext("That device is logged out."))
        return redirect("admin:devices")

    rows = []
    for session in sessions:
        last_used = display.day(date.fromisoformat(session.last_used)) if session.last_used else ""
        rows.append((session, last_used))
    own = login_sessions.digest_of(request.session.session_key or "")
    return page(request, "devices", gettext("Logged-in devices"), rows=rows, own=own)
