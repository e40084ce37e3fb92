"""Moods, cycles, bedtimes, wrist temperature and a day's curves, on their pages and in the report."""

from datetime import date, timedelta

from django.urls import reverse

from accounts.models import Person
from ingest import catalog
from ingest.models import Note
from productapi.analysis.clock import usual_time
from productapi.analysis.cycles import periods_and_other_bleeding
from productapi.queries import bedtimes, cycles, moods, sent
from productapi.queries.ranges import Days
from tests.support import factories as f
from tests.support.console import chart, charts_in, in_order, type_path, words
from tests.support.days import at

JUNE = {"from": "2024-06-01", "until": "2024-06-30"}
YEAR = Days(date(2024, 1, 1), date(2024, 12, 31))
LIGHT, MEDIUM, HEAVY, NONE = 2, 3, 4, 5


def flow(day, value=MEDIUM, **fields):
    return f.category("MenstrualFlow", value, f.ms(f"2024-{day} 12:00"), **fields)


def mood(valence, start, *labels):
    detail = {"kind": "dailyMood", "valence": valence, "labels": labels, "associations": ["currentEvents"]}
    return f.special("stateOfMind", start, stateOfMind=detail)


def report(console, person, **params):
    dates = {"from": "2024-06-01", "to": "2024-06-30"}
    return words(console.get(f"/admin/people/{person.pk}/report/", dates | params))


def test_a_messy_log_gives_periods_and_cycles(console, person, phone):
    android = f.category("", 0, f.ms("2024-02-26"), 4 * f.DAY) | {"type": catalog.PERIODS}
    phone.send(
        *(flow(day) for day in ("01-01", "01-02", "01-04", "01-29", "01-30", "02-27", "03-27", "05-22")),
        flow("01-02", HEAVY, **f.PHONE),
        flow("01-15", LIGHT),
        flow("01-28", NONE),
        flow("04-20", NONE),
        f.category("IntermenstrualBleeding", 0, f.ms("2024-02-12")),
        android,
    )
    periods = cycles.within(person, YEAR).periods
    assert [period.cycle_length for period in periods] == [28, 28, 30, 56, None]
    assert periods[0][:2] == (Days(date(2024, 1, 1), date(2024, 1, 4)), HEAVY)
    assert periods[2].days == Days(date(2024, 2, 26), date(2024, 2, 29))

    page = words(console.get(type_path(person, catalog.FLOW), JUNE))
    # June has no entry, and the report must still say when the last period was.
    for text in (page, report(console, person, sections=catalog.FLOW)):
        in_order(
            text, "last logged period began", "28 days: the median of 3 cycles, from 28 to 30", "56 days"
        )
        assert text.count("last logged period began") == 1
    unticked = report(console, person)
    assert "Periods and cycles Update" in unticked and "last logged period" not in unticked
    console.post(type_path(person, catalog.FLOW), {"pin": "yes"})
    assert "22 May 2024 start of the last period" in words(console.get("/admin/"))
    drawn = chart(console, person, catalog.FLOW, period="month", until="2024-01-31")
    assert {bars["name"]: sum(filter(None, bars["values"])) for bars in drawn["series"]} == {
        "Heavy": 1,
        "Medium": 4,
        "Light": 1,
    }


def test_light_days_are_periods_where_nothing_else_is_logged():
    assert periods_and_other_bleeding({1: True, 15: True, 29: True}) == ([(1, 1), (29, 29)], [(15, 15)])


def test_cycles_and_moods_are_hidden_from_those_who_may_not_see_them(person, phone):
    phone.send(flow("06-01"), mood(-1, f.T0))
    assert cycles.within(person, YEAR).periods and moods.within(person, YEAR)
    person.hides_intimate = True
    assert not cycles.within(person, YEAR).last_period and not moods.within(person, YEAR)


