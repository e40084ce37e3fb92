"""Slow queries and absurd values."""

import time

import pytest
from django.test import Client

from database.bulk import execute
from database.deadline import TookTooLong
from ingest import models
from productapi.queries import heart, samples, sleep, workouts
from tests.support import factories as f
from tests.support.routes import RANGE

ENDLESS = (
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1e8) SELECT COUNT(*) FROM n"
)
LONG = (
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000) SELECT COUNT(*) FROM n"
)


@pytest.fixture
def impatient(transactional_db, phone, settings):
    phone.send(*f.one_of_everything())
    settings.READ_DEADLINE_SECONDS = 0.5
    client = Client(raise_request_exception=False)
    client.force_login(f.LoginFactory(is_superuser=True))
    return client


@pytest.mark.parametrize(
    ("module", "function", "path"),
    [
        (sleep, "nights", ""),
        (workouts, "detail", "workouts/{workout}/"),
        (heart, "ecg_detail", "ecgs/{ecg}/"),
    ],
)
def test_a_page_with_an_endless_query_gets_504(impatient, monkeypatch, module, function, path):
    keys = {"workout": models.Workout.objects.get().pk, "ecg": models.Ecg.objects.get().pk}
    monkeypatch.setattr(module, function, lambda *args: execute(ENDLESS))
    assert impatient.get(f"/admin/{path.format(**keys)}").status_code == 504


def test_a_download_limits_each_query_and_not_its_own_length(impatient, reader, monkeypatch):
    def download(*queries):
        def slices(*args):
            for sql in queries:
                time.sleep(0.3)
                execute(sql)
            yield []

        monkeypatch.setattr(samples, "slices", slices)
        return reader.download("/v1/export", dataset="samples", format="csv", type=f.STEPS, **RANGE)

    assert download(LONG, LONG, LONG).startswith("type,")
    with pytest.raises(TookTooLong):
        download(ENDLESS)


def chart(console, person, identifier, query):
    pk = models.SampleType.objects.get(identifier=identifier).pk
    return console.get(f"/admin/people/{person.pk}/types/{pk}/chart/?{query}").json()


def test_rings_that_overflow_are_left_out_of_the_chart(console, person, phone):
    absurd = [
        f.rings(f"2024-06-1{n}", moveKcal=kcal, moveGoalKcal=5e-324) for n, kcal in enumerate((500, -500))
    ]
    phone.send(*absurd, f.rings("2024-06-12", moveKcal=250, moveGoalKcal=500))
    (move,) = chart(console, person, "HKActivitySummaryTypeIdentifier", "period=year")["series"]
    assert [value for value in move["values"] if value is not None] == [50]


@pytest.mark.parametrize("wrong", ["0001-01-02", "1970-01-02", "9999-01-01"])
def test_one_wrong_date_does_not_stretch_the_chart_of_all_time(console, person, phone, wrong):
    phone.send(f.quantity(1, f.ms(wrong)), f.quantity(5), f.quantity(7, f.T0 + f.DAY))
    assert chart(console, person, f.STEPS, "period=all")["series"][0]["values"] == [5, 7, None]
    assert "are not drawn" in console.get(f"/admin/people/{person.pk}/?period=all").text
