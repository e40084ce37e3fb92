from datetime import UTC, date, datetime

import pytest
from django.utils import timezone

from ingest.care import doses
from ingest.care.doses import Result
from ingest.care.entries import key_of
from ingest.care.medicines import join_medicines
from ingest.importing import undo
from ingest.instants import from_datetime, to_datetime
from ingest.models import DoseAuthor, MedicinePlan
from productapi.queries import pillbox
from productapi.queries.adherence import adherence_within
from productapi.queries.ranges import Days, last_days
from pulshealth.alerts import doses as dose_alerts
from pulshealth.models import Alert, Rule
from tests.support import bodies, factories
from tests.support.pillbox import change_medicine, list_medicine
from tests.support.takeouts import import_takeout, takeout_of


@pytest.fixture
def clock(monkeypatch, person):
    """Sets the time, in UTC. The person's clock is an hour ahead in winter."""
    person.time_zone = "Europe/Berlin"
    person.save()

    def set_to(text):
        moment = datetime.fromisoformat(f"2026-{text}").replace(tzinfo=UTC)
        monkeypatch.setattr(timezone, "now", lambda: moment)
        return from_datetime(moment)

    set_to("03-02 05:00")
    return set_to


def due_on(person, day="03-02"):
    day = date.fromisoformat(f"2026-{day}")
    return pillbox.due(person, Days(day, day).span(person.zone))


def shown(person, day="03-02", zone="Europe/Berlin"):
    return [f"{to_datetime(dose.due_us, zone):%H:%M} {dose.status}" for dose in due_on(person, day)]


def tap(person, dose, status="taken", by="ann"):
    return doses.log_scheduled(person.pk, [(dose.key, dose.due_us)], status, by, None)[0]


def test_a_second_carer_is_told_who_logged_it(person, clock):
    list_medicine(person)
    morning = due_on(person)[0]
    first_at = clock("03-02 07:05")
    assert tap(person, morning).result is Result.SAVED
    clock("03-02 07:06")
    second = tap(person, morning, "skipped", by="bob")
    assert second.result is Result.ALREADY_LOGGED
    assert second.logged[:3] == ("taken", first_at, "ann")
    assert shown(person) == ["08:00 taken", "20:00 notLogged"]


def test_a_stale_undo_leaves_what_was_logged_since(person, clock):
    list_medicine(person)
    morning = due_on(person)[0]
    entry = tap(person, morning).logged.entry
    assert doses.undo(person.pk, entry).result is Result.UNDONE
    assert shown(person)[0] == "08:00 notLogged"
    tap(person, morning, "skipped")
    assert doses.undo(person.pk, entry).result is Result.NOTHING_TO_UNDO
    assert doses.undo(person.pk, "no entry").result is Result.NOTHING_TO_UNDO
    assert shown(person)[0] == "08:00 skipped"


def test_an_as_needed_tap_counts_once_and_a_stale_page_logs_nothing(person, clock):
    key = list_medicine(person, "Paracetamol", hours=())
    assert doses.log_as_needed(person.pk, key, "a", "", "ann", None).result is Result.SAVED
    assert doses.log_as_needed(person.pk, key, "a", "", "ann", None).result is Result.ALREADY_LOGGED
    stale = doses.log_as_needed(person.pk, key, "b", "", "bob", None)
    assert (stale.result, stale.logged.by) == (Result.TAKEN_MEANWHILE, "ann")
    clock("03-02 12:00")
    last_entry = pillbox.as_needed(person)[0].last_entry
    assert doses.log_as_needed(person.pk, key, "c", last_entry, "bob", None).result is Result.SAVED
    assert pillbox.as_needed(person)[0].times_in_24_hours == 2
    clock("03-03 06:00")
    (medicine,) = pillbox.as_needed(person)
    assert (medicine.times_in_24_hours, medicine.last.by) == (1, "bob")


