import pytest

from ingest import catalog
from productapi.queries import trends as trend_queries
from tests.support import factories as f
from tests.support.days import at, daily, day_ago

RESTING = catalog.RESTING_HEART_RATE


def trends(reader, **params):
    return reader.json("/v1/trends", **params)["trends"]


def step(before, after, days=20):
    return lambda age: after if age < days else before


def test_a_trend_and_the_day_before_it_began(phone, reader):
    phone.send(*daily(RESTING, step(60, 70)), *daily(f.WEIGHT, step(80, 80.5)))
    levels = {"identifier": RESTING, "unit": "count/min", "direction": "up", "before": 60, "after": 70}
    remarks = {"gradual": False, "frequency": False, "newSource": None, "sameLastYear": False}
    remarks |= {"daysLeftOut": 0, "veryLowDays": 0, "gapDays": 0}
    days = {"beforeStart": str(day_ago(119)), "afterStart": str(day_ago(19)), "afterEnd": str(day_ago(0))}
    assert trends(reader) == [levels | days | remarks | {"since": str(day_ago(19))}]
    assert trends(reader, date=day_ago(20)) == trends(reader, date="0001-01-01") == []
    assert (
        f"Resting Heart Rate up from 60 bpm to 70 bpm, since about {day_ago(19):%-d %b %Y}. "
        "Compared with the 100 days before." in reader.get("/v1/summary").text
    )
    assert reader.get("/v1/trends", date="May").json() == {"error": "date must be a date such as 2025-01-31"}


def test_it_follows_a_deletion(phone, reader):
    phone.send(*(sent := daily(RESTING, step(60, 70))))
    assert len(trends(reader)) == 1
    phone.send(*map(f.deletion, sent[:20]))
    assert trends(reader) == []


def test_vitals_come_before_a_change_of_the_same_weight(phone, reader):
    phone.send(*daily(f"{f.Q}EnvironmentalAudioExposure", step(60, 75)), *daily(RESTING, step(60, 66)))
    assert [one["identifier"] for one in trends(reader)] == [RESTING, f"{f.Q}EnvironmentalAudioExposure"]


def test_sleep_and_how_often_a_symptom_is_logged(phone, reader):
    nights = [f.sleep(3, at(age), at(age, 6 if age < 21 else 8)) for age in range(1, 120)]
    phone.send(*nights, *(f.category("ShortnessOfBreath", 2, at(age)) for age in (1, 2, 4, 6, 9, 10)))
    found = {one["identifier"]: (one["unit"], one["before"], one["after"]) for one in trends(reader)}
    assert found == {f.SLEEP: ("min", 480, 360), f"{catalog.CATEGORY}ShortnessOfBreath": ("count", 0, 0.6)}


def test_todays_total_is_left_out(phone, reader):
    phone.send(*daily(f.STEPS, lambda age: 4100 if age == 0 else 4000 if age < 20 else 8000))
    assert trends(reader)[0]["after"] == 4000


@pytest.mark.parametrize("without_the_watch", [0, 2000])
def test_days_without_the_watch_make_no_trend(phone, reader, without_the_watch):
    phone.send(*daily(f.STEPS, lambda age: 8000, range(20, 120), **f.WATCH))
    phone.send(*daily(f.STEPS, lambda age: without_the_watch, **f.PHONE))
    assert trends(reader) == []


def test_a_new_source_is_named(phone, reader):
    phone.send(*daily(f.WEIGHT, lambda age: 80, range(20, 120), sourceName="Old scale"))
    phone.send(*daily(f.WEIGHT, lambda age: 83, range(20), sourceName="New *scale*"))
    assert trends(reader)[0]["newSource"] == "New *scale*"
    assert r"A new source, New \*scale\*, began at that time." in reader.get("/v1/summary").text


def test_the_same_a_year_before_is_said(phone, reader):
    phone.send(*daily(RESTING, lambda age: 70 if age % 365 < 20 else 60, range(600)))
    assert trends(reader)[0]["sameLastYear"] is True


def test_a_reading_in_the_future_is_not_the_latest(phone, reader):
    phone.send(f.quantity(80, at(1), type=f.WEIGHT), f.quantity(8, at(-400), type=f.WEIGHT))
    assert reader.json("/v1/metrics/latest", types=f.WEIGHT)["metrics"][0]["value"] == 80


def test_days_without_the_phone_are_left_out_of_steps_and_distance_and_that_is_said(phone, reader):
    def walked(age):
        return 50 if age in (3, 9, 40) else 4000 if age < 30 else 8000

    phone.send(*daily(f.STEPS, walked), *daily(f"{f.Q}DistanceWalkingRunning", walked, unit="m"))
    assert [(one["before"], one["after"], one["daysLeftOut"]) for one in trends(reader)] == [
        (8000, 4000, 3)
    ] * 2
    assert (
        "3 days on which the phone or watch seems not to have been carried" in reader.get("/v1/summary").text
    )


def test_a_fortnight_of_almost_no_steps_is_remarked_on(phone, reader):
    phone.send(*daily(f.STEPS, step(8000, 100, days=15)))
    assert "14 days with almost no steps are included." in reader.get("/v1/summary").text


def test_a_gap_beside_the_change_is_said(phone, reader):
    phone.send(*daily(RESTING, step(60, 70), [*range(20), *range(32, 120)]))
    assert trends(reader)[0]["gapDays"] == 12
    assert "nothing was recorded for 12 days" in reader.get("/v1/summary").text


def test_mood_makes_a_trend_for_those_who_may_read_it(person, phone, reader):
    for hour, offset in ((1, -0.25), (2, 0.25)):
        valences = {age: offset + (-0.25 if age < 30 else 0.5) for age in range(1, 100)}
        moods = ({"kind": "momentaryEmotion", "valence": valence} for valence in valences.values())
        phone.send(*(f.special("stateOfMind", at(age, hour), stateOfMind=next(moods)) for age in valences))
    assert "Mood down from 0.50 to -0.25, where -1 is very unpleasant" in reader.get("/v1/summary").text
    assert [trend["identifier"] for trend in trends(reader)] == [catalog.MOODS]
    person.hides_intimate = True
    assert trend_queries.of(person) == []
    assert catalog.MOODS not in trend_queries.year(person).series


def test_growing_is_no_trend_but_a_childs_loss_of_weight_is(person, phone, reader):
    phone.send(*daily(f.WEIGHT, step(40, 43)), *daily(f"{f.Q}Height", step(1.4, 1.425), unit="m"))
    assert [trend["identifier"] for trend in trends(reader)] == [f.WEIGHT]
    person.born = day_ago(11 * 365)
    person.save(update_fields=["born"])
    assert trends(reader) == []
    phone.send(*daily(f.WEIGHT, lambda age: 20, range(3)))
    assert [trend["direction"] for trend in trends(reader)] == ["down"]


def test_without_a_date_of_birth_a_low_weight_is_a_childs(phone, reader):
    phone.send(*daily(f.WEIGHT, step(12, 14)))
    assert trends(reader) == []


def test_periods_logged_less_often_make_no_trend(phone, reader):
    ages = [age for age in range(100, 360) if age % 28 < 6]
    phone.send(*daily(RESTING, lambda age: 60, range(360)))
    phone.send(*(f.category(name, 2, at(age)) for age in ages for name in ("MenstrualFlow", "Headache")))
    assert [trend["identifier"] for trend in trends(reader)] == [f"{catalog.CATEGORY}Headache"]
