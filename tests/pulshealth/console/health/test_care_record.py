"""Medicines, notes, labs and carers in the console, and the alerts about doses."""

from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Grant, Person
from ingest import catalog
from ingest.models import ClinicalRecord, Note, Sample
from pulshealth.models import Rule
from tests.support import factories as f
from tests.support.alerts import watch
from tests.support.clinical import import_records, lab
from tests.support.console import chart, logged_in, words
from tests.support.days import daily, day_ago, scheduled


@pytest.fixture
def base(person):
    return f"/admin/people/{person.pk}"


def granted(person, **options):
    return logged_in(Grant.objects.create(login=f.LoginFactory(), person=person, **options).login)


def test_home_and_the_page_say_what_was_not_logged_and_what_stopped(console, phone, base):
    phone.send(*(scheduled("notInteracted" if age == 2 else "taken", age) for age in (1, 2, 3, 5, 6)))
    phone.send(*(scheduled("taken", age, name="Old pill") for age in range(12, 27)))
    home, page = words(console.get("/admin/")), words(console.get(f"{base}/medicines/"))
    assert "Made-up pill: 1 dose not logged, 1 day without an entry" in words(console.get(f"{base}/"))
    assert "No entries of Old pill" in home and "missed" not in home + page
    assert "4 taken, 1 not logged, no entry on 1 day" in page and "15 taken, no entry on 11 days" in page
    Person.objects.update(last_sync=timezone.now() - timedelta(11))
    assert "Old pill" not in words(console.get("/admin/"))


def test_a_reinstall_is_no_stop(console, phone):
    old, new = f.new_uuid(), f.new_uuid()
    phone.send(*(scheduled("taken", age, id=old if age > 9 else new) for age in range(20)))
    assert "Nothing needs attention" in words(console.get("/admin/"))


def test_the_dose_alert_covers_all_three_once(channel, hook, person, phone):
    Rule.objects.create(person=person, kind="skipped")
    phone.send(*(scheduled("taken", age, name="Old pill") for age in range(4, 9)))
    phone.send(scheduled("skipped", 2), scheduled("snoozed", 1), scheduled("snoozed", 1, late=0.2))
    watch()
    watch()
    (message,) = hook.received
    assert all(
        message["message"].count(said) == 1 for said in ("Skipped dose", "was not logged", "has had no entry")
    )
    assert "pill" not in message["message"]
    phone.send(scheduled("taken", 1, late=3))
    watch()
    assert "It has since been logged as taken." in hook.received[1]["message"]


def test_a_note_is_on_its_days_and_on_charts_for_those_who_may_see_it(console, person, phone, base):
    phone.send(
        *daily(f.WEIGHT, lambda age: 80 + age % 2 + 3 * (age < 10), range(60)),
        *daily(f.PULSE, lambda age: 60 + age % 2),
    )
    note = {"text": "<i>In hospital</i>", "first": day_ago(12), "last": day_ago(10), "uuid": f.new_uuid()}
    for _ in range(2):
        console.post(f"{base}/notes/", note)
    day = f"{base}/days/{day_ago(11)}/"
    assert f"<i>In hospital</i> {Note.objects.get().author}" in words(console.get(day))
    (marker,) = chart(console, person, f.WEIGHT)["markers"]
    compared = words(console.get(marker["link"]))
    assert "80.5 kg (28 readings on 28 days) 83.5 kg (10 readings on 10 days) More than the usual" in compared
    assert "60.5 bpm (10 readings on 10 days) Within the usual variation" in compared

    viewer = granted(person)
    assert "hospital" not in viewer.get(day).text + viewer.get(marker["link"]).text
    assert chart(viewer, person, f.WEIGHT)["markers"] == []
    console.post(f"{base}/notes/{Note.objects.get().pk}/", {"delete": ""})
    assert not Note.objects.exists()


def test_a_medicines_start_and_stop_are_marked(console, person, phone):
    phone.send(*daily(f.WEIGHT, lambda age: 80, range(5)), *(scheduled("taken", age) for age in range(8, 20)))
    found = [one["text"].partition(": ")[2] for one in chart(console, person, f.WEIGHT)["markers"]]
    assert found == ["First logged dose of Made-up pill", "Last dose of Made-up pill"]


def test_any_quantity_a_symptom_and_a_note_can_be_typed(console, base):
    when = {"time": "2024-06-10T08:00"}
    console.post(
        f"{base}/readings/?type={catalog.WALKING_SPEED}", when | {"value": 3.6, "note": "With a stick"}
    )
    console.post(f"{base}/readings/?type={catalog.CATEGORY}Dizziness", when | {"value": 4})
    page = words(console.get(f"{base}/days/2024-06-10/"))
    assert all(text in page for text in ("3.6 km/h", "With a stick", "Dizziness 08:00 Severe"))
    assert console.get(f"{base}/readings/{Sample.objects.last().pk}/").status_code == 200


def test_a_carer_changes_only_what_they_entered(console, person, base):
    carer, path = granted(person, carer=True), f"{base}/readings/?type={f.WEIGHT}"
    theirs = {"time": "2024-06-10T08:00", "value": 80, "note": "By the admin"}
    console.post(path, theirs)
    carer.post(path, theirs | {"note": ""})
    carer.post(path, theirs | {"value": 81, "note": "By the carer"})
    assert "By the admin" not in carer.get(f"{base}/notes/").text
    for place, rows in (("readings", Sample.objects), ("notes", Note.objects)):
        statuses = [
            carer.post(f"{base}/{place}/{row.pk}/", {"delete": ""}).status_code for row in rows.order_by("pk")
        ]
        assert statuses == [404, 302] and rows.count() == 1


def test_the_labs_page(console, person, base, tmp_path):
    over = lab("2", "eGFR", "98979-8", valueQuantity={"value": 60, "comparator": ">", "unit": "mL/min"})
    high = lab("3", "Creatinine", "2160-0", 2, "mg/dL", referenceRange=[{"high": {"value": 1.3}}])
    allergy = {"resourceType": "AllergyIntolerance", "code": {"text": "<b>Nuts"}}
    import_records(person, tmp_path, over, high, allergy)
    console.post(f"{base}/labs/", {"test": "Creatinine|umol/L", "result": "88,4", "date": "2024-01-05"})
    page = words(console.get(f"{base}/labs/"))
    assert (
        ">60 mL/min" in page
        and "2 mg/dL Jun" in page.replace("10 ", "")
        and "▲ above range" in page
        and "<b>Nuts" in page
    )
    one = console.get(f"{base}/labs/test/?test=Creatinine")
    assert "88.4 umol/L" in words(one) and '"values":[0.99998' in one.context["chart"]
    typed, imported = (ClinicalRecord.objects.filter(is_typed=flag)[0].pk for flag in (True, False))
    assert (
        granted(person, records=True, carer=True).post(f"{base}/labs/test/", {"delete": typed}).status_code
        == 403
    )
    assert [console.post(f"{base}/labs/test/", {"delete": pk}).status_code for pk in (imported, typed)] == [
        404,
        200,
    ]


def test_an_ambiguous_comma_is_refused(console, base):
    form = {"test": "Ferritin|ng/mL", "result": "1,200", "date": "2024-01-05"}
    assert "read in two ways" in words(console.post(f"{base}/labs/", form))
