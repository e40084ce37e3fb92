"""Someone who looks after a parent opens Home, and a day."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from accounts.models import TargetRange
from ingest import catalog
from tests.support import factories as f
from tests.support.console import charts_in, in_order, type_path, words
from tests.support.days import at
from tests.support.factories import HOUR


def test_home_and_the_overview_lead_with_what_needs_attention(console, person, phone):
    day = f.ms(str(timezone.now().date() - timedelta(3)))
    phone.send(*f.a_worrying_day(day), f.quantity(9, day))
    for path in ("/admin/", f"/admin/people/{person.pk}/"):
        in_order(
            words(console.get(path)),
            "2 falls",
            "ECG: Atrial fibrillation",
            "Blood Pressure very high: 192/118 mmHg",
            "Blood Glucose very low: 48 mg/dL",
            "Body Temperature high: 38.5 °C",
            "Medicines",
            "Blood Pressure 150/95 mmHg",
            "33% below, 33% above range",
            "Steps 9 3 days ago",
        )


def test_the_evening_before_yesterday_is_not_called_one_day_ago(console, phone):
    phone.send(f.quantity(70, timezone.now().timestamp() * 1000 - 41.5 * HOUR, type=f.WEIGHT))
    assert "70 kg 41 hours ago" in words(console.get("/admin/"))


def test_a_pinned_type_comes_first_for_that_login_only(console, person, phone):
    water = f"{f.Q}DietaryWater"
    phone.send(*f.a_worrying_day(), f.quantity(500, at(1), type=water))
    other = Client()
    other.force_login(f.LoginFactory(is_superuser=True))
    for _ in range(2):
        console.post(type_path(person, water), {"pin": "yes"})
    in_order(words(console.get("/admin/")), "Water", "Blood Pressure")
    assert "Water" not in words(other.get("/admin/"))
    console.post(type_path(person, water), {"pin": "no"})
    assert "Water" not in words(console.get("/admin/"))


def test_a_day_in_the_persons_zone(console, person, phone):
    start = f.ms("2024-06-10", "Asia/Tokyo")
    phone.send(
        *f.a_worrying_day(start),
        *(f.quantity(pulse, start + n * HOUR, type=f.PULSE) for n, pulse in ((-1, 200), (1, 55), (2, 90))),
        f.quantity(300, start + 8.5 * HOUR, HOUR),
        f.sleep(3, start - HOUR, start + 2 * HOUR),
        f.sleep(4, start + 2 * HOUR, start + 3 * HOUR),
        f.workout(start + 17 * HOUR),
        timeZoneID="Asia/Tokyo",
    )
    response = console.get(f"/admin/people/{person.pk}/days/2024-06-10/")
    drawn = charts_in(response)
    assert (drawn["Heart Rate"]["headline"], drawn["Heart Rate"]["times"]) == ("55 bpm to 90 bpm", [60, 120])
    assert drawn["Steps"]["series"][0]["values"][7:11] == [None, 150, 150, None]
    # Core is the first three quarters of the night, and deep the rest.
    assert re.findall(r'x="([\d.]+)"[^>]* width="([\d.]+)"', response.text)[-2:] == [
        ("0.00", "75.00"),
        ("75.00", "25.00"),
    ]
    in_order(
        words(response),
        "4 h 00 min asleep",
        "14:00 Fall",
        "09:00 192/118 mmHg",
        "12:00 245 mg/dL ▲ above range",
        "06:00 48 mg/dL ▼ very low",
        "Made-up pill Skipped",
        "Running 17:00",
    )


@pytest.mark.parametrize(("day", "status"), [("0001-01-01", 200), ("9999-12-31", 200), ("2024-02-30", 404)])
def test_odd_days(console, person, phone, day, status):
    phone.send(*f.one_of_everything())
    assert console.get(f"/admin/people/{person.pk}/days/{day}/").status_code == status
    assert console.get(f"/admin/people/{person.pk}/report/", {"from": day, "to": day}).status_code == 200


def test_blood_pressure_with_a_target_says_how_many_readings_were_outside(console, person, phone):
    TargetRange.objects.create(person=person, identifier=catalog.DIASTOLIC, high=90)
    phone.send(*f.pressure(120, 80), *f.pressure(130, 99, timezone.now().timestamp() * 1000 - HOUR))
    assert "130/99 mmHg 1 hour ago ▲ above range" in words(console.get("/admin/"))
    assert "Blood Pressure above range: 130/99 mmHg" in words(console.get(f"/admin/people/{person.pk}/"))
