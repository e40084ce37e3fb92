"""The form in which a table's columns, units, date order and zone are confirmed or corrected."""

from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from accounts.zones import zone_names
from ingest import catalog, display
from ingest.files.tables import layouts
from ingest.files.tables.columns import DATE, SKIP, TIME, Choices, Plan
from ingest.files.tables.file import Tables

# Each has a long list of types, and Django takes 1,000 fields at most.
MAX_COLUMNS = 100
_PRESSURE = "blood pressure"
_ORDERS = [
    ("", gettext_lazy("As the file shows")),
    ("dmy", gettext_lazy("Day, month, year")),
    ("mdy", gettext_lazy("Month, day, year")),
    ("ymd", gettext_lazy("Year, month, day")),
]


class TableForm(forms.Form):
    """Starts from `tables.choices`, and what the file says where those are silent."""

    date_order = forms.ChoiceField(
        label=gettext_lazy("Order of dates"), choices=_ORDERS, required=False, widget=UnfoldAdminSelectWidget
    )
    zone = forms.ChoiceField(
        label=gettext_lazy("Time zone, for times that name none"),
        choices=lambda: [(name, name) for name in sorted(zone_names())],
        widget=UnfoldAdminSelectWidget,
    )

    def __init__(self, tables: Tables, own_zone: str, data: Any = None) -> None:
        chosen = tables.choices
        super().__init__(data, initial={"date_order": chosen.date_order, "zone": chosen.zone or own_zone})
        self.own_zone = own_zone
        self.columns: list[dict[str, Any]] = []
        # By header in lower case, the type and unit that the file itself gives.
        self.proposed: dict[str, tuple[str, str]] = {}
        for sheet in tables.sheets:
            if not sheet.layout.type:
                self._add_columns(Plan(sheet, Choices()), Plan(sheet, chosen))

    def _add_columns(self, proposed: Plan, current: Plan) -> None:
        offered = {proposed.date, proposed.clock, *proposed.unused()}
        offered.update(column.index for column in proposed.readings)
        for index, header in enumerate(proposed.sheet.header):
            key, number = layouts.plain(header), len(self.columns)
            if index not in offered or key in self.proposed or number >= MAX_COLUMNS:
                continue
            examples = [cell[:30] for cell in proposed.cells(index)[:2]]
            if not examples and proposed.meaning(index)[0] == SKIP:
                continue
            self.proposed[key] = proposed.meaning(index)
            name, unit = current.meaning(index)
            self.fields[f"type{number}"] = forms.ChoiceField(
                label=gettext("Holds"),
                choices=_meanings,
                initial=_option(name),
                widget=UnfoldAdminSelectWidget,
            )
            self.fields[f"unit{number}"] = forms.CharField(
                label=gettext("Unit"),
                initial=unit,
                max_length=30,
                required=False,
                widget=UnfoldAdminTextInputWidget,
            )
            fields = self[f"type{number}"], self[f"unit{number}"]
            self.columns.append({"header": header, "examples": examples, "fields": fields})

    def choices(self) -> Choices:
        """Only what differs from the file's own, so that the next file's cells can name another unit."""
        zone = self.cleaned_data["zone"]
        choices = Choices(
            date_order=self.cleaned_data["date_order"], zone="" if zone == self.own_zone else zone
        )
        for number, (key, (name, unit)) in enumerate(self.proposed.items()):
            meaning = self.cleaned_data[f"type{number}"], self.cleaned_data[f"unit{number}"]
            if meaning != (_option(name), unit):
                choices.columns[key] = meaning
        return choices


def _option(name: str) -> str:
    return _PRESSURE if name == f"{catalog.SYSTOLIC} {catalog.DIASTOLIC}" else name


def _meanings() -> list[tuple[str, str]]:
    types = [(_PRESSURE, gettext("Blood Pressure, such as 120/80"))]
    for identifier, entry in catalog.entries().items():
        if entry.kind == "quantity":
            types.append((identifier, display.type_name(identifier)))
    roles = [(SKIP, gettext("Do not import")), (DATE, gettext("The date")), (TIME, gettext("The time"))]
    return roles + sorted(types, key=lambda option: option[1])
