"""A medicine's last dose, schedule and end, in each place that speaks of them."""

from datetime import timedelta

import pytest

from accounts.models import Grant
from ingest import display
from ingest.care.entries import key_of
from ingest.models import Medicine
from productapi.analysis.schedule import days_without_entry, last_before_fewer
from pulshealth.models import Rule
from tests.support import factories as f
from tests.support.alerts import watch
from tests.support.console import chart, logged_in, words
from tests.support.days import at, daily, day_ago, scheduled
from tests.support.takeouts import import_takeout, takeout_of

KEY = key_of(None, "Made-up pill")


@pytest.fixture
def page(person):
    return f"/admin/people/{person.pk}/medicines/"


def taken(ages, **fields):
    return [scheduled("taken", age, **fields) for age in ages]


def adherence(reader, first_age=60):
    return reader.json("/v1/medications/adherence", start=at(first_age), end=at(-1))["medications"]


def markers(console, person, phone):
    phone.send(*daily(f.WEIGHT, lambda age: 80, range(2)))
    return [marker["text"] for marker in chart(console, person, f.WEIGHT)["markers"]]


def report(console, person):
    return words(console.get(f"/admin/people/{person.pk}/report/"))


def end(client, page, age):
    return client.post(page, {"key": KEY, "end": "", "last_day": day_ago(age)}, follow=True)


def test_the_last_dose_is_the_last_taken(console, person, phone, reader, page):
    phone.send(*taken(range(12, 20)), *(scheduled("skipped", age) for age in range(5, 12)))
    last = display.day(day_ago(12))
    response = console.get(page)
    assert f"compare/?from={day_ago(19)}" in response.text and f"compare/?from={day_ago(12)}" in response.text
    assert f"last taken on {display.day(day_ago(12), '{day}')}" in words(
        console.get(f"/admin/people/{person.pk}/")
    )
    assert f"Last dose {last}" in report(console, person)
    assert "Made-up pill has had no entry since" in reader.get("/v1/summary").text
    assert markers(console, person, phone)[-1] == f"{last}: Last dose of Made-up pill"


def test_daily_to_weekly_is_a_new_schedule(console, person, phone, reader, page):
    phone.send(*taken([*range(26, 60), 19, 12, 5]))
    change = f"Changed from daily to weekly after {display.day(day_ago(26))}"
    assert "Nothing needs attention" in words(console.get("/admin/"))
    for text in (words(console.get(page)), report(console, person)):
        assert change in text and "no entry on" not in text and "No entry since" not in text
    assert adherence(reader)[0]["schedule"] == {"everyDays": 7, "weekdays": None}
    assert "stoppedMedicines" not in reader.json("/v1/summary", format="json")
    assert markers(console, person, phone)[-1].endswith("Made-up pill changed from daily to weekly")


@pytest.mark.parametrize(
    ("days", "last", "missing"),
    [
        ([*range(1, 11), 13, 20, 27], 41, [34, 41]),
        ([1, 8, 15, 22, 23, 24, 25], 27, [26, 27]),
        ([*range(1, 11), 12, 14, 15], 15, [11, 13]),
        ([*range(1, 16), 17, 19, 22, 24, 26, 29, 31, 33, 36], 42, [38, 40]),
        ([1, 32, 60, 91, 121], 150, []),
    ],
    ids=["to weekly", "to daily", "two gaps", "to three weekdays", "monthly"],
)
def test_due_days_follow_the_schedule_of_their_time(days, last, missing):
    assert days_without_entry(days, last) == missing


def test_fewer_doses_must_last():
    assert last_before_fewer([2, 2, 2, 1, 1]) == 2
    for counts in ([2, 2, 2, 1], [2, 2, 2, 1, 1, 2], [1, 1, 1, 2, 2], [1, 1, 1, 2, 1, 1], [2, 1], []):
        assert last_before_fewer(counts) is None


def test_one_of_two_daily_doses_ending_is_noticed(console, channel, hook, person, phone, reader, page):
    Rule.objects.create(person=person, kind="skipped")
    phone.send(*taken(range(1, 20), hour=8), *taken(range(6, 20), hour=20))
    assert "went from 2 doses a day to 1" in words(console.get("/admin/"))
    for text in (words(console.get(page)), reader.get("/v1/summary").text):
        assert "Entries for 1 of 2 daily doses after" in text
    assert "from 1 dose, 2 times a day to 1 dose" in report(console, person)
    watch()
    watch()
    (message,) = hook.received
    assert "1 of its 2 daily doses" in message["message"] and "pill" not in message["message"]


