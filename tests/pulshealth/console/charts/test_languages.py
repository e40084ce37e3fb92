"""Charts and a person's page in the login's language."""

import re

import pytest

from accounts.models import HistoryEntry
from ingest import catalog
from productapi.queries import efforts, glucose
from pulshealth.console.health import glucose as glucose_page
from pulshealth.console.health import person as person_page
from pulshealth.console.health import workouts
from tests.support import factories
from tests.support.console import chart, type_path
from tests.support.factories import HOUR, T0


@pytest.fixture
def german(console):
    console.defaults["HTTP_ACCEPT_LANGUAGE"] = "de"
    return console


def test_a_charts_texts_are_german_and_its_values_stay_numbers(german, person, phone):
    phone.send(
        factories.quantity(72, T0, type=catalog.WEIGHT),
        factories.quantity(73, T0 + HOUR, type=catalog.WEIGHT),
    )
    drawn = chart(german, person, catalog.WEIGHT, period="week", until="2024-06-10")
    (line,) = drawn["series"]
    assert (drawn["headline"], drawn["heading"]) == ("72,5 kg im Durchschnitt", "Tag")
    assert (line["values"][-1], line["texts"][-1]) == (72.5, "72,5 kg (72 kg bis 73 kg)")


def test_types_are_sorted_by_their_german_names_and_keep_the_english_for_the_search(german, person, phone):
    phone.send(*(factories.category(name, 2, T0) for name in ("Nausea", "Constipation", "Headache")))
    page = german.get(f"/admin/people/{person.pk}/").text
    assert re.findall(r'href="types/\d+/">([^<]*)<span hidden> ([^<]*)', page) == [
        ("Kopfschmerzen", "headache"),
        ("Übelkeit", "nausea ubelkeit"),
        ("Verstopfung", "constipation"),
    ]


def test_the_history_names_a_type_in_english(german, person, phone):
    phone.send(*factories.a_worrying_day())
    assert german.post(type_path(person, catalog.SYSTOLIC), {"target": ""}).status_code == 302
    assert HistoryEntry.objects.latest("id").what == "Set the target range of Blood Pressure."


def test_every_group_best_distance_and_part_of_the_day_has_a_name():
    groups = dict.fromkeys(entry.group for entry in catalog.entries().values())
    assert list(person_page.GROUP_NAMES) == list(groups)
    assert list(workouts.FASTEST) == list(efforts.BEST_DISTANCES)
    assert list(glucose_page.PART_NAMES) == list(glucose.PARTS_OF_THE_DAY)
