from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from ingest.models import MedicinePlan
from tests.support.console import words
from tests.support.days import scheduled
from tests.support.pillbox import list_medicine

FORM = {
    "name": "<b>Ramipril",
    "strength": "5 mg",
    "amount": "2",
    "form": "tablet",
    "rhythm": "daily",
    "times": "8, 8:30 pm",
    "first_day": "2025-01-01",
}


def add(console, person, **fields):
    return console.post(
        f"/admin/people/{person.pk}/medicines/add/", FORM | {"uuid": uuid4()} | fields, follow=True
    )


def page_of(person):
    return f"/admin/people/{person.pk}/medicines/{MedicinePlan.objects.first().pk}/"


def test_a_medicine_is_added_once(console, person):
    uuid = uuid4()
    add(console, person, uuid=uuid)
    page = add(console, person, uuid=uuid)
    assert "2 tablets at" in words(page) and "<b>Ramipril" not in page.text.replace("<b>&lt;", "")
    assert "on the list already" in words(add(console, person))
    assert MedicinePlan.objects.get().times == [480, 1230]


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"times": "24:00"}, "is not a time"),
        ({"times": ""}, "at least one time"),
        ({"rhythm": "weekdays"}, "at least one weekday"),
        ({"rhythm": "every"}, "number of days"),
        ({"last_day": "2024-12-31"}, "before the first day"),
        ({"amount": "nan"}, "Enter a number"),
    ],
)
def test_a_bad_form_says_why(console, person, fields, message):
    assert message in words(add(console, person, **fields))
    assert not MedicinePlan.objects.exists()


def test_a_stale_change_is_refused_and_an_end_is_kept(console, person):
    add(console, person)
    change = FORM | {"based_on": MedicinePlan.objects.get().uuid}
    console.post(page_of(person), change | {"uuid": uuid4(), "amount": 1})
    stale = console.post(page_of(person), change | {"uuid": uuid4(), "amount": 3}, follow=True)
    assert "changed this medicine meanwhile" in words(stale)
    assert "Ended on" in words(console.post(page_of(person), {"end": ""}, follow=True))
    versions = MedicinePlan.objects.order_by("pk").values_list("amount", "is_stopped")
    assert list(versions) == [(2, False), (1, False), (1, True)]


def test_it_is_joined_and_separated(console, person, phone):
    phone.send(scheduled("taken", 2))
    add(console, person)
    ((other, _),) = console.get(page_of(person)).context["unlisted"]
    page = console.post(page_of(person), {"join": "", "same_as": other}, follow=True)
    assert [course.name for course, _ in page.context["courses"]] == ["<b>Ramipril"]
    page = console.post(page_of(person), {"separate": ""}, follow=True)
    assert [course.name for course, _ in page.context["courses"]] == ["Made-up pill"]


def test_pages_have_a_medicine_that_was_never_logged(console, person, monkeypatch):
    four_days_ago = timezone.now() - timedelta(4)
    with monkeypatch.context() as earlier:
        earlier.setattr(timezone, "now", lambda: four_days_ago)
        list_medicine(person)
    base = f"/admin/people/{person.pk}/"
    for path in ("/admin/", base, f"{base}medicines/", f"{base}report/"):
        assert "Ramipril" in words(console.get(path, follow=True)), path
    for path in (f"days/{four_days_ago.date() + timedelta(1)}/", "download/", "delete/"):
        assert console.get(base + path).status_code == 200, path
