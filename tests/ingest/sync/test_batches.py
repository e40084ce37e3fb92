import pytest
from django.db import OperationalError

from accounts.models import Person
from ingest import models
from ingest.metadata import join_metadata
from ingest.models.fields import unpack
from tests.support import factories as f
from tests.support.clients import Phone, ndjson
from tests.support.factories import DAY, HOUR, T0
from tests.support.state import assert_equals_rebuild, days, row_counts, shown


def test_every_line_type_is_counted_and_stored(phone):
    counts = phone.send(*f.one_of_everything())

    assert counts == {
        "accepted": 9,
        "deleted": 1,
        "routePoints": 2,
        "seriesPoints": 2,
        "aggregateSamples": 1,
        "activitySummaries": 1,
    }
    assert shown().count() == 8
    assert unpack(models.Ecg.objects.get().voltages_uv) == [1.5, -2.25, 3]
    assert unpack(models.HeartbeatSeries.objects.get().beats) == [[0.5, False], [1.25, True]]
    assert models.StateOfMind.objects.get().labels == '["calm","sad"]'
    assert models.MedicationDose.objects.get().scheduled_us == T0 * 1000 + 500
    assert Person.objects.get().birth_us == 632_361_600_000_000


def test_contexts_source_and_metadata_are_kept(phone):
    metadata = {"a": 1.5, "b": True, "c": "é\0", "d": {"e": [None]}}
    around = {"startContext": f.context("Europe/Paris", 2), "endContext": f.context("Mars/Base", -3.5)}
    phone.send(f.quantity(5, metadata=metadata, sourceVersion="9.1", **f.WATCH, **around))

    sample = models.Sample.objects.get()
    assert join_metadata(sample.metadata_keys.keys, sample.metadata_values) == metadata
    assert (sample.start_context.time_zone, sample.end_context.utc_offset_s) == ("Europe/Paris", -12600)
    assert (sample.source.name, sample.source.bundle_id) == ("Wrist", "com.apple.health.w")
    assert (sample.device.name, sample.device.source_version) == ("Apple Watch", "9.1")


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        (1718000000123.456, 1718000000123456),
        (1718000000123.9996, 1718000000124000),
        (-1.5, -1500),
        (253402300799999, 253402300799999000),
        (-62135596800000, -62135596800000000),
    ],
)
def test_times_are_rounded_to_microseconds(phone, sent, stored):
    phone.send(f.Sample(start=sent, value=1))
    sample = models.Sample.objects.get()
    assert (sample.start_us, sample.end_us) == (stored, stored)


def test_first_copy_of_a_uuid_wins_in_any_case(phone):
    first, others = f.quantity(1), [f.quantity(10) for _ in range(4)]
    again = f.quantity(2, uuid=first["uuid"].lower(), sourceName="Other")

    assert phone.send(others[0], first, again, others[1]) == {"accepted": 3, "duplicates": 1}
    assert phone.send(others[2], again, others[3]) == {"accepted": 2, "duplicates": 1}
    assert days(phone.person) == {"2024-06-10": 41}


def test_replay_cannot_undo_what_came_after_it(phone):
    sample, batch_id = f.quantity(1), f.new_uuid()
    phone.send(sample, f.bucket(100), batchID=batch_id)
    phone.send(f.deletion(sample), f.bucket(200))

    assert phone.send(sample, f.bucket(100), batchID=batch_id.lower()) == {"duplicates": 1}
    assert not shown().exists()
    assert days(phone.person) == {"2024-06-10": 200}
    assert Person.objects.get().batches == 2


def test_deleted_uuid_can_be_inserted_again(phone):
    sample = f.quantity(1)
    assert phone.send(sample, f.deletion(sample), f.deletion(sample)) == {"accepted": 1, "deleted": 1}
    assert phone.send(sample) == {"accepted": 1}


def test_two_people_may_send_the_same_uuids(phone):
    other, sample, batch_id = Phone(f.PersonFactory()), f.quantity(1), f.new_uuid()
    for sender in (phone, other):
        assert sender.send(sample, batchID=batch_id) == {"accepted": 1}
    other.send(f.deletion(sample))
    assert shown().get().person == phone.person