def test_a_report_leaves_out_a_course_that_stopped_before_it(console, person, phone):
    phone.send(*taken(range(100, 130), name="Old pill"), *taken(range(20, 100), name="New pill"))
    text = report(console, person)
    assert "New pill" in text and "Old pill" not in text and "no entry on" not in text


def test_not_logged_after_taken_undoes_it(phone, reader):
    statuses = {3: ["taken", "notLogged"], 2: ["taken", "notLogged", "taken"], 1: ["taken", "snoozed"]}
    for age, entries in statuses.items():
        phone.send(*reversed([scheduled(status, age, late=late) for late, status in enumerate(entries)]))
    (row,) = adherence(reader)
    assert (row["taken"], row["notLogged"]) == (2, 1)


def test_an_ended_course_is_quiet_until_a_dose_is_taken(console, channel, hook, person, phone, reader, page):
    Rule.objects.create(person=person, kind="skipped")
    phone.send(*taken(range(10, 20)), scheduled("notInteracted", 6), scheduled("skipped", 2))
    end(console, page, 10)
    watch()
    assert not hook.received and "Nothing needs attention" in words(console.get("/admin/"))
    (row,) = adherence(reader)
    assert (row["taken"], row["skipped"], row["notLogged"], row["endedOn"]) == (10, 0, 0, str(day_ago(10)))
    assert "Made-up pill: Course ended" in reader.get("/v1/summary?range=14d").text
    assert "In all:" not in reader.get("/v1/summary?range=7d").text

    phone.send(*taken([1]), scheduled("skipped", 0))
    (row,) = adherence(reader)
    assert (row["taken"], row["skipped"], row["endedOn"]) == (11, 1, None)
    assert "11 taken, 1 skipped " in words(console.get(page))
    end(console, page, 1)
    assert "no entry on" not in words(console.get(page))
    console.post(page, {"key": KEY, "not_ended": ""})
    assert Medicine.objects.get().course_ends == [str(day_ago(10))]


def test_a_course_taken_up_long_ago_counts_its_skipped_doses(phone, person, reader):
    Medicine.objects.create(person=person, key=KEY, course_ends=[str(day_ago(300))])
    phone.send(*taken([300, 200]), scheduled("skipped", 2))
    assert adherence(reader, 5)[0]["skipped"] == 1


def test_a_carer_may_end_a_course_on_a_possible_day(person, phone, page):
    phone.send(*taken(range(5, 9)))
    viewer, carer = (
        logged_in(Grant.objects.create(login=f.LoginFactory(), person=person, carer=is_carer).login)
        for is_carer in (False, True)
    )
    assert end(viewer, page, 5).status_code == 403
    assert carer.post(page, {"key": KEY, "name": "Other"}).status_code == 403
    assert "in the future" in words(end(carer, page, -1))
    assert "has a dose on" in words(end(carer, page, 6))
    assert not Medicine.objects.exists()
    assert "The course ended on" in words(end(carer, page, 5))


@pytest.mark.parametrize("age", range(7))
def test_earlier_and_later_skip_no_day(console, phone, page, age):
    phone.send(*taken(range(130)))

    def shown(until):
        context = console.get(page, {"until": until}).context
        cells = context["groups"][0][1][0]["cells"]
        return cells[0]["date"], cells[-1]["date"], context["earlier"], context["later"]

    first, last, earlier, later = shown(day_ago(50 + age))
    assert shown(earlier)[1] == first - timedelta(1)
    assert shown(later)[0] <= last + timedelta(1)


def test_a_takeout_keeps_ends_stops_and_amounts(console, person, phone, page):
    phone.send(
        *taken(range(5, 9)),
        *taken(range(60, 70), name="Old pill"),
        *taken(range(1, 20), hour=8, name="New pill"),
        *taken(range(1, 20), hour=20, name="New pill"),
    )
    end(console, page, 5)
    copy = f.PersonFactory()
    import_takeout(copy, takeout_of(person))
    groups = console.get(f"/admin/people/{copy.pk}/medicines/").context["groups"]
    names = {title: [str(card["course"]) for card in cards] for title, cards in groups}
    assert names == {"Current": ["New pill"], "Past": ["Made-up pill", "Old pill"]}
    text = report(console, copy)
    assert f"Course ended {display.day(day_ago(5))}" in text and "New pill, 1 dose, 2 times a day" in text
