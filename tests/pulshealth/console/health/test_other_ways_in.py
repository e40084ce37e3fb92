"""Readings added by hand, pairing other apps, and what the console says of their deliveries."""

import html
import re
from urllib.parse import parse_qs, urlsplit

import pytest

from accounts.models import Preferences
from ingest import catalog
from ingest.models import Sample
from tests.support import bodies as b
from tests.support import factories as f
from tests.support.clients import Phone
from tests.support.console import chart, words
from tests.support.state import days

WHEN = {"time": "2024-06-10T08:00"}


def add(console, person, identifier, language="en-DE", **form):
    path = f"/admin/people/{person.pk}/readings/?type={identifier}"
    return console.post(path, form, headers={"Accept-Language": language}, follow=True)


def links(response):
    return re.findall(r'href="(/admin/people/\d+/readings/\d+/)"', response.text)


@pytest.mark.parametrize(
    ("identifier", "typed", "stored"),
    [(f.WEIGHT, 200, 90.718474), (catalog.TEMPERATURE, 98.6, 37), (catalog.OXYGEN, 95, 0.95)],
)
def test_a_reading_is_typed_in_the_logins_units(console, person, reader, identifier, typed, stored):
    add(console, person, identifier, "en-US", value=typed, **WHEN)
    assert b.values(reader, identifier) == [pytest.approx(stored)]


def test_stone_is_typed_with_pounds(console, person, reader):
    Preferences.objects.create(login_id=console.session["_auth_user_id"], weight="st")
    page = add(console, person, f.WEIGHT, value=11, pounds=4, **WHEN)
    assert "11 st 4 lb" in words(page) and b.values(reader, f.WEIGHT) == [pytest.approx(71.66759446)]
    assert re.findall(r'name="(?:value|pounds)" value="(\d+)"', console.get(links(page)[0]).text) == [
        "11",
        "4",
    ]


def test_the_time_is_in_the_persons_zone(console, person, reader):
    add(console, person, f.WEIGHT, value=70, time="2024-06-10T09:00", time_zone="Asia/Tokyo")
    assert Sample.objects.get().start_us == f.T0 * 1000


def test_blood_pressure_is_corrected_and_deleted_as_a_pair(console, person, reader):
    def pairs():
        return [(one["systolic"], one["diastolic"]) for one in reader.json("/v1/blood-pressure")["readings"]]

    add(console, person, catalog.SYSTOLIC, value=140, diastolic=90, **WHEN)
    page = add(console, person, catalog.SYSTOLIC, value=135, diastolic=90, **WHEN)
    assert "135/90 mmHg" in words(page) and pairs() == [(140, 90), (135, 90)]
    page = console.post(links(page)[1], {"value": 142, "diastolic": 91, **WHEN}, follow=True)
    assert pairs() == [(135, 90), (142, 91)]
    console.post(links(page)[0], {"delete": ""})
    assert pairs() == [(135, 90)]


def test_back_from_a_corrected_reading_leads_to_the_list(console, person):
    path = f"/admin/people/{person.pk}/readings/"
    (link,) = links(console.post(f"{path}?type={f.WEIGHT}", {"value": 80, **WHEN}, follow=True))
    console.post(link, {"value": 81, **WHEN})
    page = words(console.get(link, follow=True))
    assert "That reading is no longer here" in page and "81 kg" in page


def test_only_a_reading_added_by_hand_can_be_deleted(console, person, phone):
    phone.send(f.quantity(1))
    b.deliver(phone, b.READINGS, b.EVERYTHING[b.READINGS])
    for sample in Sample.objects.all():
        assert (
            console.post(f"/admin/people/{person.pk}/readings/{sample.pk}/", {"delete": ""}).status_code
            == 404
        )
    assert Sample.objects.count() == 5


def test_an_implausible_value_must_be_confirmed(console, person):
    assert "700 kg is unusually high" in words(add(console, person, f.WEIGHT, value=700))
    add(console, person, f.WEIGHT, value=800, warned_of="700 kg is unusually high.")
    assert not Sample.objects.exists()
    add(console, person, f.WEIGHT, value=700, warned_of="700 kg is unusually high.")
    assert Sample.objects.get().value == 700


