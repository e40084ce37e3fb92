"""Recognises a body that was sent to the wrong route, to say what to change."""

import re

from django.http import HttpRequest

from accounts.phone_apps import ROUTES, App
from accounts.refusals import CutOff, Refusal

# What each app's route takes, and keys that show near the start of such a body.
_FORMATS = {
    App.PULSHEALTH: ("a batch of the PulsHealth app", rb'"(batchID|schemaVersion)"\s*:'),
    App.AUTO_EXPORT: (
        "from Health Auto Export",
        rb'"data"\s*:\s*\{|"(metrics|workouts|stateOfMind|medications)"\s*:\s*\[',
    ),
    App.HEALTH_CONNECT: (
        "from Health Connect",
        rb'"(app_version|start_time|session_end_time|bpm|kilograms)"\s*:',
    ),
    App.READINGS: ("a plain reading", rb'\A[^{]*\{(?=[^}]*"type"\s*:)[^}]*"(value|systolic)"\s*:'),
}
HEAD_BYTES = 4096


def explained(refusal: Refusal, request: HttpRequest, head: bytes) -> Refusal:
    """The same refusal, or one that names the right route. `head` is the start of the body."""
    if refusal.status not in (400, 413) or isinstance(refusal, CutOff):
        return refusal
    if request.content_type in ("multipart/form-data", "text/csv"):
        return Refusal(
            400, "this is CSV or a form, not JSON; in Health Auto Export set Export Format to JSON"
        )
    app = next((app for app, (_, keys) in _FORMATS.items() if re.search(keys, head)), None)
    if not app or request.path.endswith(ROUTES[app]):
        return refusal
    return Refusal(400, f"this body is {_FORMATS[app][0]}; change the end of the URL to {ROUTES[app]}")
