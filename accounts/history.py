"""The record of who did what."""

from django.db import transaction

from accounts.models import HistoryEntry, Token


@transaction.atomic
def add(who: str, subject: object, what: str) -> None:
    name = f"{subject}, of {subject.owner}" if isinstance(subject, Token) else str(subject)
    HistoryEntry.objects.create(who=who, subject=name, what=what)
