"""Recently deleted: what is kept, what a restore brings back, and when a deletion is news."""

import re
from datetime import timedelta
from itertools import product

import pytest
from django.core.management import call_command
from django.utils import timezone

from ingest import catalog
from ingest.importing import undo
from ingest.models import Deletion, Sample
from ingest.store import erase
from ingest.store.deletions import marking, purging, undeleting
from ingest.takeout.archive import takeout
from pulshealth.server import job_worker
from tests.support import exports as x
from tests.support import factories as f
from tests.support.alerts import watch
from tests.support.clients import Phone
from tests.support.console import words
from tests.support.routes import answers
from tests.support.state import assert_equals_rebuild, days, row_counts, shown
from tests.support.takeouts import import_takeout

pytestmark = pytest.mark.usefixtures("no_daily_backup")

ENERGY, RUN = catalog.ACTIVE_ENERGY, f.T0 + 8 * f.HOUR
WARNING = "can be restored until"


def undelete(person, since="2020-01-01", *flags):
    call_command("undelete", "--user", str(person.uuid), "--since", since, *flags)


def wipe(phone, lines):
    return phone.send(*(f.deletion(line) for line in lines if "uuid" in line))


def seen_by(phone, type=f.STEPS):
    asked = {"type": type, "from": f.T0 - f.DAY, "to": f.T0 + f.DAY}
    uuids = phone.get("/v1/uuids", **asked).json()["uuids"]
    assert sum(month["rows"] for month in phone.get("/v1/digest", **asked).json()) == len(uuids)
    assert sum(row["rows"] for row in phone.get("/v1/stats").json() if row["type"] == type) == len(uuids)
    return set(map(str.upper, uuids))


def pieces(count=30, seconds=60):
    return [f.quantity(10, RUN + n * seconds * 1000, seconds * 1000, ENERGY, **f.WATCH) for n in range(count)]


def condensed(kcal=300, minutes=30):
    return f.quantity(kcal, RUN, minutes * f.MINUTE, ENERGY, **f.WATCH)


def test_after_a_restore_every_answer_is_what_it_was(phone, reader, person, capsys, monkeypatch):
    monkeypatch.setattr(marking, "SLICE", 2)
    everything = [line for line in f.one_of_everything() if "deleted" not in line]
    # One inside another of its source, two that are alike, and one in a unit of its own.
    more = [f.quantity(5, RUN + 1000, 5000), f.quantity(70, RUN, f.HOUR), *(f.quantity(3) for _ in range(2))]
    phone.send(*(lines := [*more, f.quantity(2, type="Other", unit="mi"), *everything]))
    before, rows = answers(reader, lines), row_counts()
    assert wipe(phone, lines) == {"deleted": 14}
    assert shown().count() == 0 and reader.json("/v1/workouts")["workouts"] == []
    undelete(person)
    assert "Restored 14 samples." in capsys.readouterr().out
    assert answers(reader, lines) == before
    assert row_counts() == rows | {"Batch": 2, "Deletion": 11}
    assert_equals_rebuild(person)


def test_the_phone_does_not_see_a_restored_sample_until_it_sends_it_again(phone, person):
    phone.send(*(lines := [f.quantity(1), f.quantity(2, f.T0 + f.HOUR), f.quantity(4, f.T0 + 2 * f.HOUR)]))
    wipe(phone, lines)
    phone.send(lines[0])
    undelete(person)
    assert (seen_by(phone), days(person)) == ({lines[0]["uuid"]}, {"2024-06-10": 7})
    assert phone.get("/v1/stats").json()[0]["earliest"] == lines[0]["start"]
    assert phone.send(lines[1]) == {"duplicates": 1}
    assert (seen_by(phone), days(person)) == ({lines[0]["uuid"], lines[1]["uuid"]}, {"2024-06-10": 7})

    moved = Phone(f.PersonFactory())
    import_takeout(moved.person, b"".join(takeout(person)))
    assert (seen_by(moved), days(moved.person)) == (seen_by(phone), days(person))
    wipe(phone, lines[2:])
    assert len(seen_by(phone)) == 2


