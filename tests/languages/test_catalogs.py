"""Each language's catalog has what the code uses, and nothing else."""

import pytest
from babel.messages.catalog import Catalog

from tools import catalog_faults, catalogs, messages


@pytest.fixture(scope="module")
def marked():
    return messages.marked()


def test_messages_are_found_in_code_templates_and_fixtures(marked):
    assert len(marked) > 2000
    assert marked.get("just now") and marked.get("Fainting", "type") and marked.get("Cycling", "sport")
    assert sum(path.endswith(".html") for message in marked for path, _line in message.locations) > 400


@pytest.mark.parametrize("language", catalogs.translated_languages())
def test_no_translation_is_missing_stale_or_has_other_placeholders(language, marked):
    assert catalog_faults.find(catalogs.read(language), marked) == [], "run `make translations`"


@pytest.mark.parametrize(
    ("english", "german", "flags", "fault"),
    [
        ("Saved %(name)s.", "%(name)s gespeichert.", [], None),
        ("Saved.", "", [], "missing"),
        ("Saved.", "Gespeichert.", ["fuzzy"], "stale"),
        ("Saved %(name)s.", "Gespeichert.", [], "placeholders differ"),
        ("Saved %(name)s.", "%(nome)s gespeichert.", [], "placeholders differ"),
        ("%(n)s%%", "%(n)s %% %", [], "placeholders differ"),
        ("At 1% or less", "Bei 1 % und weniger", [], "placeholders differ"),
        ("Tap <b>Save</b>.", "Tippen Sie auf <b>Sichern.", [], "placeholders differ"),
        (("One day", "%(n)d days"), ("%(n)d Tag", "%(n)d Tage"), [], None),
        (("One day", "%(n)d days"), ("Ein Tag", "Tage"), [], "placeholders differ"),
        (("One day", "%(n)d days"), ("Ein Tag", ""), [], "missing"),
    ],
)
def test_each_kind_of_fault_is_found(english, german, flags, fault):
    marked, catalog = Catalog(), Catalog("de")
    marked.add(english)
    catalog.add(english, german, flags=flags)
    assert [line.split(":")[0] for line in catalog_faults.find(catalog, marked)] == ([fault] if fault else [])


def test_a_changed_english_text_leaves_one_missing_and_one_stale():
    marked, catalog = Catalog(), Catalog("de")
    marked.add("Stored.")
    catalog.add("Saved.", "Gespeichert.")
    assert catalog_faults.find(catalog, marked) == ["missing: 'Stored.'", "stale: 'Saved.'"]
