"""Writes entries to the admin's history of who did what."""

from collections.abc import Iterable
from typing import Any

from django.contrib.admin.models import CHANGE, LogEntry
from django.db import transaction
from django.http import HttpRequest


@transaction.atomic
def record(request: HttpRequest, subjects: Iterable[Any], message: str, action: int = CHANGE) -> None:
    for subject in subjects:
        LogEntry.objects.log_actions(request.user.pk, [subject], action, message)  # type: ignore[arg-type]
