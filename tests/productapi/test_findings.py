from typing import get_args

import pytest

from accounts import preferences
from accounts.models import TargetRange, Token
from ingest import catalog
from productapi import findings
from productapi.queries import pressure, targets, trends
from productapi.queries.ranges import Days, Span
from productapi.text import topics
from productapi.text.findings import words
from tests.support import bodies, factories, mcp
from tests.support.findings import at, day, dose, give_every_finding, glucose, weight


@pytest.fixture
def patient(phone, tmp_path):
    return give_every_finding(phone, tmp_path)


def month(person, ago=0):
    person.refresh_from_db()
    return findings.of(person, Days(day(ago + 29), day(ago)), True)


def levels(person, ago=0):
    return {words(finding, "UTC").headline: finding.level for finding in month(person, ago)}


def test_one_person_has_every_code_at_its_level(patient):
    assert {finding.code for finding in month(patient)} == set(get_args(findings.Code))
    said = levels(patient)
    assert list(said.values()) == sorted(said.values(), key=findings.LEVELS.index)
    assert (
        said.pop(next(headline for headline in said if headline.startswith("Walking Speed down"))) == "watch"
    )
    assert said == {
        "Fall": "urgent",
        "ECG: Atrial fibrillation": "urgent",
        "Irregular rhythm notice": "urgent",
        "Fainting": "urgent",
        "Blood Pressure very high: 192/118 mmHg": "urgent",
        "Blood Glucose very low: 45 mg/dL": "urgent",
        "Potassium critically high: 6.8 mmol/L": "urgent",
        "No new data from the phone for 3 days": "watch",
        "Weight up 2.5 kg in 7 days": "watch",
        "Shortness of Breath on 3 days, mild": "watch",
        "Blood Pressure low: 76/44 mmHg": "watch",
        # (25 * 155 + 192 + 76) / 27 and (25 * 89 + 118 + 44) / 27
        "Blood pressure averages 153/88 mmHg": "watch",
        "No entries of Stoppedol": "watch",
        "Halvedol went from 2 doses a day to 1": "watch",
        "Missedol: 3 doses skipped": "watch",
        "Sodium low: 128 mmol/L": "watch",
        "Blood Glucose above range: 183 mg/dL": "note",
        "Headache, mild": "note",
        "First logged dose of Startedol": "note",
        "Doubledol changed from 1 to 2 a day": "note",
        "In hospital (made up)": "note",
    }


def test_discreet_words_have_no_reading_or_name_and_others_mark_them(patient):
    all_words = [words(finding, "UTC", lambda text: f"<{text}>") for finding in month(patient)]
    discreet = " ".join(said.discreet for said in all_words)
    for private in ("<", "edol", "mmHg", "mg/dL", "kg", "km/h", "mild", "Potassium", "hospital"):
        assert private not in discreet
    sentences = " ".join(said.sentence for said in all_words)
    assert sentences.count("edol") == sentences.count("edol>") == 5
    assert "<Potassium>" in sentences


def test_the_route_and_the_tool_leave_out_records_unless_allowed(patient, reader):
    def codes():
        listed = [finding["code"] for finding in reader.json("/v1/findings")["findings"]]
        assert listed == [finding["code"] for finding in mcp.call(reader, "get_findings")["findings"]]
        return set(listed)

    token = Token.objects.get(kind="read")
    assert set(get_args(findings.Code)) - codes() == {"criticalLab", "flaggedLab", "careNote"}
    token.records = True
    token.save()
    assert codes() == set(get_args(findings.Code))


@pytest.mark.parametrize("date", ["0001-01-01", "9999-12-31"])
def test_any_date_is_answered(reader, date):
    assert reader.json("/v1/findings", date=date, days=366) == {"findings": []}
    assert reader.get("/v1/findings", days=0).status_code == 400


def test_levels_are_as_of_the_last_day(phone, person):
    phone.send(*factories.pressure(192, 118, at(20)))
    headline = "Blood Pressure very high: 192/118 mmHg"
    assert [levels(person, ago).get(headline) for ago in (21, 20, 14, 13)] == [
        None,
        "urgent",
        "urgent",
        "watch",
    ]
    assert [finding.level for finding in findings.of_day(person, day(20), False)] == ["urgent"]


def test_a_steady_person_has_only_notes(phone, person):
    phone.send(
        glucose(183, 2),
        *(dose("Vitamin", ago, "skipped" if ago == 3 else "taken") for ago in range(1, 45)),
        *(factories.category("AbdominalCramps", 4, at(ago)) for ago in (1, 2, 3, 4)),
        # Somebody else stood on the scale once.
        *(weight(60 if ago == 4 else 80, ago) for ago in range(1, 12)),
    )
    assert [finding.level for finding in month(person)] == ["note"] * 3


def test_a_child_s_gain_is_no_finding(phone, person):
    phone.send(weight(9, 8), weight(11, 2))
    assert month(person) == []


def test_intimate_symptoms_follow_the_reader(phone, person):
    phone.send(factories.category("VaginalDryness", 3, at(1)))
    assert len(month(person)) == 1
    person.hides_intimate = True
    assert month(person) == []