def test_mood_is_drawn_as_valence_and_is_in_the_summary(console, person, phone, reader):
    phone.send(mood(-1, at(2, 9), "sad"), mood(-0.8, at(2, 10), "sad", "drained"), mood(-0.7, at(1, 9)))
    drawn = chart(console, person, catalog.MOODS)
    assert drawn["series"][0]["values"][-3:] == [-0.9, -0.7, None]
    assert drawn["headline"] == "Very unpleasant (-0.8) on average"
    for text in (words(console.get(type_path(person, catalog.MOODS))), reader.get("/v1/summary").text):
        in_order(text, "sad (2), drained (1)", "current events (3)")


def test_flow_and_mood_are_typed_in_and_corrected(console, person):
    page, when = f"/admin/people/{person.pk}/readings/", {"time": "2024-06-10T09:00"}
    assert console.post(f"{page}?type={catalog.FLOW}", {"value": HEAVY, **when}).status_code == 302
    assert console.post(f"{page}?type={catalog.MOODS}", {"value": 0, **when}).status_code == 302
    assert cycles.flow_by_day(person, YEAR.last) == {date(2024, 6, 10).toordinal(): HEAVY}
    assert "State of Mind Very unpleasant" in words(console.get(page))

    typed = next(reading for reading in sent.by_hand(person) if catalog.MOODS in reading.samples)
    assert '<option value="0" selected>' in console.get(f"{page}{typed.key}/").text
    console.post(f"{page}{typed.key}/", {"value": 5, **when})
    assert moods.within(person, YEAR).mean_valence == 0.67


def test_times_on_both_sides_of_midnight_are_neighbours():
    assert usual_time([23 * 60, 23 * 60 + 50, 10, 20, 90]) == (10, 23 * 60 + 50, 20)


def test_bedtime_follows_the_wall_clock_when_it_changes(console, person, phone):
    zone = "Europe/Paris"
    Person.objects.filter(pk=person.pk).update(time_zone=zone)
    person.refresh_from_db()
    starts = {"03-30": "03-29 23:40", "03-31": "03-31 00:20", "04-01": "04-01 00:00"}
    for day, start in starts.items():
        phone.send(f.sleep(3, f.ms(f"2024-{start}", zone), f.ms(f"2024-{day} 07:00", zone)))
    phone.send(f.sleep(3, f.ms("2024-04-02 14:00"), f.ms("2024-04-02 15:00")))
    assert bedtimes.within(person, YEAR)[1:] == (3, (0, 1420, 20), (420, 420, 420))
    assert "Usual bedtime: 00:00" in report(console, person, **{"from": "2024-03-01"})


def test_wrist_temperature_is_shown_against_its_baseline(console, person, phone):
    for day, value in enumerate([35.5, 35.4, 35.5, 35.6, 36.0]):
        phone.send(f.quantity(value, f.T0 + day * f.DAY, type=catalog.WRIST_TEMPERATURE))
    nights, baseline = chart(console, person, catalog.WRIST_TEMPERATURE, **JUNE)["series"]
    assert nights["texts"][13] == "36 °C, +0.5 °C from the baseline"
    assert set(baseline["values"]) == {35.5}


def test_a_fever_is_one_line_with_its_dose_and_symptom(console, person, phone):
    phone.send(
        *(f.quantity(v, f.T0 + h * f.HOUR, type=catalog.TEMPERATURE) for h, v in ((8, 39.4), (12, 37.6))),
        *f.pressure(120, 80, f.T0 + f.HOUR),
        *f.pressure(130, 85, f.T0 + 9 * f.HOUR),
        f.dose("taken", f.T0 + 8.5 * f.HOUR, "Paracetamol"),
        f.dose("skipped", f.T0 + 10 * f.HOUR),
        f.category("Headache", 4, f.T0 + 7 * f.HOUR),
        f.category("Nausea", 1, f.T0 + 7 * f.HOUR),
    )
    charts = charts_in(console.get(f"/admin/people/{person.pk}/days/2024-06-10/"))
    assert len(charts) == 2
    assert charts["Body Temperature"]["series"][0]["values"] == [39.4, 37.6]
    assert charts["Body Temperature"]["markers"] == [
        {"points": [420, 420], "text": "07:00: Headache (Severe)"},
        {"points": [510, 510], "text": "08:30: Paracetamol"},
    ]


