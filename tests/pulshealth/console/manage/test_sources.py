"""The Sources page: its order and its dates."""

import re

import pytest

from accounts.models import Person
from pulshealth.server.job_worker import work_once
from tests.support import factories
from tests.support.console import words
from tests.support.factories import HOUR, T0, ms
from tests.support.state import days

pytestmark = pytest.mark.usefixtures("no_daily_backup")


@pytest.fixture
def choose(console, person):
    """Presses a button, and returns the sources as the page then lists them."""

    def choose(action, source):
        page = console.post(
            f"/admin/people/{person.pk}/sources/", {"action": action, "source": source}, follow=True
        )
        work_once()
        return "".join(re.findall(r'name="source" value="(.*?)"', page.text))

    return choose


def walk(phone, **steps_by_source):
    for name, steps in steps_by_source.items():
        phone.send(factories.quantity(steps, T0, HOUR, sourceName=name))


@pytest.mark.parametrize(
    ("left_out", "moved", "order", "steps"),
    [("A", "C", "ACBD", 1), ("A", "D", "ABDC", 1), ("B", "C", "CBAD", 3), ("C", "B", "BACD", 2)],
)
def test_a_source_that_counts_again_has_its_place_again(choose, phone, person, left_out, moved, order, steps):
    walk(phone, A=1, B=2, C=3, D=4)
    choose("leave out", left_out)
    choose("up", moved)
    assert choose("count", left_out) == order
    assert days(person) == {"2024-06-10": steps}


def test_a_source_that_is_not_listed_now_keeps_its_place(choose, phone, person):
    Person.objects.update(source_order=["A", "B"])
    walk(phone, B=2, C=3)
    choose("up", "C")
    walk(phone, A=1)
    assert days(person) == {"2024-06-10": 1}


def test_a_watch_that_only_its_device_shows_to_be_one_stays_first(choose, phone, person):
    walk(phone, A=1, B=2)
    phone.send(factories.quantity(9, T0, HOUR, sourceName="Z", device="Apple Watch"))
    assert days(person) == {"2024-06-10": 9}
    assert choose("up", "B") == "ZBA"
    assert days(person) == {"2024-06-10": 9}


@pytest.mark.parametrize(
    ("zone", "dates"),
    [("Asia/Tokyo", "11 Jun 2024 to 20 Jun 2024"), ("America/Los_Angeles", "10 Jun 2024 to 19 Jun 2024")],
)
def test_dates_are_in_the_persons_zone(console, phone, person, zone, dates):
    for time in ("2024-06-10 20:00", "2024-06-15 12:00", "2024-06-20 02:00"):
        phone.send(factories.quantity(1, ms(time), sourceName="Ring"))
    phone.send(factories.quantity(1, ms("2024-06-10 01:00"), sourceName="Other"))
    Person.objects.update(time_zone=zone)
    assert f"Ring 3 samples, of {dates}." in words(console.get(f"/admin/people/{person.pk}/sources/"))
