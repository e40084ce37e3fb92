"""The forms that switch rules on and off, choose their channels, and add one for a type."""

from math import inf
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy, ngettext, pgettext, pgettext_lazy

from accounts.admin.fields import LARGEST, NumberField
from accounts.models import Person
from ingest import catalog, display
from ingest.catalog.units import Scale
from ingest.spelling import plain_letters
from productapi.queries import types
from productapi.queries.pressure import HALVES
from pulshealth.alerts import rules
from pulshealth.models import Channel, Rule

HOUSEHOLD, OFF, REMOVE = "household", "off", "remove"
MAX_RULES = 100
_CHANGES = (Rule.Kind.UP, Rule.Kind.DOWN)


def _destinations(channels: list[Channel]) -> list[tuple[str, str]]:
    names = ", ".join(channel.label for channel in channels if channel.household)
    household = gettext("The household (%(channels)s)") % {"channels": names or gettext("no shared channel")}
    destinations = [(HOUSEHOLD, household)]
    for channel in channels:
        destinations.append((str(channel.pk), gettext("Only %(channel)s") % {"channel": channel.label}))
    return destinations


def _scales(person: Person | None) -> dict[str, Scale]:
    """The display scale of each quantity that the person has or the catalog knows, by identifier."""
    if not person:
        return {}
    units = {}
    for identifier, entry in catalog.entries().items():
        if entry.kind == "quantity" and types.may_see(person, identifier):
            units[identifier] = entry.unit
    for sample_type in types.types_of(person):
        if sample_type.kind == "quantity":
            units[sample_type.identifier] = sample_type.unit
    return {identifier: display.scale(identifier, unit) for identifier, unit in units.items()}


def _visible_rules(person: Person | None) -> dict[str, Rule]:
    """By key, the rules that the login may see."""
    visible = {}
    for rule in rules.of(person):
        if not (person and rule.identifier) or types.may_see(person, rule.identifier):
            visible[rule.key] = rule
    return visible


class RulesForm(forms.Form):
    """Has a choice for each rule: where it sends to, or off."""

    def __init__(self, person: Person | None, channels: list[Channel], data: Any = None) -> None:
        super().__init__(data)
        self.rules, scales = _visible_rules(person), _scales(person)
        for key, rule in self.rules.items():
            destinations = _destinations(channels)
            if rule.identifier and catalog.is_intimate(rule.identifier):
                destinations = [(HOUSEHOLD, gettext("Own messages of those who may see intimate data"))]
            chosen = str(rule.channel_id) if str(rule.channel_id) in dict(destinations) else HOUSEHOLD
            self.fields[key] = forms.ChoiceField(
                label=_describe(rule, scales),
                choices=[
                    *destinations,
                    (OFF, pgettext("alert rule", "Off")),
                    *([(REMOVE, gettext("Remove this rule"))] * bool(rule.identifier)),
                ],
                initial=chosen if rule.enabled else OFF,
                required=False,
                show_hidden_initial=True,
            )
        if self.is_bound:
            self._refresh_untouched()

    def _refresh_untouched(self) -> None:
        """Give each choice that the user left alone its present value, which someone may have changed."""
        data = self.data.copy()  # type: ignore[attr-defined]
        for field in self:
            if not field.data or field.data == data.get(field.html_initial_name):
                data[field.html_name] = field.initial
            data[field.html_initial_name] = field.initial
        self.data = data

    def save(self) -> None:
        for key in self.changed_data:
            rule, choice = self.rules[key], self.cleaned_data[key]
            if choice == REMOVE:
                rule.delete()
            else:
                _send_to(rule, choice)
                rule.save()


