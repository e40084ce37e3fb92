"""An import's report: how many rows of each type were added, already present or skipped.

It is stored in English, and translated when it is shown.
"""

from collections import Counter, defaultdict
from datetime import date
from typing import Any

from django.utils.translation import gettext, gettext_noop

from accounts.models import Person
from ingest import catalog, display, numbers, reasons
from ingest.files.errors import BadExport
from ingest.instants import LAST_DAY, birth_day, utc_day
from ingest.models import Import

ROUTES = gettext_noop("Routes")
SERIES = gettext_noop("Workout Series")
CLINICAL = gettext_noop("Clinical Records")
# Data that is commonly skipped, under the name that its file gives it. Listed here to be translated.
NAMED_BY_FILES = (
    gettext_noop("Audiogram"),
    gettext_noop("Vision Prescription"),
    gettext_noop("Exercise laps"),
    gettext_noop("Exercise route"),
)
ADDED, PRESENT = "added", "present"
MAX_LINES = 5_000
Line = dict[str, Any]


class Report:
    def __init__(self) -> None:
        # By type, and then by ADDED, PRESENT or the reason for skipping.
        self.counts: Counter[tuple[str, str]] = Counter()

    def count(self, subject: str, outcome: str, rows: int = 1) -> None:
        if rows:
            self.counts[subject[:200], outcome] += rows

    def skip(self, subject: str, reason: str) -> None:
        self.count(subject, reason)

    def all_skipped(self) -> bool:
        return bool(self.counts) and not any(outcome in (ADDED, PRESENT) for _, outcome in self.counts)

    def check_size(self) -> None:
        if len(self.counts) > MAX_LINES:
            message = gettext("The file has over %(limit)s different types and errors. It may be damaged.")
            raise BadExport(message % {"limit": numbers.written(MAX_LINES)})

    def lines(self) -> list[Line]:
        by_subject: dict[str, dict[str, int]] = defaultdict(dict)
        for (subject, outcome), rows in self.counts.items():
            by_subject[subject][outcome] = rows
        found: list[Line] = [
            {
                "type": subject,
                "name": catalog.display_name(subject),
                ADDED: outcomes.pop(ADDED, 0),
                PRESENT: outcomes.pop(PRESENT, 0),
                "skipped": sum(outcomes.values()),
                "reasons": sorted(outcomes.items()),
            }
            for subject, outcomes in by_subject.items()
        ]
        return sorted(found, key=lambda line: line["name"].lower())


def translated(lines: list[Line]) -> list[Line]:
    """Stored lines in the active language."""
    shown = []
    for line in lines:
        if line["type"] in catalog.entries():
            name = display.type_name(line["type"])
        else:
            name = reasons.translated(line["name"])
        skipped = [(reasons.translated(reason), rows) for reason, rows in line["reasons"]]
        shown.append({**line, "name": name, "reasons": skipped})
    return sorted(shown, key=lambda line: line["name"].lower())


def totals(lines: list[Line]) -> str:
    sums = {}
    for column in (ADDED, PRESENT, "skipped"):
        sums[column] = numbers.written(sum(line[column] for line in lines))
    return gettext("%(added)s added, %(present)s already present, %(skipped)s skipped") % sums


def birth_warning(run: Import, person: Person) -> str:
    """Empty unless the file and the person both have a birth date, and they differ."""
    in_file = run.profile.get("birth_us")
    if in_file is None or person.birth_us is None or run.state not in Import.NOT_UNDONE:
        return ""
    theirs, own = utc_day(in_file), birth_day(person.birth_us, person.zone)
    if run.file_kind == Import.TAKEOUT:
        # It has the instant that a phone sent, and not a plain date.
        theirs = birth_day(in_file, person.zone)
    if theirs == own:
        return ""
    file_date, own_date = (display.day(date.fromordinal(min(max(day, 1), LAST_DAY))) for day in (theirs, own))
    return gettext(
        "The birth date in this export is %(file_date)s, but that of %(person)s is %(own_date)s. "
        "If it is someone else's export, undo the import."
    ) % {"file_date": file_date, "person": person, "own_date": own_date}


def as_text(lines: list[Line]) -> str:
    width = max((len(line["name"]) for line in lines), default=0) + 4
    rows = [f"{'Type':<{width}}{'Added':>11}{'Already present':>17}{'Skipped':>11}"]
    for line in lines:
        rows.append(f"{line['name']:<{width}}{line[ADDED]:>11,}{line[PRESENT]:>17,}{line['skipped']:>11,}")
        rows += [f"    {count:,} skipped: {reason}" for reason, count in line["reasons"]]
    # Type names come from the file, so remove control characters that a terminal would act on.
    return "\n".join("".join(filter(str.isprintable, row)) for row in [*rows, f"In all: {totals(lines)}."])
