"""Home says what needs attention, and charts can be compared."""

import html
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Grant, Person
from ingest import catalog
from ingest.models import SampleType
from tests.support import bodies as b
from tests.support import exports as x
from tests.support import factories as f
from tests.support import mcp
from tests.support.clients import Phone
from tests.support.console import chart, in_order, logged_in, type_path, words
from tests.support.days import at, daily, day_ago


def attention(client):
    page = client.get("/admin/", headers={"Accept-Language": "en"}).text
    section = re.search(r'aria-label="What needs attention">(.*?)class="ph-grid ph-wide ph-top"', page, re.S)[
        1
    ]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", section)).split())


def test_a_calm_household_gets_one_line(console, phone):
    phone.send(
        f.special("ecg", at(1)), *f.pressure(120, 80, at(1)), *daily(f.WEIGHT, lambda age: 80 + age % 2)
    )
    assert attention(console).startswith("Nothing needs attention")
    assert "too early" not in attention(console)
    assert not re.search("Up|Down", words(console.get("/admin/")))


@pytest.mark.parametrize(("days", "is_early"), [(30, True), (55, True), (56, False)])
def test_home_says_when_it_is_too_early_for_a_trend(console, phone, days, is_early):
    phone.send(*daily(f"{f.Q}RestingHeartRate", lambda age: 90 if age < 14 else 80, range(days)))
    said = attention(console)
    assert (f"For {phone.person} it is too early" in said) == is_early
    assert ("Rate up from 80 bpm to 90 bpm" in said) != is_early


def test_an_extreme_reading_stays_for_30_days_and_its_person_comes_first(console, phone):
    phone.send(f.quantity(1))
    other = Phone(f.PersonFactory(label="Second"))
    other.send(*f.pressure(192, 118, at(29, 19)), *f.pressure(120, 80, at(1)), *f.pressure(220, 130, at(31)))
    other.send(
        f.category("ShortnessOfBreath", 3, at(2)),
        *daily(catalog.WALKING_SPEED, lambda age: 0.75 if age < 30 else 1),
    )
    said = attention(console)
    order = ["Second", "Shortness of Breath, moderate", "Blood Pressure very high: 192/118 mmHg"]
    order.append("Walking Speed down from 3.6 km/h to 2.7 km/h")
    assert sorted(order, key=said.index) == order and "220" not in said
    page = console.get("/admin/").text
    assert f"/days/{day_ago(29)}/" in page and page.rindex("Second") < page.rindex(str(phone.person))
    assert "What has changed Walking Speed down" in words(console.get(f"/admin/people/{other.person.pk}/"))


def test_a_viewer_is_not_calmed_by_a_silent_phone(phone, person):
    phone.send(f.quantity(1))
    Person.objects.update(last_sync=timezone.now() - timedelta(5))
    assert "No new data" in attention(
        logged_in(Grant.objects.create(login=f.LoginFactory(), person=person).login)
    )


def test_a_tile_has_shares_and_no_future_reading(console, phone):
    values = [60, 100, 100, 100, 100, 100, 100, 190, 190, 111]
    phone.send(*(f.quantity(v, at(1, n), type=catalog.GLUCOSE) for n, v in enumerate(values)))
    phone.send(*f.pressure(121, 81, at(1)), *f.pressure(130, 90, at(-300)))
    page = words(console.get("/admin/"))
    assert "10% below, 20% above range" in page and "111 mg/dL" in page and "121/81" in page


@pytest.mark.parametrize(
    "query",
    [
        "period=month&until=2024-07-31",
        "period=year&until=2024-12-31",
        "period=half&until=2024-03-01",
        "from=2024-03-05&until=2024-03-20",
    ],
)
def test_earlier_and_then_later_is_the_same_period(console, person, phone, query):
    phone.send(f.quantity(1, f.ms("2020-01-01")))
    path = type_path(person, f.STEPS)
    pages = [console.get(f"{path}?{query}")]
    for label in ("Earlier", "Later"):
        pages.append(
            console.get(path + html.unescape(re.search(f'"{label}" href="([^"]+)', pages[-1].text)[1]))
        )
    start, earlier, back = (page.context["period"].days for page in pages)
    assert start == back and start.first - timedelta(1) <= earlier.last < start.last


