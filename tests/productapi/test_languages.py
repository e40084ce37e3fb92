"""Sentences follow the reader's language, and programs get English."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from accounts import preferences
from accounts.models import Preferences
from ingest.instants import from_datetime
from productapi import findings
from productapi.queries.ranges import Days
from productapi.text import alerts, doses, moods
from productapi.text.alerts import facts
from productapi.text.findings import words
from tests.support import clinical, mcp
from tests.support.findings import day, dose, give_every_finding

GERMAN = {"Accept-Language": "de"}


@pytest.fixture
def patient(phone, tmp_path):
    return give_every_finding(phone, tmp_path)


def reading_in(language):
    return preferences.activated(Preferences(language=language))


def headlines(person, language):
    person.refresh_from_db()
    with reading_in(language):
        of_month = findings.of(person, Days(day(29), day(0)), True)
        return [words(finding, "UTC").headline for finding in of_month]


def assert_page_is_german(console, person):
    page = console.get(reverse("admin:person", args=[person.pk]), headers=GERMAN)
    assert page.status_code == 200
    text = page.content.decode()
    assert "Gewicht in 7 Tagen um 2,5 kg gestiegen" in text
    assert "Gehtempo gesunken" in text


def assert_programs_get_english(reader):
    call = {"name": "get_findings", "arguments": {}}
    answers = [
        reader.get("/v1/findings", GERMAN),
        reader.get("/v1/summary", GERMAN),
        mcp.post(reader, "tools/call", call, **GERMAN),
    ]
    for answer in answers:
        text = answer.content.decode()
        assert "Weight rose by 2.5 kg" in text
        assert "Walking Speed down" in text
        assert "Gehtempo" not in text

    types = reader.get("/v1/catalog/types", GERMAN)
    assert types.status_code == 200
    assert types.json() == reader.json("/v1/catalog/types")

    error = reader.get("/v1/findings", GERMAN, days="x")
    assert error.status_code == 400
    assert error.json() == reader.get("/v1/findings", days="x").json()


def test_programs_get_english_after_a_german_page_filled_the_cache(patient, console, reader):
    assert_page_is_german(console, patient)
    assert_programs_get_english(reader)


def test_a_page_is_german_after_programs_filled_the_cache(patient, console, reader):
    assert_programs_get_english(reader)
    assert_page_is_german(console, patient)


def test_findings_have_translated_names_and_local_numbers(patient):
    assert set(headlines(patient, "de")) >= {
        "Kalium kritisch erhöht: 6,8 mmol/L",
        "Kurzatmigkeit an 3 Tagen, leicht",
        "Blutzucker sehr niedrig: 45 mg/dL",
    }
    assert set(headlines(patient, "es")) >= {
        "Potasio: 6,8 mmol/L (valor crítico alto)",
        "Aumento de peso de 2,5 kg en 7 días",
        "Desmayo",
    }


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("0.7-1.3", "0,7-1,3"),
        ("see note 2.1", "see note 2.1"),
        ("0.5-1,200.5", "0,5-1200,5"),
        ("0.7-1.3 %", "0,7-1,3\xa0%"),
    ],
)
def test_a_labs_range_has_the_decimal_mark_of_its_result(person, tmp_path, sent, shown):
    fields = {"interpretation": [{"text": "high"}], "referenceRange": [{"text": sent}]}
    result = clinical.lab("1", "Creatinine", "2160-0", 1.4, effectiveDateTime=str(day(5)), **fields)
    clinical.import_records(person, tmp_path, result)
    (finding,) = findings.of(person, Days(day(29), day(0)), True)
    with reading_in("de"):
        assert words(finding, "UTC").sentence.endswith(f"Der Referenzbereich des Labors ist {shown}.")


def test_a_lab_result_cannot_break_before_its_percent_sign(person, tmp_path):
    fields = {"interpretation": [{"text": "high"}], "valueQuantity": {"value": 7.2, "unit": "%"}}
    result = clinical.lab("1", "Made-up", "0-0", 7.2, effectiveDateTime=str(day(5)), **fields)
    clinical.import_records(person, tmp_path, result)
    assert headlines(person, "de") == ["Made-up erhöht: 7,2\xa0%"]


def test_a_medicine_without_a_name_is_called_so_in_the_readers_language(phone):
    phone.send(*(dose(None, ago, "skipped" if ago in (5, 7, 9) else "taken") for ago in range(1, 45)))
    assert "Medikament ohne Namen: 3 Einnahmen ausgelassen" in headlines(phone.person, "de")


def test_an_alert_says_how_long_ago_with_the_noun_declined():
    made_us = from_datetime(timezone.now() - timedelta(days=3, hours=2))
    with reading_in("de"):
        assert "wurde vor 3 Tagen erstellt" in alerts.words(facts.BackupOverdue(made_us), "UTC").text


@pytest.mark.parametrize(
    ("name", "code", "english", "german"),
    [
        (doses.status, "notLogged", "Not logged", "Nicht erfasst"),
        (doses.status, "putOff", "Put off", "Put off"),
        (moods.kind, "dailyMood", "Daily mood", "Stimmung des Tages"),
        (moods.kind, None, "–", "–"),
        (moods.word, "selfCare", "Self care", "Selbstfürsorge"),
        (moods.word, "calm", "Calm", "Ruhig"),
        (moods.word, "dog_walks", "Dog walks", "Dog walks"),
        (moods.classification, "veryPleasant", "Very pleasant", "Sehr angenehm"),
    ],
)
def test_a_known_code_is_translated_and_another_stays_readable(name, code, english, german):
    assert name(code) == english
    with reading_in("de"):
        assert name(code) == german
