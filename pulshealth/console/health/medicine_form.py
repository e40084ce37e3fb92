"""The form for a medicine on the list."""

import re
from typing import Any

from django import forms
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext, gettext_lazy, pgettext, pgettext_lazy
from unfold.widgets import (
    UnfoldAdminIntegerFieldWidget,
    UnfoldAdminSelectWidget,
    UnfoldAdminTextInputWidget,
)

from accounts.admin.fields import DayField, NumberField
from ingest import numbers
from ingest.batch import Plan
from ingest.models import MedicinePlan

DAILY, WEEKDAYS, EVERY, AS_NEEDED = "daily", "weekdays", "every", "asNeeded"
_TIME = re.compile(r"(\d{1,2})(?:[:.]([0-5]\d))?(am|pm)?", re.ASCII)


class MedicineForm(forms.Form):
    name = forms.CharField(label=gettext_lazy("Name"), max_length=100, widget=UnfoldAdminTextInputWidget)
    strength = forms.CharField(
        label=gettext_lazy("Strength, as on the packet"),
        max_length=100,
        required=False,
        widget=UnfoldAdminTextInputWidget({"placeholder": "5 mg"}),
    )
    amount = NumberField(
        label=gettext_lazy("Amount each time"),
        min_value=0.01,
        max_value=MedicinePlan.MAX_AMOUNT,
    )
    form = forms.ChoiceField(
        label=gettext_lazy("Counted in"), choices=MedicinePlan.Form.choices, widget=UnfoldAdminSelectWidget
    )
    rhythm = forms.ChoiceField(
        label=pgettext_lazy("how often", "Taken"),
        choices=[
            (DAILY, gettext_lazy("Every day")),
            (WEEKDAYS, gettext_lazy("On some weekdays")),
            (EVERY, gettext_lazy("Every so many days")),
            (AS_NEEDED, gettext_lazy("As needed")),
        ],
        widget=UnfoldAdminSelectWidget,
    )
    times = forms.CharField(
        label=pgettext_lazy("of a medicine", "Times of day"),
        max_length=200,
        required=False,
        widget=UnfoldAdminTextInputWidget({"placeholder": "08:00, 20:00"}),
    )
    weekdays = forms.TypedMultipleChoiceField(
        label=gettext_lazy("Weekdays"),
        choices=[(number + 1, name) for number, name in WEEKDAYS_ABBR.items()],
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    every_days = forms.IntegerField(
        label=gettext_lazy("Every how many days, counted from the first day"),
        min_value=1,
        max_value=MedicinePlan.MAX_EVERY_DAYS,
        required=False,
        widget=UnfoldAdminIntegerFieldWidget,
    )
    first_day = DayField(label=gettext_lazy("First day"))
    last_day = DayField(label=gettext_lazy("Last day, if there is one"), required=False)
    # So that sending the form twice stores it once.
    uuid = forms.UUIDField(widget=forms.HiddenInput)
    # The version that the form showed.
    based_on = forms.UUIDField(required=False, widget=forms.HiddenInput)

    def clean_times(self) -> tuple[int, ...]:
        minutes = {_minute(word) for word in _split_times(self.cleaned_data["times"])}
        if len(minutes) > MedicinePlan.MAX_TIMES:
            message = gettext("A day can have up to %(count)d times.")
            raise forms.ValidationError(message % {"count": MedicinePlan.MAX_TIMES})
        return tuple(sorted(minutes))

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        rhythm = values.get("rhythm")
        # The page hides the fields of other rhythms, so nobody could correct them.
        if rhythm == AS_NEEDED:
            self.errors.pop("times", None)
        if rhythm != EVERY:
            self.errors.pop("every_days", None)
        if rhythm != AS_NEEDED and values.get("times") == ():
            self.add_error("times", gettext("Give at least one time, or choose “As needed”."))
        if rhythm == WEEKDAYS and values.get("weekdays") == []:
            self.add_error("weekdays", gettext("Choose at least one weekday."))
        if rhythm == EVERY and "every_days" in values and not values["every_days"]:
            self.add_error("every_days", gettext("Give the number of days."))
        first, last = values.get("first_day"), values.get("last_day")
        if first and last and last < first:
            self.add_error("last_day", gettext("This is before the first day."))
        return values

    def plan(self, before: Plan | None, author: str) -> Plan:
        """Returns the version that a valid form describes. Fields of another rhythm are left out."""
        values = self.cleaned_data
        rhythm = values["rhythm"]
        return Plan(
            uuid=values["uuid"],
            medicine=before.medicine if before else values["uuid"],
            since_us=0,
            name=values["name"],
            strength=values["strength"],
            amount=values["amount"],
            form=values["form"],
            times=() if rhythm == AS_NEEDED else values["times"],
            weekdays=tuple(sorted(set(values["weekdays"]))) if rhythm == WEEKDAYS else (),
            every_days=values["every_days"] if rhythm == EVERY else 1,
            first_day=values["first_day"],
            last_day=values["last_day"],
            is_stopped=False,
            author=author,
        )


def initial_of(plan: Plan) -> dict[str, Any]:
    """Returns what the form shows for this version."""
    initial = plan._asdict() | {"based_on": plan.uuid, "rhythm": DAILY}
    initial["times"] = ", ".join(f"{minute // 60:02}:{minute % 60:02}" for minute in plan.times)
    if not plan.times:
        initial["rhythm"] = AS_NEEDED
    elif plan.weekdays:
        initial["rhythm"] = WEEKDAYS
    elif plan.every_days > 1:
        initial["rhythm"] = EVERY
    return initial


def _split_times(typed: str) -> list[str]:
    """Returns one word for each time, without words such as "o'clock"."""
    text = re.sub(r"\s*([ap])\.? ?m\b\.?", r"\1m", typed.lower())
    # Translators: the words that may follow a time of day, as in "8 o'clock". Put spaces between them.
    for word in pgettext("after a time", "o'clock").lower().split():
        # "8 Uhr 15" is one time and not two, so its word stays and it is refused.
        text = re.sub(rf"(?<=\d)\s*{re.escape(word)}\b\.?(?!\s*\d\d?(?![\d:.]))", " ", text)
    # Where decimals take a comma, 8,15 may be one time or two.
    unclear = re.search(r"(?<![\d:.])\d\d?,[0-5]\d(?![\d:.])", text)
    if unclear and numbers.decimal_mark() == ",":
        raise _not_a_time(unclear[0])
    return re.findall(r"[^\s,;]+", text)


def _minute(word: str) -> int:
    """Reads "8", "20:30" or "8:30pm"."""
    if match := _TIME.fullmatch(word):
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if not half and hour < 24:
            return 60 * hour + minute
        if half and 1 <= hour <= 12:
            return 60 * (hour % 12 + (12 if half == "pm" else 0)) + minute
    raise _not_a_time(word)


def _not_a_time(text: str) -> forms.ValidationError:
    message = gettext("“%(text)s” is not a time. Write times such as 08:00, 20:00.")
    return forms.ValidationError(message % {"text": text})
