from productapi.analysis.schedule import days_without_entry
from tests.support import factories as f
from tests.support.days import at, day_ago, scheduled

ONE, OTHER = f.new_uuid().lower(), f.new_uuid().lower()


def adherence(reader):
    return reader.json("/v1/medications/adherence", start=at(60), end=at(-3))["medications"]


def test_each_dose_counts_once(phone, reader):
    phone.send(
        *(scheduled(status, 5, late=n) for n, status in enumerate(["snoozed", "snoozed", "taken"])),
        *(scheduled("snoozed", 4, late=n) for n in range(2)),
        scheduled("notInteracted", 3),
        scheduled("skipped", 2),
        scheduled("notLogged", -2),
        f.dose("taken", at(1)),
    )
    counts = {"taken": 1, "skipped": 1, "notLogged": 2, "asNeeded": 1, "lastTaken": at(1)}
    (row,) = adherence(reader)
    assert row.items() >= {"medication": "Made-up pill", "medicationID": None, **counts}.items()
    assert (
        "In all: 2 taken, 1 skipped, 2 not logged (1 of those taken as needed)"
        in reader.get("/v1/summary").text
    )


def test_a_medicine_is_its_id_and_can_be_named_and_joined(phone, reader, console, person):
    phone.send(scheduled("taken", 3, name=None, id=ONE), scheduled("taken", 2, name=None, id=OTHER))
    phone.send(scheduled("snoozed", 3, name=None, id=OTHER))
    assert {one["medicationID"] for one in adherence(reader)} == {ONE, OTHER}
    path = f"/admin/people/{person.pk}/medicines/"
    first, second = (course.key for course, _ in console.get(path).context["courses"])
    console.post(path, {"key": first, "name": "<b>Blue</b>"})
    console.post(path, {"key": second, "same_as": first})
    assert [(one["medication"], one["taken"], one["notLogged"]) for one in adherence(reader)] == [
        ("<b>Blue</b>", 2, 0)
    ]
    assert "<b>Blue" not in console.get(path).text
    console.post(path, {"key": first, "separate": ""})
    assert len(adherence(reader)) == 2


def test_the_summary_says_that_a_medicine_has_stopped(phone, reader):
    phone.send(*(scheduled("taken", age) for age in range(12, 27)))
    assert f"Made-up pill has had no entry since {day_ago(12):%-d %b %Y}" in reader.get("/v1/summary").text
    stopped = reader.json("/v1/summary", format="json")["stoppedMedicines"]
    assert stopped == [{"medication": "Made-up pill", "lastEntry": str(day_ago(12))}]


def test_due_days_follow_the_schedule():
    assert days_without_entry([1, 2, 3, 5], 7) == [4, 6, 7]
    assert days_without_entry([1, 8, 15], 28) == [22]
    assert days_without_entry([1, 3, 5, 8, 10, 12, 15, 17], 23) == [19, 22]
    assert days_without_entry([1, 2], 9) == []
