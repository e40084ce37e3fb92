"""Alerts that must not be missed, doubled or out of date."""

import io
import re

import pytest

from ingest import catalog
from ingest.models import RefusedBatch
from pulshealth.models import Channel, Rule
from pulshealth.server.job_worker import work_once
from tests.support import bodies as b
from tests.support import exports as x
from tests.support import factories as f
from tests.support.alerts import add_rule, ago, fall, watch
from tests.support.clients import Phone
from tests.support.console import words


@pytest.fixture
def told(channel, hook, person):
    """The subjects that a round of the watcher sends."""
    Channel.objects.update(with_readings=True)

    def told():
        before = len(hook.received)
        watch()
        return [subject.removeprefix(f"{person}: ") for subject in hook.subjects()[before:]]

    return told


def script(phone, id, when, **reading):
    b.deliver(phone, b.READINGS, {"id": id, "time": x.stamp(when), **reading})


def test_a_correction_is_told_and_alerts_on_its_own(phone, person, console, told, hook):
    add_rule(console, person, catalog.GLUCOSE, "above", 300)
    when = ago(hours=1)
    script(phone, 1, when, type="glucose", value=450, unit="mg/dL")
    assert told() == ["Blood Glucose above its limit"]
    script(phone, 1, when, type="glucose", value=45, unit="mg/dL")
    assert told() == ["Blood Glucose above its limit (corrected), Blood Glucose very low"]
    assert re.search(
        r"450 mg/dL .*corrected or deleted.\n.*45 mg/dL \(below 54", hook.received[-1]["message"]
    )


def test_a_systolic_corrected_across_a_second_limit(phone, person, console, told, hook):
    for limit in (140, 160):
        add_rule(console, person, catalog.SYSTOLIC, "above", limit)
    when = ago(hours=1)
    for systolic in (150, 170):
        script(phone, 1, when, type="blood pressure", systolic=systolic, diastolic=80)
        assert len(told()) == 1
    assert hook.received[-1]["message"].count("170/80 mmHg (above 160") == 1


@pytest.mark.parametrize("ending", ["corrected", "rule removed"])
def test_a_waiting_alert_is_dropped(phone, person, console, told, later, ending):
    add_rule(console, person, f.WEIGHT, "above", 90)
    for number, expected in ((1, 1), (2, 0)):
        script(phone, number, ago(hours=number), type="weight", value=800, unit="kg")
        assert len(told()) == expected
    if ending == "corrected":
        script(phone, 2, ago(hours=2), type="weight", value=80, unit="kg")
    else:
        console.post(f"/admin/people/{person.pk}/alerts/", {Rule.objects.get().key: "remove"})
    later(hours=2)
    assert told() == []


def test_each_fall_goes_out_at_once_and_once_however_it_is_counted(phone, told, load):
    day = ago(days=1) // f.DAY * f.DAY
    for count in (1, 2):
        b.export(phone, b.metric("number_of_times_fallen", "count", {x.stamp(day): count}), grouping="days")
        assert told() == ["Fall"]
    load(x.record(1, day + f.HOUR, type=catalog.FALLS))
    assert told() == []
    for shift, expected in ((400, []), (2 * f.HOUR, []), (3 * f.HOUR, ["Fall"])):
        phone.send(f.quantity(1, day + f.HOUR + shift, type=catalog.FALLS))
        assert told() == expected


def test_a_buckets_extremes_trip_both_limits(phone, person, console, told):
    add_rule(console, person, f.PULSE, "below", 40)
    add_rule(console, person, f.PULSE, "above", 150)
    point = {"date": x.stamp(ago(hours=2) // f.HOUR * f.HOUR), "Min": 31, "Avg": 80, "Max": 190}
    for highest, expected in ((190, ["Heart Rate below its limit, Heart Rate above its limit"]), (195, [])):
        b.export(
            phone,
            {"name": "heart_rate", "units": "bpm", "data": [point | {"Max": highest}]},
            grouping="hours",
        )
        assert told() == expected


def test_a_phone_that_was_offline_reports_back_to_its_previous_delivery(
    phone, person, told, later, hook, load
):
    phone.send()
    later(days=12)
    phone.send(f.quantity(1))
    load(x.record(1, ago(days=9), type=catalog.FALLS))
    phone.send(fall(days=11), fall(days=13))
    assert told() == ["Fall"] and hook.received[0]["message"].count("Fall: ") == 1


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (lambda when: f.pressure(179, 119, when), []),
        (lambda when: f.pressure(180, 80, when), ["Blood Pressure very high"]),
        (lambda when: f.pressure(150, 120, when), ["Blood Pressure very high"]),
        (lambda when: [f.quantity(54, when, type=catalog.GLUCOSE)], []),
        (lambda when: [f.category("ChestTightnessOrPain", 3, when), f.category("Fainting", 1, when)], []),
        (lambda when: [f.category("ShortnessOfBreath", 4, when)], ["Shortness of Breath"]),
        (lambda when: [f.category("Fainting", 0, when)], ["Fainting"]),
    ],
)
def test_the_default_thresholds(phone, person, console, told, lines, expected):
    phone.send(*lines(ago(hours=1)))
    assert told() == expected
    console.post(
        f"/admin/people/{person.pk}/alerts/", dict.fromkeys(["pressure", "glucose", "symptom"], "off")
    )
    phone.send(*lines(ago(hours=2)))
    assert told() == []


