"""Reads every page in a made-up language, to find text that was never marked for translation."""

import re
from datetime import date, timedelta
from urllib.parse import parse_qs, urljoin, urlsplit
from zoneinfo import available_timezones

import pytest
from django.test import Client

from accounts import preferences
from accounts.models import Person, Preferences, Token
from ingest import catalog
from ingest.models import ClinicalEntry, ClinicalRecord, MedicationDose, MedicinePlan, Note, Source
from pulshealth import formats
from pulshealth.alerts import weekly
from pulshealth.demo import household
from pulshealth.models import Channel
from tests.support import made_up_language
from tests.support.console import logged_in
from tests.support.engines import any_engine
from tests.support.factories import LoginFactory
from tests.support.made_up_language import CODE, Page, chart_texts

pytestmark = [any_engine, pytest.mark.slow]

# Diagnostics and the history stay English, and downloads are no pages.
NOT_READ = re.compile(r"/admin/(ingest/|accounts/(history|event)|.*/(takeout|gpx|download)/|logout)")
# The same in every language: units, and the names of products and formats.
NEUTRAL = {
    *("mmHg", "mmol", "mol", "kcal", "min", "UTC", "esc", "testserver"),
    *("PulsHealth", "Apple", "Health", "Android", "iPhone", "Auto", "Export", "Connect", "Webhook"),
}
FORMS = ["medicines/add/", "labs/", "notes/", f"readings/?type={catalog.WEIGHT}", "alerts/", "sharing/"]


@pytest.fixture
def made_up(settings, tmp_path):
    """Adds a language in the way that CONTRIBUTING.md says: a catalog, and an entry in LANGUAGES."""
    made_up_language.write_catalog(tmp_path)
    settings.LOCALE_PATHS = [tmp_path]
    settings.LANGUAGES = [*settings.LANGUAGES, (CODE, "Кваа")]
    formats.install()


def users_own_text():
    """Matches what the household typed or chose, and what its devices sent."""
    texts = {"Deutsch", "Español", "English", "Home Assistant"}
    texts |= {zone.replace("_", " ") for zone in available_timezones()}
    for model, *fields in (
        (Person, "label", "time_zone"),
        (Token, "label", "prefix"),
        (Source, "name"),
        (ClinicalRecord, "source"),
        (Note, "text", "author"),
        (MedicinePlan, "name", "strength", "author"),
        (MedicationDose, "medication", "dose_unit"),
        (ClinicalEntry, "name", "text", "unit"),
    ):
        texts |= {text for row in model.objects.values_list(*fields) for text in row if text}
    return re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))))


def unmarked(texts, own_text):
    found = set()
    for text in set(texts):
        # Without addresses, settings' names and units such as mg/dL.
        rest = re.sub(r"\S*[/_@]\S*", " ", own_text.sub(" ", text))
        if set(re.findall(r"\b[A-Za-z]{3,}\b|\b(?:to|of|in|at|on|by|or|no)\b", rest)) - NEUTRAL:
            found.add(text[:150])
    return found


def kind_of(address):
    """Addresses of one kind show the same texts, so one of each is read."""
    parts = urlsplit(address)
    query = parse_qs(parts.query)
    path = re.sub(r"\d{4}-\d\d-\d\d|(?<!people/)(?<!types/)\b\d+\b", "", parts.path)
    if "/types/" in path:
        return path
    return path, *sorted(query), *query.get("by", []), *query.get("app", [])


def read_all(client, first):
    """Follows links. Returns the texts of each page, by its address."""
    waiting, seen, texts = list(first), set(), {}
    while waiting:
        address = waiting.pop()
        if kind_of(address) in seen or NOT_READ.match(address) or not address.startswith("/admin/"):
            continue
        seen.add(kind_of(address))
        response = client.get(address, headers={"Accept-Language": CODE}, follow=True)
        assert response.status_code in (200, 404), address
        if "json" in response["Content-Type"]:
            texts[address] = chart_texts(response.json())
        elif "html" in response["Content-Type"] and not response.streaming:
            page = Page(response.text)
            texts[address] = page.texts
            waiting += [urljoin(address, link).partition("#")[0] for link in page.links]
    return texts


def test_every_page_is_wholly_in_the_language(made_up, db, monkeypatch):
    monkeypatch.setattr(household, "HOUSEHOLD", [household.HOUSEHOLD[0], household.HOUSEHOLD[-1]])
    household.fill(45, lambda share: None)
    admin = logged_in(LoginFactory(is_superuser=True, username="Ана"))
    texts = read_all(admin, ["/admin/", "/admin/people/0/"]) | read_all(Client(), ["/admin/login/"])
    assert len(texts) > 100
    parent = Person.objects.latest("pk")
    for form in FORMS:
        refused = admin.post(
            f"/admin/people/{parent.pk}/{form}", headers={"Accept-Language": CODE}, follow=True
        )
        texts[f"empty form at {form}"] = Page(refused.text).texts
    channel = Channel.objects.create(name="Ана", url="json://127.0.0.1", language=CODE, with_readings=True)
    with preferences.activated(Preferences(language=CODE)):
        texts["weekly summary"] = weekly.lines(channel, parent, date.today() - timedelta(7))  # noqa: DTZ011
    own_text = users_own_text()
    assert {text: place for place, page in texts.items() for text in unmarked(page, own_text)} == {}


def test_unmarked_text_is_found():
    page = Page('<p title="Save">Ана, 72 mg/dL <code>make run</code> <b>3 to 5</b></p>')
    assert unmarked(page.texts, re.compile("Ана")) == {"Save", "3 to 5"}