def test_only_a_childs_report_has_the_last_height(console, person, phone):
    phone.send(f.quantity(1.21, f.T0 - 90 * f.DAY, type=catalog.HEIGHT))
    for years, has_height in ((7, True), (30, False)):
        Person.objects.filter(pk=person.pk).update(born=date(2024, 1, 1) - timedelta(365 * years))
        assert ("Height 121 cm" in report(console, person)) == has_height


def test_androids_kelvin_and_watts_are_shown_in_everyday_units(console, person, phone):
    for name, value, text in (
        ("SkinTemperatureChange", 0.3, "0.3 °C"),
        ("BasalMetabolicRate", 80, "1,652 kcal/day"),
    ):
        phone.send(f.quantity(value, type=f"HealthConnect{name}"))
        assert chart(console, person, f"HealthConnect{name}", **JUNE)["headline"] == f"{text} on average"


def test_the_sleep_goal_is_on_no_page(console, person, phone):
    phone.send(f.quantity(500), f.quantity(8, type=catalog.SLEEP_GOAL, unit="hr"))
    day = console.get(f"/admin/people/{person.pk}/days/2024-06-10/")
    downloads = console.get(reverse("admin:download", args=[person.pk]))
    for text in (words(day), words(downloads), report(console, person)):
        assert "Steps" in text and "Duration Goal" not in text


def test_mood_can_be_laid_over_another_type(console, person, phone):
    phone.send(f.quantity(500), mood(-0.5, f.T0 + f.HOUR))
    over = {"over": type_path(person, catalog.MOODS).split("/")[-2], **JUNE}
    page = words(console.get(type_path(person, f.STEPS), over))
    assert "State of Mind" in page and "Days considered" in page
    assert chart(console, person, f.STEPS, **over)["series"][-1]["values"][8:11] == [None, -0.5, None]


def test_back_after_deleting_a_note_leads_to_the_notes(console, person):
    console.post(reverse("admin:notes", args=[person.pk]), {"text": "Flu", "first": "2024-06-10"})
    page = reverse("admin:note", args=[person.pk, Note.objects.get().pk])
    console.post(page, {"delete": ""})
    assert "That note is no longer here." in words(console.get(page, follow=True))


def test_a_test_is_told_by_its_result(console, person, phone):
    name, negative, positive = "PregnancyTestResult", 1, 2
    phone.send(f.category(name, negative, f.T0 - f.DAY), f.category(name, positive))
    identifier, latest = catalog.CATEGORY + name, "Positive on 10 Jun 2024, the latest of 2"
    drawn = chart(console, person, identifier, **JUNE)
    assert drawn["headline"] == latest and "Positive (1), Negative (1)" in drawn["detail"]
    assert latest in report(console, person, sections=identifier)


def test_a_cycle_starts_on_the_day_that_healthkit_marks(person, phone):
    marked = {"metadata": {"HKMenstrualCycleStart": True}}
    phone.send(
        flow("01-01", **marked), flow("01-02", **marked), flow("01-27", LIGHT), flow("01-29", **marked)
    )
    found = cycles.within(person, YEAR)
    assert [period.cycle_length for period in found.periods] == [28, None]
    assert found.other_bleeding == [Days(date(2024, 1, 27), date(2024, 1, 27))]


def test_a_dose_without_a_unit_is_no_bare_number(console, person, phone):
    phone.send(f.special("medicationDose"))
    assert "Taken 2 per dose" in words(console.get(f"/admin/people/{person.pk}/days/2024-06-10/"))


def test_a_unit_cannot_wrap_away_from_its_number(console, person, phone):
    phone.send(f.quantity(70.5, type=f.WEIGHT))
    assert "<td>70.5\N{NO-BREAK SPACE}kg</td>" in console.get(type_path(person, f.WEIGHT), JUNE).text
