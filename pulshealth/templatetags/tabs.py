"""A person's tabs: what a relative reads in front, and the rest under Settings."""

from typing import TYPE_CHECKING, Any, NamedTuple

from django import template
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy, pgettext_lazy

from accounts.access import Access, accesses
from accounts.models import Person
from productapi.queries.types import has_medicine_list, types_of

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

register = template.Library()


class Tab(NamedTuple):
    title: "StrOrPromise"
    route: str
    # The templates that show it as the current one.
    pages: tuple[str, ...]
    access: Access = Access.VIEW
    # It shows only once the person has samples of this kind.
    kind: str = ""


READING = [
    Tab(pgettext_lazy("tab", "Overview"), "person", ("person", "type", "day", "compare")),
    Tab(gettext_lazy("Today"), "today", ("today",)),
    Tab(gettext_lazy("Medicines"), "medicines", ("medicines", "listed_medicine"), kind="medicationDose"),
    Tab(gettext_lazy("Labs"), "labs", ("labs", "lab", "lab_edit", "lab_delete"), Access.RECORDS),
    Tab(gettext_lazy("Notes"), "notes", ("notes", "note"), Access.RECORDS),
    Tab(gettext_lazy("Workouts"), "workouts", ("workouts",), kind="workout"),
    Tab(gettext_lazy("Report"), "report", ("report",)),
    Tab(gettext_lazy("Add a reading"), "readings", ("readings", "reading"), Access.CARE),
]
SETTINGS = [
    Tab(gettext_lazy("General"), "accounts_person_change", ("settings",), Access.MANAGE),
    Tab(gettext_lazy("Alerts"), "rules", ("rules",), Access.CARE),
    Tab(gettext_lazy("Sharing"), "sharing", ("sharing",), Access.MANAGE),
    Tab(gettext_lazy("Tokens"), "accounts_token_changelist", (), Access.MANAGE),
    Tab(gettext_lazy("Sources"), "sources", ("sources",), Access.MANAGE),
    Tab(pgettext_lazy("tab", "Import"), "imports", ("imports", "import", "import_table"), Access.MANAGE),
    Tab(gettext_lazy("Recently deleted"), "deleted", ("deleted",), Access.MANAGE),
    Tab(gettext_lazy("Downloads"), "download", ("downloads",)),
]


@register.simple_tag(takes_context=True)
def tabs_of(context: Any, person: Person, page: str) -> list[tuple[str, list[tuple[str, str, bool]]]]:
    """One or two rows, each with a label and its tabs' titles, links and whether they are current."""

    def link(tab: Tab) -> tuple[str, str, bool]:
        if tab.pages:
            return str(tab.title), reverse(f"admin:{tab.route}", args=[person.pk]), page in tab.pages
        return str(tab.title), f"{reverse(f'admin:{tab.route}')}?person={person.pk}", False

    allowed = accesses(context["request"].user, person)
    kinds = {""} | {sample_type.kind for sample_type in types_of(person) if sample_type.shown_rows}
    # A carer starts the medicine list there.
    if Access.CARE in allowed or has_medicine_list(person):
        kinds.add("medicationDose")
    first, settings = (
        [link(tab) for tab in tabs if tab.access in allowed and tab.kind in kinds]
        for tabs in (READING, SETTINGS)
    )
    label = gettext("Pages of %(person)s") % {"person": person}
    if Access.MANAGE not in allowed:
        return [(label, first + settings)]
    is_open = any(is_current for _, _, is_current in settings)
    rows = [(label, [*first, (gettext("Settings"), settings[0][1], is_open)])]
    if is_open:
        rows.append((gettext("Settings of %(person)s") % {"person": person}, settings))
    return rows