@pytest.mark.parametrize(
    ("order", "successor"),
    [
        *product(["both restore", "old new restore", "old restore new"], ["condensed", "rewritten"]),
        ("new old restore", "condensed"),
    ],
)
def test_replaced_samples_do_not_count_twice(phone, person, order, successor):
    phone.send(*(old := pieces()))
    new = [condensed()] if successor == "condensed" else pieces()
    steps = {
        "both": lambda: phone.send(*new, *map(f.deletion, old)),
        "new": lambda: phone.send(*new),
        "old": lambda: wipe(phone, old),
        "restore": lambda: undelete(person),
    }
    for step in order.split():
        steps[step]()
    assert days(person, ENERGY) == {"2024-06-10": 300}
    # What was restored before a long sample came is listed beside it, in case that one is forged.
    assert shown().count() == (31 if (order, successor) == ("old restore new", "condensed") else len(new))
    assert_equals_rebuild(person)


@pytest.mark.parametrize("successor", ["condensed", "rewritten"])
def test_replaced_samples_stay_away_when_their_successor_is_deleted_and_restored(phone, person, successor):
    phone.send(*(old := pieces()))
    wipe(phone, old)
    phone.send(*(new := [condensed()] if successor == "condensed" else pieces()))
    wipe(phone, new)
    undelete(person)
    assert days(person, ENERGY) == {"2024-06-10": 300} and shown().count() == len(new)


@pytest.mark.parametrize("order", ["new old restore", "old new restore", "old restore new"])
@pytest.mark.parametrize(
    "new",
    [
        [condensed(0)],
        [condensed(299)],
        [condensed(300, minutes=24 * 60 + 1)],
        [line | f.PHONE for line in [condensed()]],
        [line | f.PHONE for line in pieces()],
    ],
    ids=["empty", "too little", "too long", "another source", "another source's twins"],
)
def test_what_replaces_nothing(phone, person, order, new):
    phone.send(*(old := pieces()))
    steps = {
        "new": lambda: phone.send(*new),
        "old": lambda: wipe(phone, old),
        "restore": lambda: undelete(person),
    }
    for step in order.split():
        steps[step]()
    assert Sample.objects.filter(restored=True).count() == 30


@pytest.mark.parametrize("restored_first", [False, True])
def test_replaced_samples_are_kept_in_case_the_replacement_is_forged(phone, person, restored_first):
    phone.send(*(old := [*pieces(), f.quantity(7, RUN + f.HOUR, 1000, ENERGY, **f.WATCH)]))
    wipe(phone, old)
    if restored_first:
        undelete(person)
    phone.send(forged := condensed(9000))
    undelete(person)
    assert [(one.samples, one.missing) for one in Deletion.objects.all()] == [
        (0 if restored_first else 30, 0)
    ]
    undelete(person, "2020-01-01", "--replaced-too")
    assert {str(one).upper() for one in shown()} == {line["uuid"] for line in [*old, forged]}
    assert not marking.recent(person.pk).exists()


def test_ordinary_syncs_leave_restored_samples_alone(phone, person):
    phone.send(*(old := [*pieces(1), f.dose("taken"), f.workout()]))
    phone.send(long := condensed())
    wipe(phone, [*old, long])
    undelete(person)
    phone.send(long, f.dose("taken", medication="Another made-up pill"), f.workout() | f.PHONE)
    phone.send(f.quantity(1, RUN + 5 * f.MINUTE, 1000, ENERGY, **f.WATCH))
    assert Sample.objects.filter(restored=True).count() == 3


