"""Recognizes a common lab test by its name in any of our languages."""

from django.conf import settings
from django.utils import translation

from ingest import catalog, display
from ingest.spelling import plain_letters


def by_spelling() -> dict[str, str]:
    """The catalog's English names, by the `plain_letters` of each translation."""
    names: dict[str, str] = {}
    for language, _ in settings.LANGUAGES:
        with translation.override(language):
            for english in catalog.lab_tests():
                names.setdefault(plain_letters(display.lab_name(english)), english)
    return names


def in_english(name: str) -> str:
    """Potassium for Kalium. Any other test keeps its name."""
    return by_spelling().get(plain_letters(name), name)
