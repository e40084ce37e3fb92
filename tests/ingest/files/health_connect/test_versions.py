"""A record that was edited or moved shows once, in its latest version, whichever route brought that."""

from datetime import datetime
from uuid import UUID

import pytest
from django.utils import timezone

from database import bulk
from ingest import catalog, feeds
from ingest.importing import undo
from ingest.models import Deletion, Import, Sample
from ingest.store.deletions import purging, undeleting
from tests.support import factories
from tests.support.bodies import connect, iso
from tests.support.exports import import_path, outcome
from tests.support.health_connect import APPS, database, ms, write
from tests.support.state import assert_equals_rebuild, days, shown
from tests.support.takeouts import import_takeout, takeout_of

pytestmark = pytest.mark.usefixtures("no_daily_backup")
ID, OTHER_ID = UUID(int=1), UUID(int=2)
WEIGHT, RIDDEN = factories.WEIGHT, catalog.SPORT_DISTANCES["cycling"]
# When an export's last record was written. Deliveries are dated between the two.
BEFORE, AFTER = 20, 28


@pytest.fixture(autouse=True)
def rebuilding_changes_nothing(person):
    yield
    assert_equals_rebuild(person)


@pytest.fixture
def load(person, tmp_path):
    def load(changed, **tables):
        about = {"app_info_id": 1, "last_modified_time": ms("12:00", changed), "uuid": ID.bytes}
        named = {f"{name}_record_table": [about | row for row in rows] for name, rows in tables.items()}
        return import_path(person, write(tmp_path / "hc.zip", database(named)))

    return load


@pytest.fixture
def send(phone, monkeypatch):
    def send(**arrays):
        about = {"metadata": {"data_origin": APPS[1], "id": str(ID)}}
        with monkeypatch.context() as patch:
            patch.setattr(timezone, "now", lambda: datetime.fromisoformat(iso("12:00", 25)))
            return connect(phone, **{name: [about | item] for name, item in arrays.items()})

    return send


def exported(day=10, grams=80_000.0):
    return [{"time": ms("07:00", day), "weight": grams}]


def sent(day=10, kilograms=80):
    return {"time": iso("07:00", day), "kilograms": kilograms}