def test_a_medicine_added_at_noon_was_not_due_that_morning(person, clock):
    clock("03-02 11:00")
    list_medicine(person)
    assert shown(person) == ["20:00 notLogged"]


@pytest.mark.parametrize(
    "before, after, today",
    [
        ((8,), (13,), ["08:00"]),
        ((8, 20), (14, 20), ["08:00", "20:00"]),
        ((8, 20), (8, 14, 20), ["08:00", "14:00", "20:00"]),
        ((8, 20), (21,), ["08:00", "21:00"]),
        ((8, 20), (), ["08:00"]),
    ],
)
def test_a_change_at_noon_does_not_make_the_mornings_dose_due_again(person, clock, before, after, today):
    key = list_medicine(person, hours=before)
    clock("03-02 11:00")
    change_medicine(person, key, hours=after, amount=2)
    assert [line[:5] for line in shown(person)] == today
    assert due_on(person)[0].amount == 1
    assert len(due_on(person, "03-03")) == len(after)


def test_a_dose_that_was_logged_early_follows_its_new_time(person, clock):
    key = list_medicine(person)
    clock("03-02 18:30")
    evening = due_on(person)[1]
    tap(person, evening)
    change_medicine(person, key, hours=(8, 21))
    assert shown(person) == ["08:00 notLogged", "21:00 taken"]
    assert tap(person, evening).result is Result.NOT_DUE


def test_times_keep_to_the_clock_on_both_nights_that_it_changes(person, clock):
    list_medicine(person, hours=(2.5, 8))
    assert shown(person, "03-29", "UTC") == ["01:30 notLogged", "06:00 notLogged"]
    assert shown(person, "10-25", "UTC") == ["00:30 notLogged", "07:00 notLogged"]


def test_a_logged_dose_stays_logged_in_another_zone(person, clock):
    list_medicine(person)
    tap(person, due_on(person)[1])
    person.time_zone = "America/Toronto"
    person.save()
    assert shown(person, zone=person.zone) == ["08:00 notLogged", "20:00 taken"]


def test_weekdays_gaps_and_last_days(person, clock):
    list_medicine(person, "Weekly", (8,), weekdays=(3,))
    list_medicine(person, "Third", (8,), every_days=3, first_day=date(2026, 3, 3), last_day=date(2026, 3, 6))
    names = [[dose.name for dose in due_on(person, f"03-0{day}")] for day in range(2, 10)]
    assert names == [[], ["Third"], ["Weekly"], [], ["Third"], [], [], []]


def adherence(person):
    rows = adherence_within(person, last_days(person, 30).span(person.zone))
    return [(row.medication, row.taken, row.skipped, row.not_logged, row.as_needed) for row in rows]


