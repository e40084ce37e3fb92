"""Logins, tokens, sharing and error pages in another language, and what stays English."""

import sqlite3

import pytest
from django.db import OperationalError

from accounts import tokens
from accounts.models import HistoryEntry, Preferences, Token
from pulshealth.console.health import home
from tests.support.factories import LoginFactory, PersonFactory

PREFERENCES = "/admin/preferences/"
UNITS = {"system": "metric", "glucose": "mg/dL", "energy": "kcal", "clock": 24, "date_order": "dmy"}
GERMAN = {"Accept-Language": "de-DE,de"}


@pytest.fixture
def german(db, client):
    """An admin who has chosen German, in a browser that asks for nothing."""
    login = LoginFactory(is_superuser=True)
    Preferences.objects.create(login=login, language="de")
    client.force_login(login)
    return client


def test_the_language_is_the_first_choice_and_starts_as_the_browsers(console):
    page = console.get(PREFERENCES, headers=GERMAN)
    assert next(iter(page.context["form"].fields)) == "language"
    assert page.context["form"]["language"].value() == "de"
    assert "Español" in page.text and "Sprache und Einheiten" in page.text


def test_the_message_after_saving_is_in_the_new_language(german):
    page = german.post(PREFERENCES, {**UNITS, "language": "es"}, follow=True).text
    assert "Guardado." in page and '<html lang="es"' in page


def test_a_form_without_a_language_keeps_the_one_that_was_chosen(german):
    assert german.post(PREFERENCES, {**UNITS, "energy": "kJ"}).status_code == 302
    assert Preferences.objects.values_list("language", "energy").get() == ("de", "kJ")


def test_a_language_that_is_not_offered_is_refused(german):
    assert "language" in german.post(PREFERENCES, {**UNITS, "language": "fr"}).context["form"].errors


def test_the_history_stays_english(german):
    ann, viewer = PersonFactory(label="Ann"), LoginFactory(username="bo")
    token, _ = tokens.issue(Token.Kind.READ, None, household=True, secret="12345678" * 8)
    HistoryEntry.objects.all().delete()

    shared = german.post(f"/admin/people/{ann.pk}/sharing/", {"login": viewer.pk}, follow=True)
    german.post(f"/admin/people/{ann.pk}/sharing/", {"recipient": "Cy"})
    german.post(f"/admin/accounts/token/{token.pk}/revoke/", {"confirmed": "yes"})
    changed = {"label": "Ann", "time_zone": ann.time_zone, "max_heart_rate": 150}
    german.post(f"/admin/accounts/person/{ann.pk}/change/", changed)

    assert "bo kann jetzt die Daten von Ann sehen: ohne Routen, ohne intime Daten." in shared.text
    assert list(HistoryEntry.objects.order_by("id").values_list("subject", "what")) == [
        ("Ann", "Gave bo a view, without routes, without intimate data."),
        ("A view of Ann, for Cy", "Made a link."),
        ("Read token (12345678…), of Whole household", "Revoked."),
        ("Ann", "Maximum heart rate is now 150."),
    ]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("SQLITE_BUSY", "Die Datenbank ist ausgelastet oder nicht erreichbar; versuchen Sie es erneut."),
        ("SQLITE_FULL", "Der Speicher des Servers ist voll oder defekt; versuchen Sie es erneut."),
    ],
)
def test_a_storage_fault_is_told_in_the_logins_language(german, monkeypatch, code, said):
    def fail(request):
        cause = sqlite3.OperationalError()
        cause.sqlite_errorname = code
        raise OperationalError from cause

    monkeypatch.setattr(home, "home", fail)
    # So that later tests do not find the disk full.
    monkeypatch.setattr("database.faults._last_full", [0])
    german.raise_request_exception = False
    page = german.get("/admin/")
    assert page.status_code == 503
    assert said in page.text and '<html lang="de"' in page.text


def test_a_stale_form_is_refused_in_the_logins_language(german):
    german.handler.enforce_csrf_checks = True
    page = german.post(PREFERENCES, UNITS)
    assert page.status_code == 403 and "Seite erneut öffnen" in page.text


def test_the_second_step_is_in_the_logins_language(german, settings):
    settings.PULS_REQUIRE_2FA = True
    assert "Zweiten Faktor einrichten" in german.get("/admin/login/code/").text


def test_a_lost_browser_gets_its_language_and_a_program_english(db, client):
    browser = {**GERMAN, "Accept": "text/html"}
    page = client.get("/nowhere", headers=browser).text
    assert "Seite nicht gefunden" in page and '<html lang="de"' in page
    assert client.get("/v1/nowhere", headers=browser).json() == {"error": "not found"}


def test_the_android_page_follows_the_browser(db, client):
    page = client.get("/v1/senders/health-connect/settings", headers=GERMAN).text
    assert "Dieses Telefon mit PulsHealth verbinden" in page and '<html lang="de"' in page


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("http://nas.local/admin", "Dies muss die Basisadresse des Servers sein, ohne /admin."),
        ("http://nas.local:0", "Der Port muss zwischen 1 und 65535 liegen."),
        ("http://[1.2]", "Dies muss eine Adresse wie https://health.example.net"),
    ],
)
def test_a_bad_address_for_a_phone_is_explained(german, person, address, said):
    form = {"person": person.pk, "label": "Phone", "address": address}
    assert said in german.post("/admin/accounts/token/pair/", form).text