def weights():
    rows = shown().filter(type__identifier=WEIGHT)
    return sorted(((row.start_us // 1000 - ms("07:00", 1)) // factories.DAY + 1, row.value) for row in rows)


def take_back(run):
    undo.begin(run)
    undo.undo(run)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("changed", [BEFORE, AFTER])
@pytest.mark.parametrize(("day", "kilograms"), [(10, 79), (3, 80), (19, 79)])
def test_the_later_of_export_and_webhook_shows(load, send, order, changed, day, kilograms):
    steps = [lambda: load(changed, weight=exported()), lambda: send(weight=sent(day, kilograms))]
    for step in steps[::order]:
        step()
    assert weights() == [(day, kilograms) if changed == BEFORE else (10, 80)]


def test_an_unchanged_record_stays_the_webhooks(load, send):
    send(weight=sent())
    assert list(outcome(load(AFTER, weight=exported())).values()) == [(0, 1, 0)]
    assert shown().get().feed == feeds.HEALTH_CONNECT.number


def test_another_record_is_no_version(load, send):
    load(BEFORE, weight=[exported()[0] | {"uuid": OTHER_ID.bytes}, exported(11)[0] | {"uuid": "short"}])
    send(weight=sent(3))
    assert weights() == [(3, 80), (10, 80), (11, 80)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_record_that_was_moved_between_two_exports_shows_once_and_undo_moves_it_back(load, order):
    runs = {
        changed: load(changed, weight=exported(day)) for changed, day in [(BEFORE, 10), (AFTER, 3)][::order]
    }
    assert weights() == [(3, 80)]
    take_back(runs[AFTER])
    assert weights() == [(10, 80)]


def test_removing_what_the_webhook_sent_shows_the_exports_version(load, send):
    load(BEFORE, weight=exported())
    send(weight=sent(3))
    take_back(Import.objects.get(sender=feeds.HEALTH_CONNECT.number))
    assert weights() == [(10, 80)]


@pytest.mark.parametrize(("moved_to", "count"), [("2024-07-11", 1), ("2024-07-12", 2)])
def test_a_record_is_followed_for_31_days(load, send, moved_to, count):
    load(BEFORE, weight=exported())
    send(weight=sent() | {"time": f"{moved_to}T07:00:00Z"})
    assert shown().count() == count


def test_deleting_a_moved_record_does_not_bring_back_its_old_version(load, send, person):
    load(BEFORE, weight=exported())
    send(weight=sent(3))
    send(deleted={"type": "weight", "id": str(ID)})
    assert weights() == []
    undeleting.restore(person.pk, Deletion.objects.all())
    assert weights() == [(3, 80)]
    send(deleted={"type": "weight", "id": str(ID), "again": True})
    purging.delete_now(person.pk, Deletion.objects.all())
    assert not Sample.objects.exists()


def test_a_large_deletion_leaves_the_exports_version(load, send, monkeypatch):
    monkeypatch.setattr("ingest.store.deletions.marking.LARGE_FOR_A_TYPE", 1)
    load(BEFORE, weight=exported())
    send(weight=sent(3))
    send(deleted={"type": "weight", "id": str(ID)})
    assert weights() == [(10, 80)]


def test_a_blood_pressure_with_one_edited_half_shows_once(load, send):
    load(BEFORE, blood_pressure=[{"time": ms("07:00"), "systolic": 210.0, "diastolic": 80.0}])
    send(blood_pressure={"time": iso("07:00"), "systolic": 120, "diastolic": 80})
    assert sorted(shown().values_list("value", flat=True)) == [80, 120]


def test_a_moved_night_shows_once(load, send, person):
    load(BEFORE, sleep_session=[{"start_time": ms("00:00"), "end_time": ms("06:00")}])
    for day in (7, 3):
        send(sleep={"session_end_time": iso("05:00", day), "duration_seconds": 5 * 3600})
        assert days(person, catalog.SLEEP) == {f"2024-06-0{day}": 300}


def test_a_ride_that_was_moved_with_its_distance_shows_once(load, send, person):
    hour = {"start_time": ms("18:00"), "end_time": ms("19:00")}
    ride = hour | {"exercise_type": 4, "uuid": OTHER_ID.bytes}
    load(BEFORE, exercise_session=[ride], distance=[hour | {"distance": 2e4}])
    moved = {"start_time": iso("18:00", 3), "end_time": iso("19:00", 3)}
    about = {"metadata": {"data_origin": APPS[1], "id": str(OTHER_ID)}}
    send(exercise=moved | about | {"type": "8"}, distance=moved | {"meters": 20_000})
    assert (days(person, RIDDEN), days(person, catalog.WALKING_DISTANCE)) == ({"2024-06-03": 20_000}, {})
    assert shown().count() == 2


def test_an_export_that_only_repeats_an_older_one_can_move_a_record_back(load, send):
    load(BEFORE, weight=exported())
    send(weight=sent(3))
    newer = load(AFTER, weight=exported())
    assert weights() == [(10, 80)]
    take_back(newer)
    assert weights() == [(3, 80)]


def night(day, hours=5):
    return {"session_end_time": iso("06:00", day), "duration_seconds": hours * 3600}


def with_id(record_id):
    return {"metadata": {"data_origin": APPS[1], "id": str(record_id)}}


def test_a_night_that_was_moved_away_no_longer_hides_the_one_that_it_lay_on(send, person):
    send(sleep=night(10, hours=6) | with_id(OTHER_ID))
    send(sleep=night(10))
    send(sleep=night(9))
    assert days(person, catalog.SLEEP) == {"2024-06-09": 300, "2024-06-10": 360}


def test_no_version_of_an_edited_record_outlasts_its_deletion(load, send, person):
    load(BEFORE, weight=exported(grams=8_000.0))
    load(BEFORE + 1, weight=exported())
    send(weight=sent())
    send(deleted={"type": "weight", "id": str(ID)})
    purging.delete_now(person.pk, Deletion.objects.all())
    assert weights() == []


def test_a_record_that_a_newer_export_replaced_stays_hidden_when_its_successor_is_edited(load, send):
    load(BEFORE, weight=[exported(grams=8_000.0)[0] | {"uuid": OTHER_ID.bytes}])
    load(BEFORE + 1, weight=exported())
    send(weight=sent(kilograms=79))
    assert weights() == [(10, 79)]


@pytest.mark.parametrize("day", [10, 3])
def test_a_restored_night_shows_only_its_latest_version(send, person, day):
    send(sleep=night(10, hours=6))
    send(sleep=night(day))
    send(deleted={"type": "sleep", "id": str(ID)})
    assert days(person, catalog.SLEEP) == {}
    undeleting.restore(person.pk, Deletion.objects.all())
    assert days(person, catalog.SLEEP) == {f"2024-06-{day:02}": 300}


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_equal_records_only_the_moved_one_moves(load, order):
    other = exported()[0] | {"uuid": OTHER_ID.bytes}
    for changed, day in [(BEFORE, 10), (AFTER, 3)][::order]:
        load(changed, weight=[*exported(day), other])
    assert weights() == [(3, 80), (10, 80)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_record_that_was_written_again_under_a_new_id_is_followed_by_that_id(load, send, order):
    for changed, record_id in [(BEFORE, OTHER_ID), (BEFORE + 1, ID)][::order]:
        load(changed, weight=[exported()[0] | {"uuid": record_id.bytes}])
    assert weights() == [(10, 80)]
    send(weight=sent(3))
    assert weights() == [(3, 80)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_record_does_not_hide_another_that_has_taken_its_old_place(load, send, order):
    for changed, record_id in [(BEFORE, ID), (BEFORE + 1, OTHER_ID)][::order]:
        load(changed, weight=[exported()[0] | {"uuid": record_id.bytes}])
    send(weight=sent(3))
    assert weights() == [(3, 80), (10, 80)]


@pytest.mark.parametrize(("changed", "day"), [(BEFORE, "2024-06-03"), (AFTER, "2024-06-10")])
def test_a_takeout_keeps_which_version_is_the_latest(load, send, person, changed, day):
    load(BEFORE - 1, weight=exported(12))
    load(changed, weight=exported())
    send(weight=sent(3))
    other = factories.PersonFactory()
    import_takeout(other, takeout_of(person))
    assert days(other, WEIGHT) == {day: 80}


def test_a_small_delivery_loads_no_other_records_of_the_weeks_around_it(load, send, monkeypatch):
    others = [exported(day)[0] | {"uuid": UUID(int=100 + day).bytes} for day in range(11, 20)]
    load(BEFORE, weight=exported() + others)
    loaded_ids = set()

    def execute(sql, params):
        rows = bulk.execute(sql, params)
        if sql.startswith("SELECT id"):
            loaded_ids.update(row[0] for row in rows)
        return rows

    with monkeypatch.context() as patch:
        patch.setattr("ingest.store.versions.execute", execute)
        send(weight=sent(3))
    assert len(loaded_ids) == 2
    assert [day for day, _ in weights()] == [3, *range(11, 20)]
