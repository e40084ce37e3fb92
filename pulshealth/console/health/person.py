"""A person's pages: their overview, and any one type."""

from datetime import date
from typing import Any
from urllib.parse import urlencode

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext, pgettext_lazy

from accounts.access import Access, may
from accounts.admin.history import record
from accounts.models import Person, Pin
from ingest import catalog, display
from ingest.instants import local_date
from ingest.models import SampleType
from ingest.spelling import plain_letters
from ingest.sync.caller import json_response
from productapi.queries import history, pressure, trends
from productapi.queries.ranges import Page, last_days, today
from productapi.queries.rings import ring_days
from productapi.queries.types import info, types_of, types_with_rows
from productapi.text.findings import changes
from pulshealth.alerts import recipients
from pulshealth.console.access import of_viewed_person, person_page, with_person
from pulshealth.console.charts import by_type, kinds, relations, sketches
from pulshealth.console.charts.periods import CHOICES, Period, chosen_period
from pulshealth.console.health import alphabet, glance, glucose, type_facts
from pulshealth.console.health.finding_lines import Standing
from pulshealth.console.health.lists import Lists
from pulshealth.console.health.target_form import TargetForm
from pulshealth.console.notices import is_untold, notices_about
from pulshealth.console.tables import page_number

# The charts of the overview, after those that are pinned.
MAIN = (
    *glance.VITALS,
    catalog.WALKING_SPEED,
    catalog.FALLS,
    catalog.DOSES,
    catalog.STEPS,
    catalog.ACTIVE_ENERGY,
    catalog.RINGS,
    catalog.SLEEP,
    catalog.HRV,
)
LISTED = 25
# By the groups of fixtures/catalog.toml.
GROUP_NAMES = {
    "activity": pgettext_lazy("group of types", "Activity"),
    "workouts": pgettext_lazy("group of types", "Workouts"),
    "heart": pgettext_lazy("group of types", "Heart"),
    "sleep": pgettext_lazy("group of types", "Sleep"),
    "body": pgettext_lazy("group of types", "Body"),
    "vitals": pgettext_lazy("group of types", "Vitals"),
    "respiratory": pgettext_lazy("group of types", "Respiratory"),
    "symptoms": pgettext_lazy("group of types", "Symptoms"),
    "reproductive": pgettext_lazy("group of types", "Reproductive"),
    "nutrition": pgettext_lazy("group of types", "Nutrition"),
    "other": pgettext_lazy("group of types", "Other"),
}


@of_viewed_person
def overview(request: HttpRequest, person: Person) -> HttpResponse:
    types = types_with_rows(person)
    main = _main(request, types)
    period = chosen_period(request, person, _drawn_in(main, types) or types)
    latest = glance.Glance(person, types, request.user.pk)
    return person_page(
        request,
        person,
        "person",
        standing=Standing(request, person, types),
        glance=latest,
        drawn_trends=[_drawn_trend(person, detailed) for detailed in latest.year.trends],
        rings=[ring for day in ring_days(person, last_days(person, 1)) for ring in glance.ring_drawings(day)],
        # The foot of the page says who is told.
        notices=[notice for notice in notices_about(request, person) if not is_untold(notice)],
        told=recipients.told_of(person),
        today=today(person),
        charts=[(sample_type, by_type.title(sample_type)) for sample_type in main],
        groups=_grouped(person, types),
        workouts=Lists(person, period.days.span(person.zone), Page(5)).workouts(),
        **_period_context(period),
    )


@of_viewed_person
def type_page(request: HttpRequest, person: Person, type_pk: int) -> HttpResponse:
    """A POST pins the type, unpins it, or sets its target range."""
    types = types_of(person)
    sample_type = _chosen(types, type_pk)
    drawn = _drawn_in([sample_type], types)
    pins = Pin.objects.filter(login=request.user.pk, person=person, type_id__in=[one.pk for one in drawn])
    manages = may(request.user, Access.MANAGE, person)
    if "target" in request.POST and not manages:
        raise PermissionDenied
    has_target = manages and kinds.chart_kind(sample_type) in ("range", "pressure")
    form = (
        TargetForm(person, sample_type, request.POST if "target" in request.POST else None)
        if has_target
        else None
    )
    if "pin" in request.POST or (form and form.is_valid()):
        with transaction.atomic():
            if form and form.is_bound:
                form.save()
                # The history is in English.
                with translation.override(None):
                    record(request, [person], f"Set the target range of {by_type.title(sample_type)}.")
            elif request.POST["pin"] == "yes":
                Pin.objects.get_or_create(login_id=request.user.pk, person=person, type_id=sample_type.pk)
            else:
                pins.delete()
        return redirect(request.get_full_path())

    period, number = chosen_period(request, person, drawn), page_number(request)
    rows = Page(LISTED + 1, (number - 1) * LISTED)
    table = Lists(person, period.days.span(person.zone), rows).of_type(sample_type)
    stored = "ringday" if sample_type.identifier == catalog.RINGS else "sample"
    filters = {
        "person": person.pk,
        "type": sample_type.pk,
        "since": period.days.first,
        "until": period.days.last,
    }
    others = [one for one in types if _can_overlay(one) and one.rows and one not in drawn]
    relation = None
    if overlaid := _overlaid(request, drawn, types):
        relation = relations.described(person, drawn, overlaid, period.days)
    return person_page(
        request,
        person,
        "type",
        relation=relation,
        sample_type=sample_type,
        name=by_type.title(sample_type),
        drawable=by_type.can_draw(sample_type),
        overlays=[(str(one.pk), display.type_name(one.identifier)) for one in alphabet.by_name(others)],
        glucose=sample_type.identifier == catalog.GLUCOSE and glucose.section(person, period.days),
        facts=type_facts.of(person, sample_type, period.days),
        is_pressure=sample_type.identifier in pressure.HALVES,
        pinned=pins.exists(),
        target_form=form,
        table=table._replace(rows=table.rows[:LISTED]),
        newer=number - 1,
        older=number + 1 if len(table.rows) > LISTED else None,
        all_rows=f"{reverse(f'admin:ingest_{stored}_changelist')}?{urlencode(filters)}",
        **_period_context(period),
    )


