"""The made-up grandparent's pill box: medicines that are not in the Health app, and their doses."""

from datetime import timedelta
from uuid import uuid4

from ingest import feeds
from ingest.batch import NewDoseAuthor, Plan
from ingest.care import doses, plans
from ingest.care.entries import TAKEN
from ingest.feeds import Form
from ingest.feeds.uuids import uuid_for
from ingest.instants import DAY, HOUR, MINUTE, local_date, local_day, midnight
from ingest.store.deliveries import put_by_hand
from ingest.store.write import Write

AUTHOR = "The demo"
DAYS = 28
# Each one's strength, form, and hours of the day.
MEDICINES = {
    "stomach capsule": ("20 mg", "capsule", [8]),
    "calcium tablet": ("500 mg", "tablet", [8, 13]),
    "cholesterol tablet": ("40 mg", "tablet", [20]),
    "painkiller": ("500 mg", "tablet", []),
}
# In days before today.
NOT_LOGGED_AT_NOON, IN_PAIN = (9,), (1, 2, 12)


def fill(write: Write, days: int, now: int) -> None:
    """Lists the medicines and logs their doses, except those of the last half hour."""
    zone = write.person.zone
    first_day = local_date(now, zone) - timedelta(min(days, DAYS) - 1)
    since_us = midnight(first_day.toordinal(), zone)
    entries = []
    for name, (strength, form, hours) in MEDICINES.items():
        plan = Plan(
            uuid=uuid4(),
            medicine=uuid4(),
            since_us=since_us,
            name=f"Made-up {name}",
            strength=strength,
            amount=1,
            form=form,
            times=tuple(60 * hour for hour in hours),
            weekdays=(),
            every_days=1,
            first_day=first_day,
            last_day=None,
            is_stopped=False,
            author=AUTHOR,
        )
        plans.add_plans(write, [plan])
        for due_us, taken_us in _taken(plan, now, zone):
            uuid = uuid_for(feeds.BY_HAND, Form.SAMPLE, (name, taken_us))
            entries.append(doses.entry_for(uuid, plan, due_us, TAKEN, taken_us, zone))
    put_by_hand(write, entries)
    doses.add_authors(write, [NewDoseAuthor(entry.uuid, AUTHOR) for entry in entries])


def _taken(plan: Plan, now: int, zone: str) -> list[tuple[int | None, int]]:
    """Returns when each dose was due, and when it was taken."""
    today = local_day(now, zone)
    taken: list[tuple[int | None, int]] = []
    if not plan.times:
        for age in IN_PAIN:
            if (at_us := midnight(today, zone) - age * DAY + 19 * HOUR) >= plan.since_us:
                taken.append((None, at_us))
    forgotten = {midnight(today - age, zone) + 13 * HOUR for age in NOT_LOGGED_AT_NOON}
    for slot in plans.slots((plan,), plan.since_us, now - 30 * MINUTE, zone):
        if slot.time_us not in forgotten:
            taken.append((slot.time_us, slot.time_us + 10 * MINUTE))
    return taken