def test_a_change_within_days(phone, person, console, told, hook):
    add_rule(console, person, f.WEIGHT, "up", 2, days=7)
    for days, kilograms, expected in (
        (9, 70, []),
        (6, 71, []),
        (1, 72.5, []),
        (0, 73, ["Body Weight up within 7 days"]),
    ):
        phone.send(f.quantity(kilograms, ago(days=days), type=f.WEIGHT))
        assert told() == expected
    assert "73 kg (from 71 kg)" in hook.received[0]["message"]


def test_a_limit_that_no_reading_can_reach_is_questioned(person, console):
    page = add_rule(console, person, catalog.OXYGEN, "above", 900)
    assert "No reading is likely to be above 900%" in words(page) and not Rule.objects.exists()
    (asked,) = re.findall(r'name="questioned" value="([^"]+)"', page.text)
    form = {"identifier": catalog.OXYGEN, "kind": "above", "value": 900, "destination": "household"}
    console.post(f"/admin/people/{person.pk}/alerts/", form | {"add": "", "questioned": asked})
    assert Rule.objects.exists()


def test_a_dismissed_deletion_is_news_again_when_it_grows_and_its_end_says_why(
    phone, person, console, told, later
):
    phone.send(*(few := [f.quantity(1, f.T0 + n, type=f.WEIGHT) for n in range(30)]))
    phone.send(*(many := [f.quantity(1, f.T0 + n) for n in range(100)]))
    for lines in (few, many):
        phone.send(*map(f.deletion, lines))
        later(seconds=31)
        assert told() == ["Many samples were deleted"]
        ((key, size),) = re.findall(
            r'value="(deleted:[\d:]+)".*?name="size" value="(\d+)"', console.get("/admin/").text
        )
        console.post("/admin/dismiss/", {"key": key, "size": size})
        assert "A phone deleted" not in words(console.get("/admin/"))
    console.post(f"/admin/people/{person.pk}/deleted/", {"restore": "all"})
    work_once()
    assert told() == ["Many samples were deleted (restored)"]


def test_each_phones_refusals_are_its_own(phone, person, console, told):
    other = Phone(person)
    for one in (phone, other) * 3:
        one.post(b"{}")
    assert told() == ["Batches keep being refused"]
    console.post("/admin/dismiss/", {"key": f"refused:{person.pk}:{other.token.pk}:0"})
    b.deliver(phone, b.READINGS, {"type": "weight", "value": 70, "unit": "kg"})
    assert told() == [] and words(console.get("/admin/")).count("3 batches were refused") == 1


def test_cut_off_uploads_and_a_scripts_typos_alert_nobody(phone, told):
    for _ in range(4):
        cut = {"wsgi.input": io.BytesIO(b"{"), "CONTENT_LENGTH": "100"}
        assert phone.post(b"{", {"Content-Encoding": "identity"}, **cut).status_code == 400
    assert not RefusedBatch.objects.exists()
    for _ in range(3):
        assert b.post(phone, b.READINGS, {"type": "wieght"}).status_code == 400
    assert told() == []


def test_a_persons_page_says_who_is_told(phone, person, console, channel):
    phone.send()
    assert "go to: Family." in words(console.get(f"/admin/people/{person.pk}/"))
    Channel.objects.update(household=False)
    assert "Nobody is told" in words(console.get("/admin/"))
    assert "Nobody is told of alerts" in words(console.get(f"/admin/people/{person.pk}/"))