def from_health(phone, status, scheduled_us):
    dose = {"medication": "Altace", "status": status, "scheduledAt": scheduled_us // 1000}
    phone.send(factories.special("medicationDose", scheduled_us // 1000, medicationDose=dose))


def test_doses_that_nobody_logs_count_without_any_phone(person, clock):
    key = list_medicine(person)
    assert adherence(person) == []
    clock("03-04 06:59")
    assert adherence(person) == [("Ramipril", 0, 0, 4, 0)]
    clock("03-04 07:00")
    assert adherence(person) == [("Ramipril", 0, 0, 5, 0)]
    clock("03-04 09:00")
    change_medicine(person, key, is_stopped=True)
    clock("03-09 12:00")
    (row,) = adherence_within(person, last_days(person, 30).span(person.zone))
    assert (row.not_logged, row.ended_on) == (5, date(2026, 3, 4))


def test_an_unlogged_dose_alerts_until_it_is_logged_and_again_after_an_undo(person, clock):
    Rule.objects.create(person=person, kind=Rule.Kind.SKIPPED, enabled=True)
    list_medicine(person)
    clock("03-02 08:00")
    open_alerts = Alert.objects.filter(ended_at=None)
    dose_alerts.check(person)
    assert open_alerts.count() == 1
    entry = tap(person, due_on(person)[0]).logged.entry
    dose_alerts.check(person)
    assert open_alerts.count() == 0
    doses.undo(person.pk, entry)
    dose_alerts.check(person)
    assert open_alerts.count() == 1


def test_fewer_doses_on_the_list_are_no_alert(person, clock):
    Rule.objects.create(person=person, kind=Rule.Kind.SKIPPED, enabled=True)
    key = list_medicine(person)
    clock("03-12 05:00")
    change_medicine(person, key, hours=(8,))
    clock("03-17 05:00")
    dose_alerts.check(person)
    assert {alert.key.partition(":")[0] for alert in Alert.objects.all()} == {"dose"}


def test_a_dose_in_both_counts_once_though_the_times_differ(person, clock, phone):
    key = list_medicine(person)
    from_health(phone, "taken", clock("03-02 07:30"))
    tap(person, due_on(person)[0])
    from_health(phone, "taken", clock("03-02 19:30"))
    from_health(phone, "notInteracted", clock("03-03 07:30"))
    join_medicines(person.pk, key, key_of(None, "Altace"))
    assert adherence(person) == [("Ramipril", 2, 0, 1, 0)]
    evening = tap(person, due_on(person)[1])
    assert (evening.result, evening.logged.can_undo) == (Result.ALREADY_LOGGED, False)
    assert doses.undo(person.pk, evening.logged.entry).result is Result.NOTHING_TO_UNDO


def test_a_button_fills_the_nearest_due_dose_once(person, clock, phone):
    list_medicine(person)
    for time in ("18:40", "18:41"):
        clock(f"03-02 {time}")
        bodies.deliver(phone, bodies.READINGS, {"type": "dose", "medication": "RAMIPRIL"})
    assert shown(person) == ["08:00 notLogged", "20:00 taken"]
    for time in ("18:42", "18:43"):
        clock(f"03-02 {time}")
        other = {"type": "dose", "medication": "Paracetamol", "value": 250, "unit": "mg", "id": 1}
        bodies.deliver(phone, bodies.READINGS, other)
    assert adherence(person) == [("Paracetamol", 0, 0, 0, 1), ("Ramipril", 1, 0, 1, 0)]
    doses.undo(person.pk, due_on(person)[1].logged.entry)
    assert shown(person)[1] == "20:00 notLogged"


def test_a_second_dose_hours_later_is_not_hidden(person, clock, phone):
    list_medicine(person, hours=(8,))
    for time in ("07:00", "20:00"):
        clock(f"03-02 {time}")
        bodies.deliver(phone, bodies.READINGS, {"type": "dose", "medication": "Ramipril"})
    assert adherence(person) == [("Ramipril", 1, 0, 0, 1)]
    assert shown(person, "03-03") == ["08:00 notLogged"]


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"medication": " "}, "medication is missing"),
        ({"status": "eaten"}, "status is not one of"),
        ({"value": 0}, "not above zero"),
        ({"unit": "mg"}, "value is missing"),
        ({"time": "2030-01-01T08:00"}, "in the future"),
        ({"end": "2020-01-01T08:00"}, "is not a field"),
    ],
)
def test_a_bad_dose_is_refused(clock, phone, fields, message):
    item = {"type": "dose", "medication": "Ramipril"} | fields
    with pytest.raises(AssertionError, match=message):
        bodies.deliver(phone, bodies.READINGS, item)


def test_a_takeout_has_the_list_and_who_logged_and_can_be_undone(person, clock):
    key = list_medicine(person)
    clock("03-02 07:05")
    tap(person, due_on(person)[0])
    change_medicine(person, key, hours=(8, 21))
    other = factories.PersonFactory(time_zone=person.zone)
    run = import_takeout(other, takeout_of(person))
    assert due_on(other) == due_on(person)
    assert due_on(other)[0].logged.by == "ann"
    undo.undo(run)
    assert adherence(other) == []
    assert not MedicinePlan.objects.filter(person=other) and not DoseAuthor.objects.filter(person=other)
