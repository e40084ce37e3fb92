from datetime import UTC, datetime

import pytest
from django.utils import timezone

from tests.support import factories as f
from tests.support.factories import DAY, HOUR, T0


@pytest.fixture(autouse=True)
def now(monkeypatch):
    monkeypatch.setattr(timezone, "now", lambda: datetime(2024, 6, 10, 20, tzinfo=UTC))


@pytest.fixture
def week(phone):
    phone.send(
        f.quantity(1000),
        f.quantity(4001, T0 - 6 * DAY),
        f.quantity(99_999, T0 - 6 * DAY - 1),
        f.quantity(55, type=f"{f.Q}RestingHeartRate"),
        f.quantity(500, type=f"{f.Q}AppleExerciseTime"),
        f.quantity(0.215, T0 - 100 * DAY, type=f"{f.Q}BodyFatPercentage"),
        f.sleep(3, T0, T0 + 7 * HOUR),
        f.sleep(3, T0 + 14 * HOUR, T0 + 15 * HOUR),
        f.sleep(0, T0 - 3 * DAY, T0 - 3 * DAY + 8 * HOUR),
        f.workout(totalDistanceMeters=5000),
        f.workout(T0 - DAY),
        f.workout(T0 - 2 * DAY, activityType="hiit"),
        f.rings("2024-06-08", exerciseMin=30, standHours=11),
        {"profile": {"name": "Made\n# *Up* <b>"}},
    )


def test_json_figures(week, person, reader):
    def stat(unit, value, source):
        return {"unit": unit, "days": 1, "mean": value, "min": value, "max": value, "source": source}

    assert reader.json("/v1/summary", format="json") == {
        "userID": str(person.uuid),
        "name": "Made\n# *Up* <b>",
        "range": "7d",
        "days": 7,
        "startDate": "2024-06-04",
        "endDate": "2024-06-10",
        "generatedAt": T0 + 20 * HOUR,
        "timeZone": "UTC",
        "activity": {
            "steps": stat("count", 2500.5, "metric_daily")
            | {"days": 2, "min": 1000, "max": 4001, "total": 5001},
            "exercise": stat("min", 30, "activity_summaries") | {"total": 30},
            "stand": stat("count", 11, "activity_summaries"),
        },
        "heart": {"restingHeartRate": stat("count/min", 55, "metric_daily")},
        "sleep": {"nights": 1, "meanAsleepMinutes": 420, "minAsleepMinutes": 420, "maxAsleepMinutes": 420},
        "workouts": {
            "count": 3,
            "totalMinutes": 90,
            "totalDistanceM": 5000,
            "byActivityType": [{"activityType": "running", "count": 2}, {"activityType": "hiit", "count": 1}],
        },
        "body": {"bodyFat": {"value": 0.215, "unit": "%", "timestamp": T0 - 100 * DAY}},
        "coverage": {"lastSync": T0 + 20 * HOUR, "daysWithData": 4},
    }


def test_markdown_page(week, reader):
    response = reader.get("/v1/summary")
    lines = response.text.splitlines()
    assert response["Content-Type"] == "text/markdown; charset=utf-8"
    assert lines[0] == r"# Health summary: Made \# \*Up\* \<b\>"
    assert len(lines) < 60
    for line in ("- Body fat: 21.5% on 2024-03-02", "- 3 workouts, 1 h 30 min, 5.0 km"):
        assert line in lines


def test_without_rings_exercise_comes_from_daily_values_and_today_is_local(phone, reader):
    phone.send(f.quantity(12, T0 + 19 * HOUR, type=f"{f.Q}AppleExerciseTime"), timeZoneID="Asia/Tokyo")
    found = reader.json("/v1/summary", format="json", range="90d")
    assert (found["startDate"], found["endDate"]) == ("2024-03-14", "2024-06-11")
    assert (found["activity"]["exercise"]["source"], found["activity"]["exercise"]["total"]) == (
        "metric_daily",
        12,
    )
    assert not found.keys() & {"heart", "sleep", "workouts", "body"}


def test_an_empty_store_has_a_summary(reader):
    assert "never. Activity, heart, sleep or workout data on 0 of 7 days." in reader.get("/v1/summary").text


def test_vitals_events_and_doses(phone, reader):
    phone.send(*f.pressure(250, 150, T0 - 7 * DAY), *f.a_worrying_day())
    found = reader.json("/v1/summary", format="json")
    vitals, both = found["vitals"], found["vitals"]["bloodPressure"]
    pairs = [(both[name]["systolic"], both[name]["diastolic"]) for name in ("latest", "lowest", "highest")]
    assert pairs == [(150, 95), (122, 79), (192, 118)]
    assert [vitals["glucose"][name] for name in ("latest", "lowest", "highest")] == [100, 48, 245]
    assert (vitals["oxygen"]["latest"], vitals["temperature"]["latest"]) == (0.96, 38.5)
    assert [(event["name"], event["count"]) for event in found["events"]] == [
        ("Fall", 2),
        ("ECG: Atrial fibrillation", 1),
        ("Irregular rhythm notice", 1),
    ]
    assert (found["doses"]["taken"], found["doses"]["skipped"]) == (1, 3)

    lines = reader.get("/v1/summary").text.splitlines()
    for line in (
        "- Blood pressure: latest 150/95 mmHg on 2024-06-10 11:00, "
        "lowest systolic 122/79 on 2024-06-10 07:00, highest systolic 192/118 on 2024-06-10 09:00, "
        "diastolic 79 to 118, over 3 readings",
        "- Blood glucose: latest 100 mg/dL on 2024-06-10 13:00, lowest 48 mg/dL on 2024-06-10 06:00, "
        "highest 245 mg/dL on 2024-06-10 12:00, over 3 readings",
        "- 2 falls (10 Jun 2024, 14:00; 10 Jun 2024, 08:00).",
        "- Of Made-up pill: 1 taken, 3 skipped (1 of those taken as needed)",
    ):
        assert line in lines


def test_an_extreme_that_repeats_has_the_time_of_its_newest_reading(phone, reader):
    by_hour = {1: 60, 2: 200, 3: 60, 4: 200, 5: 100, 6: 90, 7: 100}
    for hour, value in reversed(by_hour.items()):
        phone.send(f.quantity(value, T0 + hour * HOUR, type=f"{f.Q}BloodGlucose"))
    glucose = reader.json("/v1/summary", format="json")["vitals"]["glucose"]
    assert glucose["lowestTimestamp"] == T0 + 3 * HOUR
    assert glucose["highestTimestamp"] == T0 + 4 * HOUR
    assert glucose["timestamp"] == T0 + 7 * HOUR


def test_the_page_says_how_many_medications_it_leaves_out(phone, reader):
    phone.send(*(f.dose("taken", medication=f"Pill {n}") for n in range(10)))
    assert "Not listed" not in reader.get("/v1/summary").text
    phone.send(*(f.dose("skipped", medication=f"Drops {n}") for n in range(3)))
    assert "- Not listed: 3 more medications, with 3 taken, 0 skipped" in reader.get("/v1/summary").text