def test_a_weight_far_from_the_recent_ones_must_be_confirmed(console, person, phone):
    phone.send(*(f.quantity(kg, f.T0 - ago * f.DAY, type=f.WEIGHT) for ago, kg in ((9, 72.4), (2, 72))))
    warning = "7.25 kg is far from the reading of 8 Jun 2024, which was 72 kg."
    assert warning in words(add(console, person, f.WEIGHT, value="7,25", **WHEN))
    assert Sample.objects.count() == 2
    add(console, person, f.WEIGHT, value="7,25", warned_of=warning, **WHEN)
    assert Sample.objects.count() == 3


@pytest.mark.parametrize(
    ("earlier", "typed"),
    [
        ({}, 7.25),
        # A baby who was last weighed at birth.
        ({150: 3.3}, 7.25),
        ({2: 72}, 75),
        ({400: 72}, 90),
        # Somebody else stood on the scale last.
        ({2: 72, 1: 20}, 72.5),
    ],
)
def test_a_likely_weight_is_saved_at_once(console, person, phone, earlier, typed):
    phone.send(*(f.quantity(kg, f.T0 - ago * f.DAY, type=f.WEIGHT) for ago, kg in earlier.items()))
    add(console, person, f.WEIGHT, value=typed, **WHEN)
    assert Sample.objects.filter(value=typed).exists()


def test_a_correction_is_not_compared_with_what_it_corrects(console, person, reader):
    (link,) = links(add(console, person, f.WEIGHT, value=7.25, **WHEN))
    console.post(link, {"value": 72.5, **WHEN})
    assert b.values(reader, f.WEIGHT) == [72.5]


def test_a_swapped_pressure_must_be_confirmed(console, person):
    assert "is not below the upper" in words(add(console, person, catalog.SYSTOLIC, value=90, diastolic=100))
    assert not Sample.objects.exists()


def test_a_form_sent_twice_adds_one_reading(console, person):
    form = console.get(f"/admin/people/{person.pk}/readings/?type={f.WEIGHT}")
    for _ in range(2):
        add(console, person, f.WEIGHT, value=70, shown=re.search(r'name="shown" value="(\d+)"', form.text)[1])
    assert Sample.objects.count() == 1


def test_water_added_by_hand_adds_to_an_apps_total(console, person, phone):
    b.export(phone, b.metric("dietary_water", "mL", {"00:00": 1000}), grouping="Days")
    add(console, person, f"{f.Q}DietaryWater", value=250, **WHEN)
    assert days(person, f"{f.Q}DietaryWater") == {"2024-06-10": 1250}


def test_the_set_up_link_works_and_the_page_confirms_the_delivery(console, person):
    form = {
        "person": person.pk,
        "app": "auto_export",
        "label": "Hers",
        "address": "http://nas.lan",
        "zone": "Asia/Tokyo",
    }
    page = console.post("/admin/accounts/token/pair/", form)
    link = html.unescape(re.search(r'href="(com.HealthExport://[^"]+)', page.text)[1])
    settings = {name: value for name, (value,) in parse_qs(urlsplit(link).query).items()}
    assert settings["url"] == f"http://nas.lan{b.AUTO_EXPORT}" and "Days are counted in Asia/Tokyo" in words(
        page
    )
    phone = Phone(secret=settings["headers"].removeprefix("Authorization,Bearer "))
    b.export(phone, b.steps({"10:01": 5}), b.metric("<b>aura</b>", "lm", {"10:01": None}))
    status = console.get(re.search(r'data-url="([^"]+status/)"', page.text)[1]).json()["text"]
    assert "1 stored, 0 already present, 1 skipped (<b>aura</b>: qty is missing)" in status
    assert "1 of <b>aura</b>: qty is missing" in words(console.get(f"/admin/people/{person.pk}/import/"))
    assert "Health Auto Export sent some records that could not be stored" in words(console.get("/admin/"))


def test_a_script_beside_a_phone_is_not_a_second_phone(console, phone):
    phone.send(f.quantity(1))
    b.deliver(phone, b.READINGS, b.EVERYTHING[b.READINGS])
    assert "devices are syncing" not in words(console.get("/admin/"))


def test_a_night_of_totals_has_a_bar_and_no_hypnogram(console, person, phone):
    b.export(phone, b.night(**b.TOTALS))
    page = console.get(f"/admin/people/{person.pk}/days/2024-06-10/")
    assert (
        "7 h 00 min asleep" in words(page)
        and "Deep 1 h 15 min" in words(page)
        and "<rect x=" not in page.text
    )
    assert "7 h" in chart(console, person, f.SLEEP)["headline"]
