"""A reason that was stored in English, with figures or names in it, is shown in the reader's language."""

import json

import pytest
from django.utils import translation

from ingest import reasons
from tools import catalogs, messages

LISTED = json.loads(reasons.PATTERNS_FILE.read_text(encoding="utf-8"))


def test_list_of_messages_with_blanks_is_up_to_date():
    assert messages.stored_with_blanks(messages.marked()) == LISTED, "run `make translations`"


@pytest.mark.parametrize("language", catalogs.translated_languages())
def test_no_message_is_taken_for_another(language):
    assert len(LISTED) > 50
    with translation.override(language):
        for message in LISTED:
            fillings = {name: str(number) for number, name in enumerate(reasons.BLANK.findall(message))}
            assert reasons.translated(message % fillings) == translation.gettext(message) % fillings


@pytest.mark.parametrize(
    ("english", "german"),
    [
        ("it has more than 200,000 points", "hat mehr als 200.000 Punkte"),
        ("the unit (none) cannot be converted to kg", "die Einheit (keine) lässt sich nicht in kg umrechnen"),
        (
            "The file cannot be imported: it lasts more than 31 days. "
            "The import's report says what was stored.",
            "Der Import ist nicht möglich: dauert länger als 31 Tage. "
            "Der Importbericht zeigt, was gespeichert wurde.",
        ),
        ("Column 3", "Spalte 3"),
        ("Sleep min", "Sleep min"),
        ("50% %(x)s {0} is missing", "50% %(x)s {0} fehlt"),
        ("a reason that no release gives any more", "a reason that no release gives any more"),
        ("", ""),
    ],
)
def test_figures_names_and_inner_reasons_are_carried_over(english, german):
    with translation.override("de"):
        assert reasons.translated(english) == german
    assert reasons.translated(english) == english
