"""The medicine list's doses: what is due, and what is taken as needed. `ingest/care/doses.py` logs them.

Nothing here is kept between requests, so an answer is as new as the last tap.
`productapi.text.pillbox.amount_text(dose.amount, dose.form)` words an amount, such as "2 tablets".
"""

from datetime import date
from typing import NamedTuple
from uuid import UUID

from accounts.models import Person
from ingest.batch import Plan
from ingest.care import pillbox, plans
from ingest.care.doses import LAST_TAKEN_WITHIN
from ingest.care.pillbox import Logged
from ingest.care.plans import Versions
from ingest.instants import DAY, local_date
from ingest.models import MedicinePlan
from productapi.queries.ranges import Days, Span, now, today


class DueDose(NamedTuple):
    # The medicine's. With `due_us` it names the dose.
    key: str
    name: str
    # As it was typed, such as "5 mg". It may be empty.
    strength: str
    # How many of `form`, which is a `MedicinePlan.Form`.
    amount: float
    form: str
    due_us: int
    # `medicines.TAKEN`, `SKIPPED` or `NOT_LOGGED`. A dose that is still to come is not logged too.
    status: str
    # Who logged it and when, here or in a joined medicine of the Health app. None if it is not logged.
    logged: Logged | None


class AsNeeded(NamedTuple):
    key: str
    name: str
    strength: str
    amount: float
    form: str
    # The last dose taken, if there was one within a year.
    last: Logged | None
    times_in_24_hours: int

    @property
    def last_entry(self) -> str:
        """What a page sends back to `doses.log_as_needed`, to say which dose it showed as the last."""
        return self.last.entry if self.last else ""


def listed(person: Person) -> dict[str, Versions]:
    """Returns each listed medicine's versions by its key, in the order of their names. Ended ones too."""
    by_key = plans.listed(person.pk)
    return dict(sorted(by_key.items(), key=lambda item: (item[1][-1].name.casefold(), item[0])))


def listed_in(person: Person, days: Days) -> dict[str, Plan]:
    """Returns the medicines that were on the list on any of these days, each as it was on the last one."""
    end_us = days.span(person.zone).end
    by_key = {}
    for key, versions in listed(person).items():
        plan = plans.plan_at(versions, end_us - 1)
        has_begun = plan.since_us < end_us and plan.first_day <= days.last
        last_day = ended_on(person, plan, days.last)
        if has_begun and (last_day is None or last_day >= days.first):
            by_key[key] = plan
    return by_key


def ended_on(person: Person, plan: Plan, day: date) -> date | None:
    """Returns the day on which a plan ended, if it has by this day."""
    if plan.is_stopped:
        return local_date(plan.since_us, person.zone)
    if plans.has_ended(plan, min(day, today(person))):
        return plan.last_day
    return None


def due(person: Person, span: Span) -> list[DueDose]:
    """Returns the listed medicines' scheduled doses that are due in the span, by time and then by name.

    The span may reach into the future, and must have an end.
    """
    scheduled = []
    for key, box in pillbox.boxes(person, listed(person), span.start, span.end).items():
        scheduled += [(key, slot.plan, dose) for slot, dose in box.due]
    logged = pillbox.who_logged(person, [dose for _, _, dose in scheduled])
    doses = [
        DueDose(
            key, plan.name, plan.strength, plan.amount, plan.form, dose.time_us, dose.status, logged.get(dose)
        )
        for key, plan, dose in scheduled
    ]
    return sorted(doses, key=lambda dose: dose.due_us)


def as_needed(person: Person) -> list[AsNeeded]:
    """Returns the medicines that are listed as taken when needed and are in use today, by name."""
    by_key = listed(person)
    wanted = {}
    for key, versions in by_key.items():
        if not versions[-1].times and plans.is_in_use(versions[-1], today(person)):
            wanted[key] = versions
    medicines = []
    for key, box in pillbox.boxes(person, wanted, now() - LAST_TAKEN_WITHIN, now() + DAY).items():
        plan, taken = wanted[key][-1], pillbox.taken(box)
        last = next(iter(pillbox.who_logged(person, taken[-1:]).values()), None)
        lately = sum(dose.logged_us > now() - DAY for dose in taken)
        medicines.append(AsNeeded(key, plan.name, plan.strength, plan.amount, plan.form, last, lately))
    return medicines


def page_keys(person: Person) -> dict[UUID, int]:
    """Returns the row id of each version, by its UUID. A link to a medicine has that of any version."""
    return dict(MedicinePlan.objects.filter(person=person).values_list("uuid", "pk"))
