"""Health Auto Export on a German or Spanish phone."""

from unicodedata import normalize

import pytest

from ingest import catalog
from ingest.models import MedicationDose, Sample
from ingest.senders import fields
from ingest.senders.auto_export import words
from tests.support.bodies import at, export

TABLE = fields.table("auto-export-words")


@pytest.mark.parametrize(
    ("name", "word", "short", "value"),
    [
        ("Desmayo", "Grave", "Fainting", 4),
        ("OHNMACHT", "Nicht vorhanden", "Fainting", 1),
        ("Opresión o Dolor en el Pecho", "Moderado", "ChestTightnessOrPain", 3),
        ("opresion o dolor en el pecho", "Presente", "ChestTightnessOrPain", 0),
        (normalize("NFD", "Übelkeit"), normalize("NFD", "Mäßig"), "Nausea", 3),
        ("NACHTSCHWEISS", "Leicht", "NightSweats", 2),
        ("Cambios de Apetito", "Disminuido", "AppetiteChanges", 2),
        ("Cambios de Humor", "No Presente", "MoodChanges", 1),
        ("Schlafveränderungen", "Vorhanden", "SleepChanges", 0),
        ("Flujo Menstrual", "Pesado", "MenstrualFlow", 4),
        ("Menstruation", "Mittel", "MenstrualFlow", 3),
        ("Ovulationstest", "Positiv", "OvulationTestResult", 2),
        ("Manchado", "Sí", "IntermenstrualBleeding", 0),
    ],
)
def test_a_name_and_its_value_are_understood(name, word, short, value):
    assert words.meaning(name, word) == (catalog.CATEGORY + short, value, False)


def test_every_symptom_is_listed_and_no_word_has_two_meanings():
    symptoms = {identifier for identifier, entry in catalog.entries().items() if entry.group == "symptoms"}
    assert len(symptoms) == 39
    assert symptoms < words.translated_types() <= catalog.enumerations().keys()
    checked_labels = set()
    for short, names in TABLE["names"].items():
        identifier = catalog.CATEGORY + short
        assert {words.type_of(name) for name in names} == {identifier}
        for value, label in catalog.labels(identifier).items():
            for word in TABLE["values"].get(label, ()):
                assert words.value_of(identifier, word) == value
                checked_labels.add(label)
    assert checked_labels == TABLE["values"].keys()
    for status, translations in TABLE["statuses"].items():
        assert {words.dose_status(word) for word in translations} == {status}


def test_an_entry_is_the_same_in_each_language(phone):
    answers = []
    for name, severity in (("Desmayo", "Leve"), ("Ohnmacht", "Leicht"), ("Fainting", "Mild")):
        answers.append(export(phone, symptoms=[{"name": name, "severity": severity, "start": at("09:00")}]))
    assert answers == [{"accepted": 1}, {"duplicates": 1}, {"duplicates": 1}]


def test_words_that_are_not_known_are_kept(phone):
    sent = [("Mareo", "Regular"), ("Hipo", "Fuerte"), ("Prueba de Embarazo", "Quizás")]
    export(phone, symptoms=[{"name": name, "severity": word, "start": at("09:00")} for name, word in sent])
    assert {row.type.identifier: (row.value, row.metadata) for row in Sample.objects.all()} == {
        f"{catalog.CATEGORY}Dizziness": (0, {"Value": "Regular"}),
        "Hipo": (4, {"Value": "Fuerte"}),
        "Prueba de Embarazo": (0, {"Value": "Quizás"}),
    }


def test_statuses_of_doses(phone):
    sent = ["No Interactuado", "UBERSPRUNGEN", "Tomado", "Not Logged", "Casi Tomado"]
    export(phone, medications=[{"displayText": word, "status": word, "start": at("08:00")} for word in sent])
    stored = dict(MedicationDose.objects.values_list("medication", "status"))
    assert [stored[word] for word in sent] == ["notInteracted", "skipped", "taken", "notLogged", "casiTomado"]
