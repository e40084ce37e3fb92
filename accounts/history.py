"""The record of who did what. It is in English, whoever adds to it."""

from django.conf import settings
from django.db import transaction
from django.utils import translation

from accounts.models import HistoryEntry, Token


def in_english() -> translation.override:
    """For wording an entry from parts that pages show translated."""
    return translation.override(settings.LANGUAGE_CODE)


@transaction.atomic
def add(who: str, subject: object, what: str) -> None:
    with in_english():
        name = f"{subject}, of {subject.owner}" if isinstance(subject, Token) else str(subject)
    HistoryEntry.objects.create(who=who, subject=name, what=what)
