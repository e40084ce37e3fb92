"""A person's tabs: what a relative reads in front, and the rest under Settings."""

from typing import Any, NamedTuple

from django import template
from django.urls import reverse

from accounts.access import Access, accesses
from accounts.models import Person
from productapi.queries.types import has_medicine_list, types_of

register = template.Library()


class Tab(NamedTuple):
    title: str
    route: str
    # The templates that show it as the current one.
    pages: tuple[str, ...]
    access: Access = Access.VIEW
    # It shows only once the person has samples of this kind.
    kind: str = ""


READING = [
    Tab("Overview", "person", ("person", "type", "day", "compare")),
    Tab("Today", "today", ("today",)),
    Tab("Medicines", "medicines", ("medicines", "listed_medicine"), kind="medicationDose"),
    Tab("Labs", "labs", ("labs", "lab", "lab_edit", "lab_delete"), Access.RECORDS),
    Tab("Notes", "notes", ("notes", "note"), Access.RECORDS),
    Tab("Workouts", "workouts", ("workouts",), kind="workout"),
    Tab("Report", "report", ("report",)),
    Tab("Add a reading", "readings", ("readings", "reading"), Access.CARE),
]
SETTINGS = [
    Tab("General", "accounts_person_change", ("settings",), Access.MANAGE),
    Tab("Alerts", "rules", ("rules",), Access.CARE),
    Tab("Sharing", "sharing", ("sharing",), Access.MANAGE),
    Tab("Tokens", "accounts_token_changelist", (), Access.MANAGE),
    Tab("Sources", "sources", ("sources",), Access.MANAGE),
    Tab("Import", "imports", ("imports", "import", "import_table"), Access.MANAGE),
    Tab("Recently deleted", "deleted", ("deleted",), Access.MANAGE),
    Tab("Downloads", "download", ("downloads",)),
]


@register.simple_tag(takes_context=True)
def tabs_of(context: Any, person: Person, page: str) -> list[tuple[str, list[tuple[str, str, bool]]]]:
    """One or two rows, each with a label and its tabs' titles, links and whether they are current."""

    def link(tab: Tab) -> tuple[str, str, bool]:
        if tab.pages:
            return tab.title, reverse(f"admin:{tab.route}", args=[person.pk]), page in tab.pages
        return tab.title, f"{reverse(f'admin:{tab.route}')}?person={person.pk}", False

    allowed = accesses(context["request"].user, person)
    kinds = {""} | {sample_type.kind for sample_type in types_of(person) if sample_type.shown_rows}
    # A carer starts the medicine list there.
    if Access.CARE in allowed or has_medicine_list(person):
        kinds.add("medicationDose")
    first, settings = (
        [link(tab) for tab in tabs if tab.access in allowed and tab.kind in kinds]
        for tabs in (READING, SETTINGS)
    )
    if Access.MANAGE not in allowed:
        return [(f"Pages of {person}", first + settings)]
    is_open = any(is_current for _, _, is_current in settings)
    front = f"Pages of {person}", [*first, ("Settings", settings[0][1], is_open)]
    return [front, (f"Settings of {person}", settings)] if is_open else [front]
