"""Finds every text that needs a translation: in the code, in the templates and in the fixtures."""

import io
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.conf import settings
from django.utils.translation import templatize

from ingest import catalog, reasons

PACKAGES = ("accounts", "ingest", "productapi", "pulshealth")
# The code whose messages are stored in English, in an import's report, a delivery's log or a job's error.
_STORING = (
    "ingest/catalog/units.py",
    "ingest/fhir/",
    "ingest/files/",
    "ingest/importing/",
    "ingest/senders/",
    "ingest/store/",
    "pulshealth/server/job_worker.py",
)
_KEYWORDS = {
    **DEFAULT_KEYWORDS,
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": DEFAULT_KEYWORDS["ngettext"],
    "pgettext_lazy": DEFAULT_KEYWORDS["pgettext"],
    "npgettext_lazy": DEFAULT_KEYWORDS["npgettext"],
}


def marked() -> Catalog:
    """The messages, each with the files that use it."""
    found = Catalog()
    for path, code in _sources():
        for _line, text, comments, context in extract(
            "python", io.BytesIO(code.encode()), _KEYWORDS, ["Translators:"], strip_comment_tags=True
        ):
            found.add(text, locations=[(path, 0)], auto_comments=comments, context=context)
    for context, names in _names().items():
        for name in names:
            found.add(name, locations=[("fixtures", 0)], context=context)
    return found


def stored_with_blanks(marked: Catalog) -> list[str]:
    """The messages that `ingest.reasons` must recognise after their blanks have been filled."""
    texts = []
    for message in marked:
        is_stored = any(path.startswith(_STORING) for path, _line in message.locations)
        if not is_stored or message.context or not isinstance(message.id, str):
            continue
        if reasons.BLANK.search(message.id):
            texts.append(message.id)
    return sorted(texts)


def _sources() -> Iterator[tuple[str, str]]:
    """Each file's path and Python code. Django turns a template into the calls that it makes."""
    root: Path = settings.BASE_DIR
    for package in PACKAGES:
        for path in sorted((root / package).rglob("*.py")):
            if "migrations" not in path.parts:
                yield path.relative_to(root).as_posix(), path.read_text(encoding="utf-8")
    for path in sorted((root / "templates").rglob("*.html")):
        calls = templatize(path.read_text(encoding="utf-8"), origin=str(path))
        # Python's tokenizer would refuse the template's indentation.
        yield path.relative_to(root).as_posix(), "\n".join(line.strip() for line in calls.splitlines())


def _names() -> dict[str, list[str]]:
    """What `ingest.display` translates, by context."""
    return {
        "type": [entry.name for entry in catalog.entries().values()],
        "label": [label for table in catalog.enumerations().values() for label in table.labels.values()],
        "sport": [catalog.sport_name(sport) for sport in catalog.sports()],
        "lab": list(catalog.lab_tests()),
    }
