"""The report for a doctor."""

import pytest

from accounts.models import Grant, Person, Pin, Token
from ingest import catalog
from ingest.models import SampleType
from tests.support import bodies, exports, mcp
from tests.support import factories as f
from tests.support.clinical import import_records, lab
from tests.support.console import in_order, logged_in, type_path, words
from tests.support.days import at, day_ago, scheduled
from tests.support.factories import DAY, HOUR, MINUTE, T0
from tests.support.findings import give_every_finding

JUNE = {"from": "2024-06-01", "to": "2024-06-30"}


@pytest.fixture
def path(person):
    return f"/admin/people/{person.pk}/report/"


def paper(response):
    return words(response).rpartition("Health report:")[2]


def test_page_one_and_then_the_forms(console, person, phone, path, tmp_path):
    phone.send(
        *f.a_worrying_day(),
        *f.pressure(130, 70, T0 + 19 * HOUR),
        *f.pressure(250, 150, T0 + 21 * DAY),
        f.category("Dizziness", 4),
        f.quantity(4000),
        f.quantity(6000, T0 + DAY),
        f.quantity(8, type=f"{f.Q}InsulinDelivery"),
        f.quantity(500, type=f"{f.Q}DietaryWater"),
        {"profile": {"name": "Made-up Elder", "dateOfBirth": f.ms("1946-01-15")}},
    )
    import_records(person, tmp_path, lab())
    page = paper(console.post(path, JUNE | {"questions": "Why so dizzy?"}))
    in_order(
        page,
        "Made-up Elder Date of birth: 15 Jan 1946. 1 Jun 2024 to 30 Jun 2024",
        "To watch Falls 2 falls (10 Jun 2024, 14:00; 10 Jun 2024, 08:00).",
        "Blood Pressure very high: 192/118 mmHg on 10 Jun 2024, 09:00.",
        "Body Temperature high: 38.5 °C",
        "Dizziness, severe",
        "Why so dizzy?",
        "Made-up pill · 3 skipped, 1 as needed",
        "Steps 5,000 a day 4,000 6,000 6,000 2 whole days",
        "Insulin Delivery 8 IU a day",
        "Potassium: 4.2 mmol/L",
        # (122 + 192 + 150) / 3 and (79 + 118 + 95) / 3
        "Morning, 04:00 to 12:00 155/97 mean of 3 readings Evening, 17:00 to 00:00 130/70 mean of 1 reading",
        "Highest systolic 192/118 Mon 10 Jun 2024, 09:00",
        "07:00 122/79 09:00 192/118▲ 11:00 150/95 19:00 130/70",
        "Midday, 10:00 to 15:00 2 172.5 mg/dL 100 mg/dL 245 mg/dL",
        "Atrial fibrillation: 1",
        "not in this report: Water.",
    )
    assert "250" not in page and "Apple Health" not in page


def test_an_unticked_section_is_nowhere_but_in_the_last_line(console, phone, path):
    phone.send(*f.a_worrying_day())
    page = paper(console.get(path, JUNE | {"sections": "glucose"}))
    assert "245 mg/dL" in page and not any(
        text in page for text in ("192", "2 falls", "pill", "fibrillation")
    )
    assert "not in this report: Blood pressure," in page
    bundle = console.post(path, JUNE | {"sections": "glucose", "fhir": ""}).text
    assert "2339-0" in bundle and "85354-9" not in bundle


def test_a_pinned_type_is_included_and_labs_need_the_right(person, phone, path, tmp_path):
    phone.send(f.quantity(500, type=f"{f.Q}DietaryWater"))
    import_records(person, tmp_path, lab())
    login = Grant.objects.create(login=f.LoginFactory(), person=person).login
    water = SampleType.objects.get(identifier=f"{f.Q}DietaryWater")
    Pin.objects.create(login=login, person=person, type_id=water.pk)
    assert "Water 500 mL" in paper(logged_in(login).get(path, JUNE))
    for form in ({}, {"sections": "records"}, {"sections": "records", "fhir": ""}):
        assert "Potassium" not in logged_in(login).post(path, JUNE | form).text


def test_a_shortened_list_keeps_its_extremes(console, phone, path):
    many = (half for n in range(200) for half in f.pressure(185, 100, T0 + n * DAY))
    phone.send(*f.pressure(231, 131, T0 - DAY), *many)
    marked = paper(console.get(path, {"from": "2024-06-01", "to": "2025-05-31"})).partition(
        "Marked readings: 201"
    )[2]
    assert "231/131▲" in marked and marked.count("185/100") == 23


def test_a_changed_dose_is_said(console, phone, path):
    doses = [scheduled("taken", age) for age in range(1, 20)]
    for age, one in enumerate(doses, 1):
        one["medicationDose"] |= {"doseQuantity": 10 if age < 6 else 5, "doseUnit": "mg"}
    phone.send(*doses)
    in_order(
        paper(console.get(path)), "Made-up pill, 10 mg · 19 taken", f"from 5 mg to 10 mg on {day_ago(5).day} "
    )