class NewRuleForm(forms.Form):
    identifier = forms.ChoiceField(label=pgettext_lazy("alert rule", "Type"))
    kind = forms.ChoiceField(
        label=gettext_lazy("Alert if"),
        choices=[
            (Rule.Kind.ABOVE, gettext_lazy("A reading is above")),
            (Rule.Kind.BELOW, gettext_lazy("A reading is below")),
            (Rule.Kind.UP, gettext_lazy("A reading is up by")),
            (Rule.Kind.DOWN, gettext_lazy("A reading is down by")),
            (Rule.Kind.MISSING, gettext_lazy("No reading for this many days")),
        ],
    )
    value = NumberField(label=gettext_lazy("Value, or days"), min_value=-LARGEST)
    days = forms.IntegerField(
        label=gettext_lazy("For up or down: within days"),
        initial=7,
        min_value=1,
        max_value=90,
        required=False,
    )
    destination = forms.ChoiceField(label=gettext_lazy("Send to"))
    # The limit that this form has already questioned.
    questioned = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, person: Person, channels: list[Channel], data: Any = None) -> None:
        super().__init__(data)
        self.person, self.scales = person, _scales(person)
        own = {one.identifier for one in types.types_of(person) if one.shown_rows}
        groups = {gettext("With data"): own, gettext("Without data so far"): set(self.scales) - own}
        self.fields["identifier"].choices = [  # type: ignore[attr-defined]
            (
                name,
                sorted(
                    ((one, self._label(one)) for one in group if len(one) <= 200),
                    key=lambda pair: plain_letters(pair[1]),
                ),
            )
            for name, group in groups.items()
        ]
        self.fields["destination"].choices = _destinations(channels)  # type: ignore[attr-defined]

    def _label(self, identifier: str) -> str:
        unit = self.scales[identifier].unit if identifier in self.scales else ""
        name = display.type_name(identifier)
        if not unit:
            return name
        return gettext("%(name)s, in %(unit)s") % {"name": name, "unit": unit}

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if self.errors:
            return values
        if values["kind"] == Rule.Kind.MISSING:
            if values["value"] not in range(1, 366):
                self.add_error("value", gettext("Give a whole number of days, from 1 to 365."))
        elif values["identifier"] not in self.scales:
            self.add_error("kind", gettext("This type has no number to compare."))
        elif values["kind"] in _CHANGES:
            self._clean_change(values)
        else:
            self._clean_limit(values)
        if values.get("kind") not in _CHANGES:
            values["days"] = None
        if Rule.objects.filter(person=self.person).count() >= MAX_RULES:
            error = ngettext(
                "A person can have %(count)d rule at most.",
                "A person can have %(count)d rules at most.",
                MAX_RULES,
            )
            self.add_error("kind", error % {"count": MAX_RULES})
        return values

    def _clean_change(self, values: dict[str, Any]) -> None:
        entry = catalog.entries().get(values["identifier"])
        values["value"] = float(f"{values['value'] / self.scales[values['identifier']].factor:.12g}")
        if values["value"] <= 0:
            self.add_error("value", gettext("Give an amount above 0."))
        if not values["days"]:
            self.add_error("days", gettext("Say within how many days."))
        if entry and entry.daily == "sum":
            self.add_error(
                "kind", gettext("This type adds up over a day, so its single readings do not rise or drop.")
            )

    def _clean_limit(self, values: dict[str, Any]) -> None:
        scale, entry = self.scales[values["identifier"]], catalog.entries().get(values["identifier"])
        limit = values["value"] = float(f"{scale.stored(values['value']):.12g}")
        low, high = (entry and entry.plausible) or (0 if entry else -inf, 1 if scale.unit == "%" else inf)
        asked = f"{values['identifier']} {values['kind']} {limit}"
        is_unreachable = limit >= high if values["kind"] == Rule.Kind.ABOVE else limit <= low
        if is_unreachable and values["questioned"] != asked:
            self.data = {**self.data.dict(), "questioned": asked}  # type: ignore[attr-defined]
            if values["kind"] == Rule.Kind.ABOVE:
                doubt = gettext("No reading is likely to be above %(value)s, so this may never alert.")
            else:
                doubt = gettext("No reading is likely to be below %(value)s, so this may never alert.")
            doubt %= {"value": scale.text(limit)}
            remedy = gettext("Check the number, or choose Add again.")
            self.add_error("value", f"{doubt} {remedy}")

    def save(self) -> None:
        facts = {name: self.cleaned_data[name] for name in ("identifier", "kind", "value", "days")}
        rule = Rule.objects.filter(person=self.person, **facts).first() or Rule(person=self.person, **facts)
        _send_to(rule, self.cleaned_data["destination"])
        rule.save()


def _send_to(rule: Rule, choice: str) -> None:
    rule.enabled, rule.units = choice != OFF, display.chosen_units()._asdict()
    rule.channel_id = int(choice) if choice.isdecimal() else None


def _describe(rule: Rule, scales: dict[str, Scale]) -> str:
    if rule.kind == Rule.Kind.PRESSURE:
        upper, lower = (catalog.entries()[half].alert["at_least"] for half in HALVES)
        text = gettext("A blood pressure of at least %(systolic)s systolic or %(diastolic)s diastolic")
        return text % {"systolic": upper, "diastolic": lower}
    if rule.kind == Rule.Kind.GLUCOSE:
        limit = catalog.entries()[catalog.GLUCOSE].alert["below"]
        return gettext("A glucose under %(value)s") % {"value": scales[catalog.GLUCOSE].text(limit)}
    if not rule.identifier:
        return rule.get_kind_display()
    name = display.type_name(rule.identifier)
    if rule.kind == Rule.Kind.MISSING:
        days = int(rule.value or 0)
        text = ngettext(
            "No reading of %(name)s for %(days)d day", "No reading of %(name)s for %(days)d days", days
        )
        return text % {"name": name, "days": days}
    scale = scales.get(rule.identifier, Scale(""))
    if rule.kind in _CHANGES:
        return _describe_change(rule, name, scale._replace(offset=0).text(rule.value))
    values = {"name": name, "value": scale.text(rule.value)}
    if rule.kind == Rule.Kind.ABOVE:
        return gettext("%(name)s above %(value)s") % values
    return gettext("%(name)s below %(value)s") % values


def _describe_change(rule: Rule, name: str, amount: str) -> str:
    days = rule.days or 0
    if rule.kind == Rule.Kind.UP:
        text = ngettext(
            "%(name)s up by %(amount)s within %(days)d day",
            "%(name)s up by %(amount)s within %(days)d days",
            days,
        )
    else:
        text = ngettext(
            "%(name)s down by %(amount)s within %(days)d day",
            "%(name)s down by %(amount)s within %(days)d days",
            days,
        )
    return text % {"name": name, "amount": amount, "days": days}