def test_points_are_inserted_if_absent_and_need_no_workout(phone):
    run = f.workout()
    assert phone.send(f.route(run, T0, T0 + 1), f.series(run, (T0, 1), (T0, 2))) == {
        "routePoints": 2,
        "seriesPoints": 1,
    }
    assert phone.send(f.route(run, T0 + 1, T0 + 2), f.series(run, (T0, 3))) == {"routePoints": 1}
    assert models.SeriesPoint.objects.get().value == 1

    assert phone.send(f.deletion(run)) == {}
    assert not {"Route", "RoutePoint", "Series", "SeriesPoint"} & row_counts().keys()


def test_a_deleted_sample_that_is_not_kept_leaves_no_detail(phone, settings):
    settings.PULS_DELETED_KEEP_DAYS = 0
    samples = [line for line in f.one_of_everything() if "uuid" in line]
    phone.send(*samples)
    assert phone.send(*map(f.deletion, samples)) == {"deleted": 9}
    assert not {"Sample", "Workout", "Ecg", "StateOfMind", "DayCount", "DailyValue"} & row_counts().keys()


def test_last_line_for_a_bucket_wins_and_null_clears(phone):
    assert phone.send(f.bucket(1), f.bucket(2), f.bucket(3, func="max")) == {"aggregateSamples": 2}
    assert models.Aggregate.objects.get(func="sum").value == 2
    phone.send(f.bucket(None))
    assert models.Aggregate.objects.get(func="sum").value is None
    assert models.SampleType.objects.get().aggregate_rows == 2


def test_ring_day_is_replaced_not_merged(phone):
    phone.send(f.rings(moveKcal=400, standHours=9))
    assert phone.send(f.rings(moveKcal=1), f.rings(standHours=10)) == {"activitySummaries": 1}
    assert models.RingDay.objects.values_list("move_kcal", "stand_hours").get() == (None, 10)


@pytest.mark.parametrize(
    ("fields", "day"),
    [
        ({}, "2024-06-09"),
        ({"temporalContext": f.context("Europe/Paris", 2)}, "2024-06-10"),
        ({"temporalContext": f.context("Europe/Paris", 2), "localDate": "2024-06-11"}, "2024-06-11"),
    ],
)
def test_ring_day_without_local_date_falls_back(phone, fields, day):
    phone.send({"activitySummary": {"date": T0 - 2 * HOUR, **fields}})
    assert str(models.RingDay.objects.get().date) == day


def test_profile_is_replaced_only_by_a_profile_line(phone):
    phone.send({"profile": {"name": "Made Up", "email": "a@example.com"}})
    phone.send()
    assert Person.objects.get().name == "Made Up"
    phone.send({"profile": {}})
    assert Person.objects.values_list("name", "email", "label").get() == (None, None, phone.person.label)


LONG = "".join(f.new_uuid() for _ in range(3000))


@pytest.mark.parametrize(
    "text", ["a\0b", LONG, "%s ? $1 '\"", "导出 🫀"], ids=["nul", "long", "marks", "scripts"]
)
def test_awkward_text_is_accepted_everywhere(phone, text):
    run, zone = f.workout(activityType=text), f.context(text, 1) | {"source": text}
    lines = [
        f.quantity(
            1, type=text, unit=text, sourceName=text, device=text, startContext=zone, metadata={text: text}
        ),
        run,
        f.special("ecg", ecg={"classification": text}),
        f.special("stateOfMind", stateOfMind={"kind": text, "labels": [text]}),
        f.special("medicationDose", medicationDose={"medication": text, "scheduledAtContext": zone}),
        f.series(run, (T0, 1), type=text),
        f.bucket(1, type=text, unit=text, bucketStartContext=zone),
        {"profile": {"name": text, "email": text}},
    ]
    assert phone.send(*lines, type=text, deviceID=text, timeZoneID=text[:100])["accepted"] == 5
    assert Person.objects.get().name == text.replace("\0", "\ufffd")