def test_a_new_range_counts_at_once_and_repeats_are_to_watch(phone, person):
    phone.send(*(glucose(170, ago) for ago in (1, 2, 3)))
    assert levels(person) == {}
    TargetRange.objects.create(person=person, identifier=catalog.GLUCOSE, low=70, high=160)
    assert levels(person) == {"Blood Glucose above range: 170 mg/dL": "watch"}


def test_seen_holds_until_it_recurs(phone, person):
    phone.send(glucose(45, 8))
    (earlier,) = month(person, 3)
    seen = findings.stamp(earlier)
    (same,) = month(person)
    assert same.key == earlier.key and not findings.is_news(same, seen)
    phone.send(glucose(52, 1))
    (again,) = month(person)
    assert again.key == earlier.key and findings.is_news(again, seen)
    said = words(again, "UTC")
    assert "52 mg/dL" in said.headline and "The lowest of 2 such readings was 45 mg/dL" in said.sentence


def test_words_follow_the_reader_s_units(phone, person):
    phone.send(weight(80, 8), weight(82, 2))
    with preferences.activated(preferences.Preferences(weight="st")):
        assert levels(person) == {"Weight up 4.4 lb in 6 days": "watch"}


def test_single_readings_are_marked():
    ranges = targets.Targets(targets.DEFAULTS)
    assert findings.mark_of_pressure(192, 118, ranges) == ("above", True, True)
    assert findings.mark_of_pressure(76, 44, ranges) == ("below", True, False)
    assert findings.mark_of_pressure(150, 95, ranges) is None
    assert findings.mark_of(catalog.GLUCOSE, 183, ranges) == ("above", False, False)


def test_every_topic_is_used_and_has_a_name():
    used = {findings.topic_of(identifier) for identifier in catalog.entries()} | {"labs", "notes", "syncing"}
    assert used == set(get_args(findings.Topic))
    assert len({topics.name(topic) for topic in used}) == 17


def test_a_reading_that_alerts_leads_one_that_is_further_out(phone, person):
    phone.send(glucose(51, 20), glucose(320, 12))
    assert list(levels(person)) == ["Blood Glucose very low: 51 mg/dL", "Blood Glucose high: 320 mg/dL"]


def test_a_marked_reading_is_told_once(phone, person):
    phone.send(glucose(258, 2), glucose(190, 1))
    assert list(levels(person)) == [
        "Blood Glucose high: 258 mg/dL",
        "Blood Glucose above range in 2 readings",
    ]
    assert " ".join(words(finding, "UTC").sentence for finding in month(person)).count("258") == 1


@pytest.mark.parametrize(
    ("age", "systolic", "is_low"),
    [(0, 72, False), (3, 76, False), (3, 75, True), (12, 89, True), (80, 90, False)],
)
def test_a_low_pressure_depends_on_a_child_s_age(phone, person, age, systolic, is_low):
    person.born = day(365 * age + 100)
    person.save()
    phone.send(*factories.pressure(systolic, 50, at(1)))
    assert bool(month(person)) == is_low
    assert bool(findings.mark_of_pressure(systolic, 50, targets.of(person))) == is_low


def test_a_day_s_bucket_is_no_evening_pressure(phone, person):
    # Midnight in Helsinki is 21:00 in the person's zone.
    for grouping, date, systolic in (
        ("Days", bodies.at("00:00", 8, "+0300"), 150),
        ("Hours", bodies.at("07:00"), 130),
    ):
        point = {"date": date, "systolic": systolic, "diastolic": 80}
        bodies.export(phone, {"name": "blood_pressure", "units": "mmHg", "data": [point]}, grouping=grouping)
    means = pressure.means(person, pressure.readings(person, Span()))
    assert means == {"Morning": (130, 80, 1), "All": (140, 80, 2)}


@pytest.mark.parametrize(("now", "level"), [(81.3, "note"), (82.1, "watch")])
def test_a_gain_has_stayed_only_above_the_usual_weight(phone, person, now, level):
    phone.send(*(weight(kg, ago) for ago, kg in ((30, 81), (26, 81), (20, 80), (16, 82.2), (1, now))))
    assert levels(person) == {"Weight up 2.2 kg in 4 days": level}


def weighed_daily(phone, kg_by_days_ago):
    """Sends 120 days of weights, which vary by 100 g."""
    phone.send(*(weight(kg_by_days_ago(ago) + ago % 2 / 10, ago) for ago in range(1, 121)))


def test_a_gain_is_not_told_again_as_a_trend(phone, person):
    weighed_daily(phone, lambda ago: 83 if ago <= 12 else 80)
    assert [(finding.code, finding.level) for finding in month(person)] == [("weightGain", "watch")]
    assert [trend.direction for trend in trends.of(person)] == ["up"]


def test_a_trend_that_is_more_than_the_gain_is_told_too(phone, person):
    # 2 kg a week for four weeks.
    weighed_daily(phone, lambda ago: max(80, 88.4 - 0.3 * ago))
    assert [finding.code for finding in month(person)] == ["weightGain", "trend"]


def test_an_old_gain_gives_way_to_its_trend_if_that_is_graver(phone, person):
    weighed_daily(phone, lambda ago: 84 if ago <= 45 else 80)
    person.refresh_from_db()
    of_quarter = findings.of(person, Days(day(89), day(0)), True)
    assert [(finding.code, finding.level) for finding in of_quarter] == [("trend", "watch")]
