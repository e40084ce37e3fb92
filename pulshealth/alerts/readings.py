"""Finds a person's readings that their rules watch for."""

from collections.abc import Callable, Iterator
from heapq import nlargest
from typing import NamedTuple

from django.db.models import F, Max
from django.urls import reverse
from django.utils import timezone

from accounts.models import Person
from ingest import catalog, units
from ingest.instants import DAY, HOUR, from_datetime
from ingest.models import MedicationDose, Sample, SampleType
from productapi.queries import details, events, pressure, samples, targets, types
from productapi.queries.ranges import Span
from pulshealth.alerts.notices import Notice
from pulshealth.models import Rule

NEWS = 48 * HOUR
# For each rule and type in one check. A message lists far fewer.
MAX_MATCHES = 200
_EVENTS: dict[str, tuple[str, str | None]] = {
    Rule.Kind.FALL: (catalog.FALLS, None),
    Rule.Kind.RHYTHM: (catalog.IRREGULAR_RHYTHM, None),
    Rule.Kind.FIBRILLATION: (catalog.ECG, "atrialFibrillation"),
}


class Match(NamedTuple):
    # With `start_us`, this identifies the reading, also if it is stored again under another UUID.
    what: str
    start_us: int
    title: str
    reading: str = ""
    excess: float = 0


class Arrivals:
    """A person's recent samples that were stored after the one with id `after`."""

    def __init__(self, person: Person, after: int) -> None:
        now = from_datetime(timezone.now())
        # A phone's clock may be ahead.
        self.person, self.span = person, Span(now - NEWS, now + DAY)
        own = list(SampleType.objects.filter(person=person).values_list("pk", flat=True))
        recent = Sample.objects.filter(
            type__in=own, start_us__gte=self.span.start, start_us__lt=self.span.end
        )
        # The sum keeps PostgreSQL from walking the whole table backwards by id.
        self.last = max(recent.aggregate(last=Max(F("pk") + 0))["last"] or 0, after)
        self.ids = range(after + 1, self.last + 1)

    def matching(self, rule: Rule) -> Iterator[Match]:
        finders: dict[str, Callable[[Rule], Iterator[Match]]] = {
            **dict.fromkeys(_EVENTS, self._events),
            Rule.Kind.SKIPPED: self._skipped,
            Rule.Kind.OUTSIDE: self._outside_targets,
            Rule.Kind.ABOVE: lambda rule: self._beyond(
                rule, rule.identifier, targets.Target(high=rule.value), "limit"
            ),
            Rule.Kind.BELOW: lambda rule: self._beyond(
                rule, rule.identifier, targets.Target(low=rule.value), "limit"
            ),
        }
        return finders[rule.kind](rule) if rule.kind in finders else iter(())

    def _events(self, rule: Rule) -> Iterator[Match]:
        found = [
            Match(event.type, event.start_us, event.name)
            for event in events.between(self.person, self.span)
            if (event.type, event.classification) == _EVENTS[rule.kind] and event.sample_id in self.ids
        ]
        yield from found[-MAX_MATCHES:]

    def _skipped(self, rule: Rule) -> Iterator[Match]:
        doses = details.newest_first(MedicationDose, self.person, self.span)
        for dose in doses.filter(status="skipped", pk__gte=self.ids.start, pk__lte=self.last)[:MAX_MATCHES]:
            name = (dose.medication or "")[:100]
            yield Match(f"dose of {name}", dose.start_us, "Skipped dose", name)

    def _outside_targets(self, rule: Rule) -> Iterator[Match]:
        for identifier, target in targets.of(self.person).items():
            yield from self._beyond(rule, identifier, target, "target range")

    def _beyond(self, rule: Rule, identifier: str, target: targets.Target, edge: str) -> Iterator[Match]:
        for info in types.stored(self.person, [identifier]):
            scale = units.display_scale(identifier, info.unit, units.Choice(**rule.units))
            what, name = identifier[:200], catalog.display_name(identifier)
            if identifier in pressure.HALVES:
                what, name = "pressure", "Blood Pressure"
            found = targets.outside(info, self.span, target)
            new = [(one.start_us, one.value) for one in found if one.sample_id in self.ids]
            for start, value in nlargest(MAX_MATCHES, new, key=lambda row: target.excess(row[1])):
                side = target.side(value)
                reading = self._pair(start) if what == "pressure" else scale.text(value)
                limit = scale.text(target.low if side == "below" else target.high)
                yield Match(
                    what,
                    start,
                    f"{name} {side} its {edge}",
                    f"{reading} ({side} {limit})",
                    target.excess(value),
                )

    def _pair(self, start: int) -> str:
        both = pressure.readings(self.person, Span(start, start + 1))
        return ", ".join(f"{units.pair(one.systolic, one.diastolic)} mmHg" for one in both[:3])


def missing(person: Person) -> Iterator[Notice]:
    """The types that a rule expects, and that have had no reading for too long."""
    now = from_datetime(timezone.now())
    for rule in Rule.objects.filter(person=person, kind=Rule.Kind.MISSING, enabled=True):
        latest = [
            start
            for info in types.stored(person, [rule.identifier])
            for start in samples.newest_first(info.id, Span(end=now + DAY)).values_list(
                "start_us", flat=True
            )[:1]
        ]
        days = (now - max(latest, default=from_datetime(rule.created_at))) // DAY
        if days >= (rule.value or 0):
            name = catalog.display_name(rule.identifier)
            yield Notice(
                f"There has been no reading of {name} for {days} day{'' if days == 1 else 's'}.",
                reverse("admin:rules", args=[person.pk]),
                "See the rule",
                key=f"missing:{rule.pk}",
                rule=rule.key,
                title=f"No reading of {name}",
            )
