"""Today's pill box."""

import re
from datetime import UTC, datetime

import pytest
from django.utils import timezone

from accounts.models import Grant, Person
from ingest.care.entries import key_of
from ingest.care.medicines import join_medicines
from ingest.models import MedicationDose
from tests.support import factories
from tests.support.console import in_order, logged_in, words
from tests.support.pillbox import list_medicine


@pytest.fixture
def at(monkeypatch, person):
    """Sets the clock to a day of June 2024."""
    Person.objects.update(time_zone="UTC")

    def at(day, hour, minute=0):
        monkeypatch.setattr(timezone, "now", lambda: datetime(2024, 6, day, hour, minute, tzinfo=UTC))

    at(10, 0)
    return at


@pytest.fixture
def today(person):
    return f"/admin/people/{person.pk}/today/"


def login_for(person, name, carer=True):
    login = factories.LoginFactory(username=name, is_superuser=False)
    Grant.objects.create(login=login, person=person, carer=carer)
    return logged_in(login)


def press(response, label):
    """What the first button with this label sends."""
    for form in re.findall(r"<form.*?</form>", response.text, re.DOTALL):
        if button := re.search(rf'name="(\w+)" value="([^"]*)">{label}</button>', form):
            sent = {button[1]: button[2]}
            for name, value in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form):
                sent.setdefault(name, []).append(value)
            return sent
    raise AssertionError(label)


def taken():
    return sorted(MedicationDose.objects.filter(status="taken").values_list("medication", flat=True))


def test_two_carers_log_a_dose_once_and_it_can_be_undone(person, at, today):
    list_medicine(person)
    at(10, 8, 5)
    ann, bob = login_for(person, "ann"), login_for(person, "bob")
    bobs_tap = press(bob.get(today), "Skipped")
    assert "Saved. Ramipril (due today at 08:00): Taken." in words(
        ann.post(today, press(ann.get(today), "Taken"))
    )
    answer = bob.post(today, bobs_tap)
    in_order(words(answer), "already logged", "Taken. Logged by ann, today at 08:05.", "Nothing is due now")
    assert taken() == ["Ramipril"]
    in_order(words(bob.post(today, press(answer, "Undo"))), "Undone", "Due now Ramipril")
    assert taken() == []


def test_taking_all_leaves_out_the_mornings_dose(person, at, today):
    list_medicine(person)
    list_medicine(person, "Statin", hours=[20])
    at(10, 19, 30)
    ann = login_for(person, "ann")
    answer = ann.post(today, press(ann.get(today), "Taken: all 2 above"))
    assert taken() == ["Ramipril", "Statin"]
    in_order(words(answer), "Earlier, not logged", "due today at 08:00", "Already logged")


def test_last_evenings_dose_is_due_after_midnight_but_yesterdays_page_logs_nothing(person, at, today):
    list_medicine(person, hours=[23])
    at(10, 23)
    ann = login_for(person, "ann")
    stale_tap = press(ann.get(today), "Taken")
    at(11, 0, 30)
    answer = ann.post(today, stale_tap)
    in_order(words(answer), "Nothing was logged", "Due now", "due yesterday at 23:00", "Later today")
    assert taken() == []
    ann.post(today, press(answer, "Taken"))
    assert taken() == ["Ramipril"]


def test_an_as_needed_dose_is_not_doubled_by_a_second_tap_or_carer(person, at, today):
    list_medicine(person, "Paracetamol", hours=[])
    at(10, 9)
    ann, bob = login_for(person, "ann"), login_for(person, "bob")
    anns_tap, bobs_tap = (press(carer.get(today), "Taken now: 1 tablet") for carer in (ann, bob))
    ann.post(today, anns_tap)
    ann.post(today, anns_tap)
    in_order(words(bob.post(today, bobs_tap)), "Not saved", "by ann", "1 time in the last 24 hours")
    assert taken() == ["Paracetamol"]
    second = bob.post(today, press(bob.get(today), "Taken now: 1 tablet"))
    assert "2 times in the last 24 hours" in words(second)
    bob.post(today, press(second, "Undo that"))
    assert taken() == ["Paracetamol"]


def test_a_viewer_sees_the_doses_and_cannot_log_one(person, at, today):
    list_medicine(person)
    at(10, 8)
    viewer = login_for(person, "vic", carer=False)
    page = viewer.get(today)
    assert "Due now Ramipril" in words(page) and "<button" not in page.text
    assert viewer.post(today, press(login_for(person, "ann").get(today), "Taken")).status_code == 403


def test_yesterdays_dose_is_filled_in_apart_from_todays_and_can_be_undone(person, at, today):
    list_medicine(person, hours=[8])
    at(11, 6)
    ann = login_for(person, "ann")
    page = ann.get(today)
    in_order(words(page), "Nothing is due now", "Later today", "Fill in yesterday", "due yesterday at 08:00")
    page.text = page.text.partition("Fill in yesterday")[2]
    answer = ann.post(today, press(page, "Taken"))
    in_order(words(answer), "Saved. Ramipril (due yesterday at 08:00)", "Later today", "Fill in yesterday")
    assert "Already logged" not in words(answer)
    due = datetime(2024, 6, 10, 8, tzinfo=UTC)
    assert MedicationDose.objects.get().scheduled_us == due.timestamp() * 1e6
    ann.post(today, press(ann.get(today), "Undo"))
    assert taken() == []


def test_a_dose_is_logged_five_hours_late_undone_and_logged_again(person, at, today):
    list_medicine(person, hours=[8])
    at(10, 13)
    ann = login_for(person, "ann")
    undone = ann.post(today, press(ann.post(today, press(ann.get(today), "Skipped")), "Undo"))
    answer = ann.post(today, press(undone, "Taken"))
    in_order(words(answer), "Already logged", "due today at 08:00", "Logged by ann, today at 13:00.")
    assert list(MedicationDose.objects.values_list("status", flat=True)) == ["taken"]


def test_an_as_needed_dose_in_the_health_app_and_here_is_one(person, at, today, phone):
    key = list_medicine(person, "Paracetamol", hours=[])
    at(10, 9, 10)
    ann = login_for(person, "ann")
    ann.post(today, press(ann.get(today), "Taken now: 1 tablet"))
    phone.send(factories.dose("taken", int(timezone.now().timestamp() - 300) * 1000, "Tylenol"))
    join_medicines(person.pk, key_of(None, "Tylenol"), key)
    page = words(ann.get(today))
    in_order(page, "Last dose: today at 09:10, logged by ann.", "1 time in the last 24 hours")


def test_a_logged_dose_stays_taken_when_typed_readings_are_left_out(person, at, today):
    list_medicine(person)
    at(10, 8, 5)
    ann = login_for(person, "ann")
    Person.objects.update(sources_left_out=["Added by hand"])
    ann.post(today, press(ann.get(today), "Taken"))
    assert "Nothing is due now" in words(ann.get(today))