@with_person
def chart(request: HttpRequest, person: Person, type_pk: int) -> HttpResponse:
    types = types_of(person)
    sample_type = _chosen(types, type_pk)
    # Side by side, the charts of all time share one axis.
    beside = _main(request, [one for one in types if one.rows]) if "main" in request.GET else []
    period = chosen_period(request, person, _drawn_in(beside or [sample_type], types))
    drawn = by_type.chart(person, sample_type, period)
    if drawn["series"]:
        drawn["markers"] = by_type.marked(
            person, sample_type, period, may(request.user, Access.RECORDS, person)
        )
        drawn["series"] += _overlays(request, person, sample_type, types, period)
    return json_response(drawn)


def _chosen(types: list[SampleType], type_pk: int) -> SampleType:
    for sample_type in types:
        if sample_type.pk == type_pk:
            return sample_type
    raise Http404


def _overlays(
    request: HttpRequest, person: Person, own: SampleType, types: list[SampleType], period: Period
) -> list[dict[str, Any]]:
    """The year before, or another type on an axis of its own."""
    drawn, points = _drawn_in([own], types), len(period.starts)
    if overlaid := _overlaid(request, drawn, types):
        name = display.type_name(overlaid.identifier)
        return [by_type.overlay(person, overlaid, period, name, points) | {"right": True}]
    if request.GET.get("over") != "year":
        return []
    overlays = []
    for sample_type in drawn:
        name = gettext("A year before")
        if len(drawn) > 1:
            name = gettext("%(name)s, a year before") % {"name": display.type_name(sample_type.identifier)}
        if _can_overlay(sample_type):
            overlays.append(by_type.overlay(person, sample_type, period.a_year_before, name, points))
    return overlays


def _overlaid(request: HttpRequest, drawn: list[SampleType], types: list[SampleType]) -> SampleType | None:
    """The other type that the URL lays over the chart."""
    for sample_type in types:
        if str(sample_type.pk) == request.GET.get("over") and sample_type not in drawn:
            return sample_type if _can_overlay(sample_type) else None
    return None


def _can_overlay(sample_type: SampleType) -> bool:
    return history.has_series(info(sample_type))


def _drawn_trend(person: Person, detailed: trends.DetailedTrend) -> dict[str, Any]:
    change = detailed.change
    return {
        "sentence": changes.trend(detailed.trend, person.zone, str).sentence,
        "link": reverse("admin:type", args=[person.pk, detailed.type_info.id]),
        "sketch": sketches.before_and_after(detailed.counted, change),
        "first": date.fromordinal(change.before.first),
        "last": date.fromordinal(change.after.last),
    }


def _main(request: HttpRequest, types: list[SampleType]) -> list[SampleType]:
    return list(filter(by_type.can_draw, glance.leading(types, request.user.pk, MAIN)))


def _drawn_in(shown: list[SampleType], types: list[SampleType]) -> list[SampleType]:
    """The chart of either half of blood pressure draws both."""
    has_pressure = any(one.identifier in pressure.HALVES for one in shown)
    return [one for one in types if one in shown or (has_pressure and one.identifier in pressure.HALVES)]


def _period_context(period: Period) -> dict[str, Any]:
    steps = {
        name: period.query(last)
        for name, last in (("earlier", period.earlier), ("later", period.later))
        if last
    }
    return {
        "period": period,
        "periods": CHOICES.items(),
        "steps": steps,
        "period_query": urlencode(period.query()),
    }


def _grouped(person: Person, types: list[SampleType]) -> list[tuple[str, list[dict[str, Any]]]]:
    groups: dict[str, list[dict[str, Any]]] = {group: [] for group in GROUP_NAMES}
    for sample_type in alphabet.by_name(types):
        entry, span = catalog.entry_of(sample_type.identifier), sample_type.span
        name = display.type_name(sample_type.identifier)
        # The search also finds a type by its English name, and without its accents.
        spellings = dict.fromkeys([entry.name.lower(), plain_letters(name)])
        groups[entry.group].append(
            {
                "pk": sample_type.pk,
                "name": name,
                "other_names": [spelling for spelling in spellings if spelling != name.lower()],
                "latest": local_date(span[1], person.zone) if span else None,
            }
        )
    return [(str(GROUP_NAMES[group]), listed) for group, listed in groups.items() if listed]
