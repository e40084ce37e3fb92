"""To someone who may not see intimate data, a person looks the same with it as without it."""

import html
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Grant, Pin, TargetRange, Token
from ingest import catalog
from ingest.models import SampleType, Workout
from productapi.queries.ranges import today
from tests.support import factories, intimate
from tests.support.console import logged_in, type_path, words
from tests.support.days import at, daily
from tests.support.routes import text_of

# CSRF tokens, and an age that is told by the real clock.
CHANGING = r"\b[A-Za-z0-9]{64}\b|Last sync [^<]*"


@pytest.fixture
def carer(person):
    grant = Grant.objects.create(
        login=factories.LoginFactory(), person=person, routes=True, records=True, carer=True
    )
    return logged_in(grant.login)


@pytest.fixture
def run(phone):
    run = factories.workout(at(1))
    phone.send(
        run, *daily(type=factories.WEIGHT, value_at=lambda age: 70), factories.category("Headache", 2, at(1))
    )
    return run


def pages(client, person):
    """The text of everything that a carer can open, by path."""
    own, yesterday = f"/admin/people/{person.pk}/", today(person) - timedelta(1)
    dates = f"since={yesterday}&until={yesterday}"
    weight = type_path(person, factories.WEIGHT)
    paths = [
        "/admin/",
        own,
        weight,
        f"{weight}chart/?over=9",
        f"{weight}?over=9",
        f"{own}days/{yesterday}/",
        f"{own}compare/?from={yesterday - timedelta(29)}&type=9",
        f"{own}report/",
        f"{own}report/?chosen&sections={intimate.DRINKS}&sections=symptoms",
        f"{own}report/?fhir",
        f"{own}download/",
        f"{own}download/?what=daily_metrics:&format=csv&{dates}",
        f"{own}download/?what=daily_metrics:&format=spreadsheet&{dates}",
        f"{own}download/?what=state_of_mind:&format=jsonl&{dates}",
        f"{own}download/?what=samples:{catalog.CATEGORY}MenstrualFlow&format=csv&{dates}",
        f"{own}readings/",
        f"{own}alerts/",
        f"/admin/workouts/{Workout.objects.get().pk}/",
    ]
    drinks = str(SampleType.objects.get(identifier=intimate.DRINKS).pk)
    texts = {}
    for path in paths:
        response = client.get(re.sub(r"(?<=over=|type=)9$", drinks, path))
        assert response.status_code == 200, path
        texts[path] = re.sub(CHANGING, "", html.unescape(text_of(response)))
    return texts


def test_no_page_or_download_changes_when_intimate_data_arrives(
    person, phone, carer, run, console, monkeypatch
):
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    phone.send(factories.quantity(1, at(300), type=intimate.DRINKS))
    drinks = SampleType.objects.get(identifier=intimate.DRINKS)
    before = pages(carer, person)

    phone.send(*intimate.entries(), factories.series(run, (at(1), 5), type=intimate.UNKNOWN))
    console.post(f"/admin/people/{person.pk}/readings/?type={intimate.DRINKS}", {"value": 2})
    TargetRange.objects.create(person=person, identifier=intimate.DRINKS, high=2)
    Pin.objects.create(login=Grant.objects.get().login, person=person, type_id=drinks.pk)
    # The admin looks first, so that answers with intimate data are waiting in memory.
    everything = " ".join(pages(console, person).values())
    assert [word for word in intimate.WORDS if word not in everything] == []
    after = pages(carer, person)
    for path, text in before.items():
        assert after[path] == text, path

    Grant.objects.update(intimate=True)
    allowed = " ".join(pages(carer, person).values())
    assert [word for word in intimate.WORDS if word not in allowed] == []


def test_an_intimate_type_has_no_page_and_cannot_be_typed_in(person, phone, carer):
    phone.send(*intimate.entries())
    for identifier in (intimate.DRINKS, intimate.UNKNOWN, catalog.MOODS):
        path = type_path(person, identifier)
        assert carer.get(path).status_code == carer.get(f"{path}chart/").status_code == 404
    carer.post(
        f"/admin/people/{person.pk}/readings/?type={catalog.QUANTITY}BloodAlcoholContent", {"value": 0.05}
    )
    assert not SampleType.objects.filter(identifier__contains="BloodAlcohol")


def test_a_member_sees_their_own_but_not_that_of_someone_they_view(person, phone):
    phone.send(*intimate.entries())
    person.login = factories.LoginFactory()
    person.save()
    other = factories.PersonFactory(login=factories.LoginFactory())
    Grant.objects.create(login=other.login, person=person)
    Grant.objects.create(login=other.login, person=factories.PersonFactory(), intimate=True)
    overview = f"/admin/people/{person.pk}/"
    assert "Menstrual Flow" in words(logged_in(person.login).get(overview))
    assert "Menstrual Flow" not in words(logged_in(other.login).get(overview))


def test_the_notices_of_a_watch_are_not_intimate(person, phone, carer):
    names = ("HypertensionEvent", "AppleWalkingSteadinessEvent")
    phone.send(*(factories.category(name, 1, at(1)) for name in names))
    home = words(carer.get("/admin/"))
    assert "Hypertension notice" in home and "Walking steadiness notice" in home


def test_a_report_says_that_its_maker_cannot_see_everything(person, carer, console):
    report = f"/admin/people/{person.pk}/report/"
    assert "any such entries are left out" in words(carer.get(report))
    assert "Nothing else was recorded" not in words(carer.get(report))
    assert "left out" not in words(console.get(report))


def test_a_read_token_reads_it(person, phone, reader):
    phone.send(*intimate.entries())
    assert Token.objects.get(kind="read").intimate
    assert intimate.UNKNOWN in reader.get("/v1/catalog/types").text


def test_no_page_says_that_nothing_was_recorded_when_something_is_hidden(person, phone, carer):
    phone.send(*intimate.entries())
    own, yesterday = f"/admin/people/{person.pk}/", today(person) - timedelta(1)
    assert "Nothing that is shared with you has arrived yet" in words(carer.get(own))
    assert "Nothing that is shared with you was recorded" in words(carer.get(f"{own}days/{yesterday}/"))
    comparison = words(carer.get(f"{own}compare/?from={yesterday}"))
    assert "Nothing that is shared with you was recorded" in comparison


def test_a_calm_home_says_that_it_knows_only_what_is_shared(person, phone, carer, console):
    phone.send(factories.quantity(70, at(1), type=factories.WEIGHT))
    assert "Nothing needs attention. Steady:" in words(console.get("/admin/"))
    phone.send(factories.category("PelvicPain", 4, at(1)))
    assert "Nothing that is shared with you needs attention" in words(carer.get("/admin/"))


def test_sharing_and_the_report_name_the_hidden_symptoms(person, carer, console):
    sharing = words(console.get(f"/admin/people/{person.pk}/sharing/"))
    report = words(carer.get(f"/admin/people/{person.pk}/report/"))
    for symptom in (
        "abdominal cramps",
        "pelvic or breast pain",
        "hot flashes",
        "bladder leaks",
        "wrist or skin temperature",
    ):
        assert symptom in sharing and symptom in report


def test_a_report_without_records_does_not_say_that_nothing_else_was_recorded(person, carer, console):
    Grant.objects.update(intimate=True, records=False)
    own = f"/admin/people/{person.pk}/"
    report = words(carer.get(f"{own}report/"))
    assert "Nothing else was recorded" not in report
    assert "allergies or notes, because whoever made it cannot see those" in report
    assert "shared with you" in words(carer.get(f"{own}days/{today(person)}/"))
    assert "Nothing else was recorded" in words(console.get(f"{own}report/"))