def test_the_glucose_page_and_the_report_have_the_monitors_figures(console, person, phone, path):
    values = [50, 60, 60] + [100] * 17
    phone.send(
        *(f.quantity(v, at(2, 3) + 5 * n * MINUTE, type=catalog.GLUCOSE) for n, v in enumerate(values))
    )
    for page in (console.get(path), console.get(type_path(person, catalog.GLUCOSE))):
        in_order(
            words(page),
            "too little data",
            "70 to 180 85% over 70%",
            "under 54 5% under 1%",
            "Mean over time 93.5 mg/dL",
            "GMI 5.5%",
            "0% was above range, and 15% below",
            "03:00 15 min 50 mg/dL Level 1",
        )


def test_a_typed_birth_date_outlasts_a_sync_and_a_name_stays_text(console, person, phone, path):
    console.post(
        f"/admin/accounts/person/{person.pk}/change/", {"label": '"}</style><b>', "born": "1946-01-15"}
    )
    phone.send({"profile": {"name": None}})
    page = console.get(path)
    assert (
        "15 Jan 1946" in paper(page)
        and "</style><b>" not in page.text
        and Person.objects.get().birth_us is None
    )


def test_a_bad_range_is_explained(console, path):
    assert "before the first day" in words(console.get(path, {"from": "2024-06-02", "to": "2024-06-01"}))
    assert "ten years at most" in words(console.get(path, {"from": "2000-01-01", "to": "2024-06-01"}))


def test_a_number_of_tablets_is_not_run_together_with_how_often(console, phone, path):
    doses = [scheduled("taken", age, hour) for age in range(1, 5) for hour in (1, 3)]
    for one in doses:
        one["medicationDose"] |= {"doseQuantity": 1, "doseUnit": "count"}
    phone.send(*doses)
    assert "Made-up pill, 1 per dose, 2 times a day · 8 taken" in paper(console.get(path))


def test_the_report_leads_with_what_is_urgent_and_each_topic(console, phone, path, tmp_path):
    give_every_finding(phone, tmp_path)
    lead = paper(console.post(path, {"questions": "Why?"})).partition("The family's questions")[0]
    urgent, _, to_watch = lead.partition("To watch")
    for text in ("Fall", "Atrial fibrillation", "Irregular", "Fainting", "192/118", "45 mg/dL", "6.8"):
        assert text in urgent
    for text in ("76/44", "2.5 kg", "Breath", "Walking Speed", "Stoppedol", "Sodium", "No new", "hospital"):
        assert text in to_watch


def test_the_summary_has_the_findings_that_a_token_may_read(phone, reader, tmp_path):
    give_every_finding(phone, tmp_path)
    for sees_records in (False, True):
        token = Token.objects.get(kind="read")
        token.records = sees_records
        token.save()
        summary = reader.json("/v1/summary", format="json", range="30d")
        assert summary["findings"] == reader.json("/v1/findings")["findings"]
        pages = reader.get("/v1/summary?range=30d").text, mcp.call(reader, "get_summary", days=30)["markdown"]
        for page in pages:
            in_order(page, "## Urgent", "Fainting", "## To watch", "2.5 kg", "## Also noted")
            assert ("Potassium" in page) == ("In hospital" in page) == sees_records


def test_any_questions_are_printed(console, phone, path):
    phone.send(*f.a_worrying_day())
    page = paper(console.post(path, JUNE | {"questions": "Why so dizzy?\n" * 500 + "\0The last?"}))
    assert "192/118" in page and page.count("Why so dizzy?") == 500 and "The last?" in page


def test_a_type_without_samples_in_the_dates_has_no_row(console, phone, path):
    resting = catalog.RESTING_HEART_RATE
    phone.send(*(f.quantity(70 if age < 40 else 60, at(age, 9), type=resting) for age in range(8, 150)))
    page = paper(console.get(path, {"from": day_ago(5)}))
    assert "Resting Heart Rate up" in page and "Recorded" not in page and "Measurements" not in page


@pytest.mark.parametrize(("grouping", "hour", "hours"), [("days", 0, ""), ("hours", 9, "09:00 to 10:00")])
def test_a_buckets_start_is_no_readings_time(console, phone, reader, path, grouping, hour, hours):
    start = at(2) // DAY * DAY + hour * HOUR
    low = {"date": exports.stamp(start), "Min": 45, "Avg": 100, "Max": 120}
    bodies.export(phone, {"name": "blood_glucose", "units": "mg/dL", "data": [low]}, grouping=grouping)
    listed = paper(console.get(path)).partition("Blood Glucose outside")[2]
    assert f"{day_ago(2):%-d %b %Y}, {hours}".strip(", ") + " 45 mg/dL" in listed
    assert f"lowest 45 mg/dL on {day_ago(2)} {hours}".strip() + "," in reader.get("/v1/summary").text
    glucose = reader.json("/v1/summary", format="json")["vitals"]["glucose"]
    assert glucose["lowestUntil"] == start + (HOUR if hours else DAY)
    assert mcp.call(reader, "get_vitals_and_events")["vitals"][0]["lowest_until"]