def test_a_restored_workout_that_is_rewritten_lends_its_route(phone, person, reader):
    phone.send(run := f.workout(), f.route(run, RUN))
    wipe(phone, [run])
    undelete(person)
    phone.send(new := f.workout())
    (listed,) = reader.json("/v1/workouts")["workouts"]
    assert (listed["uuid"].upper(), listed["hasRoute"]) == (new["uuid"], True)


def test_a_workout_sent_again_without_its_route_and_series_gets_them_back(phone, reader, person):
    phone.send(run := f.workout(), f.route(run, RUN), f.series(run, (RUN, 120)))
    paths = [f"/v1/workouts/{run['uuid']}/{part}" for part in ("route", "series")]
    before = list(map(reader.json, paths))
    wipe(phone, [run])
    phone.send(run)
    assert list(map(reader.json, paths)) != before
    undelete(person)
    assert list(map(reader.json, paths)) == before


def test_the_warning_ends_when_the_samples_are_sent_again(phone, console):
    phone.send(*(lines := [f.quantity(1, f.T0 + n * f.HOUR) for n in range(600)]))
    wipe(phone, lines)
    assert WARNING in words(console.get("/admin/"))
    phone.send(*lines)
    assert WARNING not in words(console.get("/admin/"))
    assert not Deletion.objects.filter(missing__gt=0).exists()


def test_delete_now_spares_what_the_page_did_not_show(phone, person, console):
    phone.send(*(lines := [f.quantity(1), f.quantity(2)]))
    wipe(phone, lines[:1])
    page = console.get(path := f"/admin/people/{person.pk}/deleted/")
    wipe(phone, lines[1:])
    console.post(path, {"purge": re.findall(r'name="purge" value="(\d+)"', page.text)})
    undelete(person)
    assert days(person) == {"2024-06-10": 2}


def test_a_button_on_an_old_page_says_that_nothing_was_changed(phone, person, console):
    phone.send(line := f.quantity(1))
    wipe(phone, [line])
    path = f"/admin/people/{person.pk}/deleted/"
    (key,) = re.findall(r'name="purge" value="(\d+)"', console.get(path).text)
    assert "Nothing was changed" not in words(console.post(path, {"purge": key}, follow=True))
    for form in ({"restore": key}, {"restore": "all"}, {"purge": key}):
        assert "Nothing was changed" in words(console.post(path, form, follow=True))


def test_what_is_being_restored_does_not_expire(phone, person, later):
    phone.send(line := f.quantity(1), f.deletion(line))
    undeleting.begin(person, Deletion.objects.all())
    later(days=31)
    purging.purge_expired()
    job_worker.work_once()
    assert days(person) == {"2024-06-10": 1}


def test_a_workout_of_over_a_day_explains_no_deletion(phone, console):
    phone.send(*(old := pieces(600, 3)), f.workout() | {"end": RUN + f.DAY + 1})
    wipe(phone, old)
    assert WARNING in words(console.get("/admin/"))


def test_a_short_sample_inside_an_older_long_one_comes_back(phone, person):
    phone.send(condensed())
    phone.send(*(short := pieces(1)))
    wipe(phone, short)
    undelete(person)
    assert days(person, ENERGY) == {"2024-06-10": 310}


def test_of_a_uuid_deleted_twice_the_later_version_comes_back(phone, person):
    for value in (1, 2):
        phone.send(line := f.quantity(value, uuid="00000000-0000-4000-8000-000000000001"), f.deletion(line))
    undelete(person)
    assert days(person) == {"2024-06-10": 2}


def test_only_this_persons_deletions_since_that_time_come_back(phone, person, later):
    other = Phone(f.PersonFactory())
    phone.send(line := f.quantity(1), f.deletion(line))
    later(days=2)
    for one in (phone, other):
        one.send(line := f.quantity(2), f.deletion(line))
    undelete(person, (timezone.now() - timedelta(days=1)).isoformat())
    assert (days(person), days(other.person)) == ({"2024-06-10": 2}, {})


