"""Today's readings, its place on a home screen, and its lasting login."""

import re
from uuid import uuid4

import pytest
from django.contrib.staticfiles import finders

from accounts.models import Grant, Preferences
from ingest import catalog
from ingest.models import Sample
from tests.support import factories
from tests.support.console import in_order, logged_in, words

YEAR = 365 * 24 * 3600


@pytest.fixture
def today(person):
    return f"/admin/people/{person.pk}/today/"


def pressure(**changes):
    return {
        "type": catalog.SYSTOLIC,
        "value": 128,
        "diastolic": 82,
        "pulse": 64,
        "form_id": uuid4(),
    } | changes


def stored():
    return sorted(Sample.objects.values_list("type__identifier", "value"))


def granted(person, **extent):
    login = factories.LoginFactory(is_superuser=False)
    Grant.objects.create(login=login, person=person, **extent)
    return login


def test_pressure_and_pulse_are_stored_once_however_late_the_form_is_sent_again(console, today, later):
    form = pressure()
    assert "Saved, with a pulse of 64." in words(console.post(today, form))
    (time,) = set(Sample.objects.values_list("start_us", flat=True))
    later(hours=9)
    assert "128/82 mmHg" in words(console.post(today, form))
    assert stored() == [(catalog.DIASTOLIC, 82), (catalog.SYSTOLIC, 128), (catalog.HEART_RATE, 64)]
    assert set(Sample.objects.values_list("start_us", flat=True)) == {time}

    console.post(today, pressure(pulse=""))
    assert len(stored()) == 5


def test_an_implausible_pulse_holds_back_the_whole_form_until_it_is_confirmed(console, today):
    form = pressure(pulse=640)
    response = console.post(today, form)
    assert "640 bpm is unusually high." in words(response)
    assert stored() == []
    console.post(today, form | {"warned_of": re.search(r'"warned_of" value="([^"]+)', response.text)[1]})
    assert len(stored()) == 3


def test_a_decimal_comma_is_taken_unless_it_could_mean_thousands(console, today):
    console.post(today, {"type": catalog.WEIGHT, "value": "72,5", "form_id": uuid4()})
    response = console.post(today, {"type": catalog.STEPS, "value": "1,200", "form_id": uuid4()})
    assert "Write 1200 or 1.2." in words(response)
    assert stored() == [(catalog.WEIGHT, 72.5)]
    in_order(words(console.get(today)), "Weight", "72.5 kg", "Blood pressure", "Temperature")


def test_a_viewer_only_looks_and_a_carer_gets_no_intimate_type(person, today):
    viewer, carer = logged_in(granted(person)), logged_in(granted(person, carer=True))
    assert "<button" not in viewer.get(today).text
    assert viewer.post(today, pressure()).status_code == 403
    assert "Headache" in words(carer.get(today, {"search": "HEAD"}))
    assert "Nothing has that name" in words(carer.get(today, {"search": "menstrua"}))
    assert carer.post(today, {"type": catalog.FLOW, "value": 2, "form_id": uuid4()}).status_code == 404
    assert stored() == []


def test_a_home_screens_login_lasts_until_an_admin_ends_it(console, person, today, later):
    phone = logged_in(granted(person, carer=True))
    phone.get(today)
    assert phone.session.get_expiry_age() < YEAR / 10
    manifest = phone.get(f"{today}manifest.json").json()
    assert [bool(finders.find(icon["src"].removeprefix("/static/"))) for icon in manifest["icons"]] == [
        True
    ] * 2
    response = phone.get(manifest["start_url"], headers={"User-Agent": "Linux; Android 14"})
    assert response.cookies["puls_session"]["max-age"] == YEAR

    listed = console.get("/admin/devices/")
    assert "Android Stays logged in" in words(listed)
    assert phone.session.session_key not in listed.text
    ending = {"end": re.search(r'name="end" value="(\w+)"', listed.text)[1]}
    logged_in(granted(person)).post("/admin/devices/", ending)
    assert phone.get(today).status_code == 200
    console.post("/admin/devices/", ending)
    assert phone.get(today).status_code == 302


def test_each_visit_renews_a_lasting_login(console, today, later):
    console.get(f"{today}?installed")
    for _ in range(2):
        later(days=300)
        assert console.get(today).status_code == 200


def test_a_login_starts_on_today_and_can_still_go_home(person, today):
    login = granted(person)
    Preferences.objects.create(login=login, starts_on=person)
    browser = logged_in(login)
    assert browser.get("/admin/").url == today
    assert browser.get("/admin/", headers={"Referer": "http://testserver/admin/login/"}).url == today
    assert browser.get("/admin/", headers={"Referer": f"http://testserver{today}"}).status_code == 200
    Grant.objects.all().delete()
    assert browser.get("/admin/").status_code == 200