def test_extreme_but_valid_lines_are_accepted(phone):
    first, last = -62135596800000, 253402300799999
    lines = [
        *(f.quantity(1.7e308, type=type) for type in (f.STEPS, f.PULSE, f"{f.Q}HeadphoneAudioExposure") * 2),
        f.quantity(1, first, last - first),
        f.quantity(1, last - HOUR, HOUR),
        f.quantity(1, T0, -DAY),
        f.quantity(None),
        f.Sample(kind="category", category=1, somethingNew={"x": 1}, value=None, workout=None),
        f.bucket(1, first, intervalValue=2**40),
        f.bucket(1, last - DAY, bucketStartContext=f.context("X", 500_000)),
        {"activitySummary": {"date": last, "temporalContext": f.context("X", 14)}},
    ]
    assert phone.send(*lines, timeZoneID="Pacific/Kiritimati")["accepted"] == 11
    assert_equals_rebuild(phone.person)


@pytest.mark.parametrize(
    "vary",
    [
        lambda body: body.replace(b"\n", b"\r\n"),
        lambda body: b"\xef\xbb\xbf" + body,
        lambda body: b"\n" + body.replace(b"\n", b"\n \n\n"),
        lambda body: body.rstrip(),
    ],
    ids=["crlf", "bom", "blank lines", "no last newline"],
)
@pytest.mark.parametrize("headers", [{}, {"Content-Encoding": "identity"}])
def test_ordinary_variants_give_the_same_result(phone, vary, headers):
    reordered = dict(reversed(f.quantity(7, sourceName="Zoë").items()))
    assert phone.post(vary(ndjson(f.quantity(5), reordered)), headers).json()["accepted"] == 2
    assert days(phone.person) == {"2024-06-10": 12}


def test_batch_is_logged(phone):
    wake = f.new_uuid()
    phone.post(ndjson(f.quantity(1), reason="backfill"), {"X-Wake-ID": wake, "X-Wake-Trigger": "observer"})
    batch = models.Batch.objects.get()
    assert (batch.token, batch.device_id, batch.reason) == (phone.token, "test-phone", "backfill")
    assert (batch.wake_id.hex(), batch.wake_trigger) == (wake.replace("-", "").lower(), "observer")
    assert batch.accepted == 1


def test_fault_in_mid_write_is_503_and_leaves_no_id_behind(transactional_db, monkeypatch):
    phone, body = Phone(f.PersonFactory()), ndjson(*f.one_of_everything())
    with monkeypatch.context() as patch:
        patch.setattr("ingest.days.refresh.upsert", lambda *args: (_ for _ in ()).throw(OperationalError()))
        response = phone.post(body)
    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert row_counts() == {"RefusedBatch": 1}

    phone.send(f.quantity(1, sourceName="Takes the first id"))
    assert phone.post(body).json()["accepted"] == 9
    assert models.Sample.objects.get(value=120).source.name == "Wrist"


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        ("a\ud83d", "a\ufffd"),
        ("\ude00\ud83db", "\ufffd\ufffdb"),
        ("\ud83d😀", "\ufffd😀"),
        ("\\ud83d\ud83d", "\\ud83d\ufffd"),
    ],
)
def test_half_an_emoji_is_stored_as_a_replacement_character(phone, sent, stored):
    lines = f.quantity(1, sourceName=sent, ignored=sent), {"profile": {"name": sent}}
    assert phone.send(*lines, deviceID=sent) == {"accepted": 1}
    assert models.Source.objects.get().name == models.Batch.objects.get().device_id == stored


def test_a_deletion_leaves_the_same_uuid_of_another_person(phone):
    run = f.workout()
    lines = run, f.route(run, f.T0), f.series(run, (f.T0, 1))
    Phone(other := f.PersonFactory()).send(*lines)
    phone.send(*lines)
    assert phone.send(f.deletion(run)) == {"deleted": 1}
    for model in (models.Sample, models.Route, models.Series):
        assert model.objects.get(deletion=None).person == other