@pytest.mark.parametrize("undone", [False, True])
def test_an_imported_sample_goes_back_to_its_import(phone, person, load, undone):
    run = load(x.record(9))
    phone.send(f.deletion({"uuid": str(Sample.objects.get()), "type": f.STEPS}))
    if undone:
        undo.begin(run)
        undo.undo(run)
    undelete(person)
    assert [sample.imported_by for sample in Sample.objects.all()] == ([] if undone else [run])


def test_they_expire_and_with_no_days_none_are_kept(phone, person, settings, later):
    phone.send(line := f.quantity(1), f.deletion(line))
    later(days=29, hours=23)
    job_worker.work_once()
    assert Deletion.objects.count() == 1
    later(hours=2)
    undelete(person)
    job_worker.work_once()
    settings.PULS_DELETED_KEEP_DAYS = 0
    phone.send(line := f.quantity(1), f.deletion(line))
    assert row_counts().keys().isdisjoint({"Deletion", "Sample"}) and row_counts()["Tombstone"] == 2


def test_deleting_the_person_removes_theirs(phone, person):
    phone.send(line := f.quantity(1), f.deletion(line))
    erase.begin(person)
    erase.erase(person.pk)
    assert row_counts() == {}


def test_the_page_groups_restores_and_deletes_for_good(phone, person, console):
    phone.send(*(lines := [f.quantity(1), f.quantity(2), f.quantity(70, type=f.WEIGHT), f.quantity(4)]))
    for line in lines[:3]:
        wipe(phone, [line])
    wipe(Phone(person), lines[3:])
    page = console.get(path := f"/admin/people/{person.pk}/deleted/")
    assert re.findall(r"<h3>(.*?), of", page.text) == [
        "Steps: 1 sample",
        "Body Weight: 1 sample",
        "Steps: 2 samples",
    ]
    _, weight, steps = re.findall(r'name="purge" value="(\d+)"', page.text)
    console.post(f"/admin/people/{f.PersonFactory().pk}/deleted/", {"purge": steps})
    for form in ({"restore": steps}, {"purge": steps}, {"purge": weight}):
        console.post(path, form)
    job_worker.work_once()
    assert days(person) == {"2024-06-10": 3}
    console.post(path, {"restore": "all"})
    job_worker.work_once()
    assert (days(person), days(person, f.WEIGHT)) == ({"2024-06-10": 7}, {})
    assert "Nothing is waiting here" in words(console.get(path))


@pytest.mark.parametrize(
    ("stored", "deleted", "warns"),
    [(2100, 500, True), (2100, 499, False), (80, 20, True), (81, 20, False), (19, 19, False)],
)
def test_a_large_deletion_alerts(phone, person, console, channel, hook, later, stored, deleted, warns):
    phone.send(*(lines := [f.quantity(1, f.T0 + n * f.HOUR) for n in range(stored)]))
    for first in range(0, deleted, 100):
        wipe(phone, lines[first : min(first + 100, deleted)])
    home = console.get("/admin/")
    assert (WARNING in words(home)) == (f"/admin/people/{person.pk}/deleted/" in home.text) == warns
    later(seconds=31)
    watch()
    assert [f"deleted {deleted} samples" in message["message"] for message in hook.received] == [True] * warns
    undelete(person)
    assert WARNING not in words(console.get("/admin/"))


@pytest.mark.parametrize("replacement", ["same batch", "next batch", "not yet"])
def test_condensing_a_workout_is_no_news(phone, console, channel, hook, later, replacement):
    phone.send(*(old := pieces(600, 3)), *([f.workout()] if replacement == "not yet" else []))
    phone.send(*([condensed(6000)] if replacement == "same batch" else []), *map(f.deletion, old))
    watch()
    if replacement == "next batch":
        phone.send(condensed(6000))
    later(minutes=5)
    watch()
    assert hook.received == [] and WARNING not in words(console.get("/admin/"))
