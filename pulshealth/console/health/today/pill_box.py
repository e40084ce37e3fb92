"""Sorts the doses around now under Today's headings."""

from dataclasses import dataclass, field
from hashlib import sha256
from uuid import uuid4

from django.utils.translation import gettext

from accounts.models import Person
from ingest import display
from ingest.care.entries import TAKEN
from ingest.care.pillbox import Logged
from ingest.instants import HOUR, local_date
from productapi.queries import pillbox
from productapi.queries.pillbox import AsNeeded, DueDose
from productapi.queries.ranges import Span, last_days, now, today
from productapi.text.pillbox import amount_text

# A dose is "due now" from this long before its time, until this long after it.
EARLY, LATE = HOUR, 4 * HOUR
# Last evening's doses stay on the page for this long.
LOOK_BACK = 12 * HOUR


@dataclass
class Line:
    medicine: DueDose | AsNeeded
    amount: str
    # When it is due, or when an as-needed medicine was last taken.
    when: str = ""
    logged: Logged | None = None
    logged_text: str = ""


@dataclass
class PillBox:
    day: str
    due: list[Line] = field(default_factory=list)
    earlier: list[Line] = field(default_factory=list)
    later: list[Line] = field(default_factory=list)
    logged: list[Line] = field(default_factory=list)
    as_needed: list[Line] = field(default_factory=list)
    # Yesterday's other doses that are not logged, or were logged only today.
    yesterday: list[Line] = field(default_factory=list)
    tap_id: str = field(default_factory=lambda: uuid4().hex)

    def state(self) -> str:
        """Changes when anything that is shown changes, so that an open page knows when to redraw."""
        shown = (self.day, self.due, self.earlier, self.later, self.logged, self.as_needed, self.yesterday)
        return sha256(repr(shown).encode()).hexdigest()

    def is_empty(self) -> bool:
        return not (self.due or self.earlier or self.later or self.logged or self.as_needed)


def of_person(person: Person) -> PillBox:
    box, instant = PillBox(today(person).isoformat()), now()
    day = last_days(person, 1).span(person.zone)
    since_yesterday = last_days(person, 2).span(person.zone)
    doses = pillbox.due(person, Span(since_yesterday.start, max(day.end, instant + EARLY)))
    # Only a medicine's newest dose is due, so that one tap never logs two of it.
    newest = {dose.key: dose.due_us for dose in doses if dose.due_us <= instant + EARLY}
    for dose in doses:
        line = Line(dose, amount_text(dose.amount, dose.form), when_text(person, dose.due_us), dose.logged)
        if dose.logged:
            line.logged_text = logged_text(person, dose.logged)
        if dose.due_us < min(day.start, instant - LOOK_BACK):
            # Kept apart, so that nobody takes it for today's dose.
            if not dose.logged or dose.logged.time_us >= day.start:
                box.yesterday.append(line)
        elif dose.logged:
            box.logged.insert(0, line)
        elif dose.due_us > instant + EARLY:
            box.later.append(line)
        elif dose.due_us == newest[dose.key] and dose.due_us >= instant - LATE:
            box.due.append(line)
        else:
            box.earlier.append(line)
    for medicine in pillbox.as_needed(person):
        line = Line(medicine, amount_text(medicine.amount, medicine.form))
        if medicine.last:
            line.logged_text = gettext("Last dose: %(when)s, logged by %(who)s.") % _facts(
                person, medicine.last
            )
            # An older dose is history, which a slip of the finger should not delete.
            if medicine.last.time_us > instant - LOOK_BACK:
                line.logged = medicine.last
        box.as_needed.append(line)
    return box


def when_text(person: Person, instant: int) -> str:
    time = {"time": display.time(instant, person.zone)}
    days_ago = (today(person) - local_date(instant, person.zone)).days
    if days_ago == 0:
        return gettext("today at %(time)s") % time
    if days_ago == 1:
        return gettext("yesterday at %(time)s") % time
    if days_ago == -1:
        return gettext("tomorrow at %(time)s") % time
    return display.moment(instant, person.zone)


def _facts(person: Person, logged: Logged) -> dict[str, str]:
    return {"when": when_text(person, logged.time_us), "who": logged.by or gettext("someone")}


def logged_text(person: Person, logged: Logged) -> str:
    facts = _facts(person, logged)
    if logged.status == TAKEN:
        return gettext("Taken. Logged by %(who)s, %(when)s.") % facts
    return gettext("Skipped. Logged by %(who)s, %(when)s.") % facts