def test_a_chart_takes_another_type_or_the_year_before(console, person, phone):
    phone.send(
        f.quantity(80, type=f.WEIGHT), f.quantity(90, f.ms("2023-06-11"), type=f.WEIGHT), f.quantity(500)
    )
    days = {"from": "2024-06-09", "until": "2024-06-10"}
    steps = SampleType.objects.get(identifier=f.STEPS).pk
    assert chart(console, person, f.WEIGHT, **days, over=steps)["series"][1]["texts"] == ["", "500"]
    assert chart(console, person, f.WEIGHT, **days, over="year")["series"][1]["texts"] == ["", "90 kg"]


def test_a_year_is_not_compared_with_half_of_one(console, person, phone):
    phone.send(
        *daily(f.WEIGHT, lambda age: 80 + (age < 365), range(545)), f.workout(at(400)), f.workout(at(3))
    )
    assert (
        "Only 180 of the 365 days before have data: 80 kg"
        in chart(console, person, f.WEIGHT, period="year")["detail"]
    )
    assert "not compared" in chart(console, person, catalog.WORKOUT, period="year")["detail"]


def test_all_time_shows_the_years_with_only_time_in_bed_and_the_table_a_total(console, person, phone):
    old, night = f.ms("2019-03-05"), f.T0
    phone.send(f.sleep(0, old, old + 7 * f.HOUR), f.sleep(3, night, night + 5 * f.HOUR))
    phone.send(f.sleep(4, night + 5 * f.HOUR, night + 6 * f.HOUR))
    asleep, in_bed = chart(console, person, f.SLEEP, period="all")["series"]
    assert (in_bed["values"][0], asleep["values"][-1]) == (7, 6)
    assert (
        chart(console, person, f.SLEEP, period="week", until="2024-06-10")["total"]["texts"][-1]
        == "6 h 00 min"
    )


def test_the_day_page_has_every_type(console, person, phone):
    phone.send(f.quantity(1, type=catalog.WALKING_SPEED), f.quantity(3, type="Homemade"))
    page = words(console.get(f"/admin/people/{person.pk}/days/2024-06-10/"))
    assert "Walking Speed 3.6 km/h on average" in page and "Homemade 1 recorded" in page


@pytest.mark.parametrize(
    ("grouping", "hour", "in_a_sentence", "on_its_day"),
    [("days", 0, "", "That day"), ("hours", 9, ", 09:00 to 10:00", "09:00 to 10:00")],
)
def test_a_buckets_start_is_not_given_as_the_time(
    console, phone, reader, grouping, hour, in_a_sentence, on_its_day
):
    start, day = at(2) // f.DAY * f.DAY + hour * f.HOUR, day_ago(2)
    low = {"date": x.stamp(start), "Min": 45, "Avg": 100, "Max": 120}
    glucose = {"name": "blood_glucose", "units": "mg/dL", "data": [low]}
    b.export(
        phone, b.metric("number_of_times_fallen", "count", {x.stamp(start): 1}), glucose, grouping=grouping
    )
    assert not re.search(r"\d\d:\d\d", attention(console))
    in_order(attention(console), "Fall", f"{day.day}", "Blood Glucose very low", f"{day.day}")
    page = console.get(f"/admin/people/{phone.person.pk}/days/{day}/", headers={"Accept-Language": "en"})
    in_order(
        words(page), f"{day.year}{in_a_sentence}).", f"{on_its_day} Fall", f"Blood Glucose {on_its_day} 100"
    )
    listed = console.get(type_path(phone.person, catalog.GLUCOSE), headers={"Accept-Language": "en"})
    in_order(words(listed), f"{day.year}{in_a_sentence} 100 mg/dL on average", "▼ very low")
    assert "Fall (some time before 20" in str(mcp.call(reader, "get_vitals_and_events"))
