"""Brings each language's catalog up to date with the code, and says what is left to translate.

Run it as `make translations`.
"""

import json
import os
from pathlib import Path
from typing import Any

import django
from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po
from django.conf import settings
from django.utils.translation import to_locale

_HEADER = "# PulsHealth's translations. GLOSSARY.md, two folders up, has the words to use."

_PROJECT: dict[str, Any] = {
    "project": "PulsHealth",
    "version": "1",
    **dict.fromkeys(("last_translator", "language_team", "msgid_bugs_address"), "PulsHealth"),
}


def translated_languages() -> list[str]:
    return [code for code, _name in settings.LANGUAGES if code != settings.LANGUAGE_CODE]


def path_of(language: str) -> Path:
    return settings.PACKAGE_DIR / "locale" / to_locale(language) / "LC_MESSAGES" / "django.po"


def read(language: str) -> Catalog:
    """A language that has no catalog yet gets an empty one."""
    if not path_of(language).exists():
        return Catalog(to_locale(language), header_comment=_HEADER, fuzzy=False, **_PROJECT)
    with path_of(language).open("rb") as file:
        return read_po(file)


def write(language: str, catalog: Catalog) -> None:
    path_of(language).parent.mkdir(parents=True, exist_ok=True)
    with path_of(language).open("wb") as file:
        write_po(file, catalog, width=110, ignore_obsolete=True, include_lineno=False)


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from ingest import reasons
    from tools import catalog_faults, messages

    marked = messages.marked()
    patterns = json.dumps(messages.stored_with_blanks(marked), ensure_ascii=False, indent=2)
    reasons.PATTERNS_FILE.write_text(f"{patterns}\n", encoding="utf-8")
    for language in translated_languages():
        catalog = read(language)
        catalog.update(marked, no_fuzzy_matching=True, update_creation_date=False)
        write(language, catalog)
        faults = catalog_faults.find(read(language), marked)
        print(f"{path_of(language)}: {len(faults)} to do", *faults[:20], sep="\n  ")


if __name__ == "__main__":
    main()
