"""One person has every kind of finding, and each output tells those that it should."""

import re
from typing import NamedTuple, get_args

import pytest
from django.contrib.auth.models import User

from accounts.models import Grant, Token
from productapi import findings
from pulshealth.alerts import weekly
from pulshealth.models import Channel
from tests.support import factories, mcp
from tests.support.console import logged_in, words
from tests.support.findings import at, day, give_every_finding


class Expected(NamedTuple):
    code: str
    level: str
    # A pattern for its headline or its sentence.
    pattern: str
    # The day whose page leads with it.
    days_ago: int | None
    is_of_last_week: bool = True


EXPECTED = [
    Expected("fall", "urgent", r"Fall\b", 5),
    Expected("ecg", "urgent", "ECG: Atrial fibrillation", 5),
    Expected("notice", "urgent", "Irregular rhythm notice", 5),
    Expected("symptom", "urgent", "Fainting", 5),
    Expected("markedReading", "urgent", "very high: 192/118", 5),
    Expected("markedReading", "urgent", "very low: 45 mg/dL", 5),
    Expected("criticalLab", "urgent", r"Potassium\W+critically high", 5),
    Expected("noNewData", "watch", "No new data from the phone", None),
    Expected("weightGain", "watch", r"Weight (up|rose by) 2\.5 kg", 4),
    Expected("symptom", "watch", "Shortness of Breath", 5),
    Expected("markedReading", "watch", "low: 76/44", 10, False),
    Expected("highMeanPressure", "watch", r"average(s|:) 153/88", None, False),
    Expected(
        "medicineStopped", "watch", r"No entries of Stoppedol|Stoppedol\W+has had no entry", None, False
    ),
    Expected("fewerDoses", "watch", r"Halvedol\W+(went from 2|Entries for 1 of 2)", None, False),
    Expected("dosesNotTaken", "watch", r"Missedol\W+\d doses? skipped", 5),
    Expected("flaggedLab", "watch", r"Sodium\W+low", 5),
    Expected("trend", "watch", "Walking Speed down", None),
    Expected("outsideRange", "note", "above range: 183", 9, False),
    Expected("symptom", "note", "Headache, mild", 12, False),
    Expected(
        "medicineChanged",
        "note",
        r"First logged dose of \W?Startedol|Startedol.{0,60}First logged dose",
        19,
        False,
    ),
    Expected("amountChanged", "note", r"Doubledol.{0,60}[Cc]hanged from 1.{0,10} to 2", 14, False),
    Expected("careNote", "note", "In hospital", 18, False),
]


@pytest.fixture
def patient(phone, tmp_path):
    return give_every_finding(phone, tmp_path)


def missing(text, expected):
    return [one.pattern for one in expected if not re.search(one.pattern, text)]


def last_week(person, login):
    return " ".join(weekly.lines(Channel(login=login, with_readings=True), person, day(0)))


def test_each_finding_is_in_every_output_that_should_have_it(console, patient, reader):
    assert {one.code for one in EXPECTED} == set(get_args(findings.Code))
    Token.objects.filter(kind="read").update(records=True)
    path = f"/admin/people/{patient.pk}/"

    listed = reader.json("/v1/findings")["findings"]
    for one in EXPECTED:
        matches = [
            (found["code"], found["level"]) for found in listed if re.search(one.pattern, found["text"])
        ]
        assert matches == [(one.code, one.level)], (one.pattern, [found["text"] for found in listed])

    summary = reader.json("/v1/summary", range="30d", format="json")
    whole = {
        "person": words(console.get(path)),
        "report": words(console.get(f"{path}report/")),
        "summary": reader.get("/v1/summary", range="30d").text,
        "summary as JSON": " ".join(found["text"] for found in summary["findings"]),
        "get_summary": str(mcp.call(reader, "get_summary", days=30)),
        "get_findings": str(mcp.call(reader, "get_findings")),
    }
    gaps = {name: missing(text, EXPECTED) for name, text in whole.items()}
    admin = User.objects.get(is_superuser=True)
    gaps["weekly"] = missing(last_week(patient, admin), [one for one in EXPECTED if one.is_of_last_week])
    for ago in {one.days_ago for one in EXPECTED} - {None}:
        page = words(console.get(f"{path}days/{day(ago)}/"))
        gaps[f"{ago} days ago"] = missing(page, [one for one in EXPECTED if one.days_ago == ago])
    assert {name: gap for name, gap in gaps.items() if gap} == {}

    # Home has a line for each of five topics, names the others, and has no notes.
    home = words(console.get("/admin/"))
    lines, _, others = home.partition("Nobody is told")[0].partition("Also:")
    assert len(EXPECTED) - len(missing(lines, EXPECTED)) == 5
    assert not missing(lines, [EXPECTED[0], EXPECTED[1], EXPECTED[4], EXPECTED[5], EXPECTED[6]])
    for topic in ("Symptoms", "Weight", "Breathing", "Medicines", "Walking", "Syncing"):
        assert topic in others
    notes = [one for one in EXPECTED if one.level == "note"]
    assert len(missing(home, notes)) == len(notes)


def test_a_viewer_is_told_of_neither_records_nor_intimate_data(console, patient, phone, reader):
    phone.send(factories.category("PelvicPain", 4, at(5)))
    path = f"/admin/people/{patient.pk}/"
    private = ("Potassium", "Sodium", "Lab results", "In hospital", "Pelvic")
    assert all(word in words(console.get(path)) for word in private)

    login = Grant.objects.create(login=factories.LoginFactory(), person=patient).login
    viewer = logged_in(login)
    pages = ("/admin/", path, f"{path}days/{day(5)}/", f"{path}report/")
    for text in (*(words(viewer.get(page)) for page in pages), last_week(patient, login)):
        assert "192/118" in text
        assert [word for word in private if word in text] == []

    for text in (reader.get("/v1/findings").text, reader.get("/v1/summary", range="30d").text):
        assert "192/118" in text
        assert not re.search("Potassium|Sodium|In hospital", text)
