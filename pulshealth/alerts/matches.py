"""Finds the readings that a rule watches for, and words them."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from django.db.models.functions import Coalesce
from django.template.defaultfilters import pluralize

from accounts.models import Person
from ingest import catalog, display
from ingest.catalog import units
from ingest.instants import DAY, SECOND
from ingest.merge.rows import TOLERANCE
from ingest.models import MedicationDose
from productapi.queries import details, events, medicines, pressure, samples, targets, types
from productapi.queries.ranges import Span
from productapi.text import events as event_words
from pulshealth.models import Rule

Kind = Rule.Kind
_EVENTS: dict[str, tuple[str, str | None]] = {
    Kind.FALL: (catalog.FALLS, None),
    Kind.RHYTHM: (catalog.IRREGULAR_RHYTHM, None),
    Kind.FIBRILLATION: (catalog.ECG, "atrialFibrillation"),
}
_THRESHOLDS: dict[str, tuple[str, ...]] = {Kind.PRESSURE: pressure.HALVES, Kind.GLUCOSE: (catalog.GLUCOSE,)}
# Each fall that a sample counts is an alert of its own, up to this many.
_MOST_TIMES = 20


class Match(NamedTuple):
    """It is stored as `Alert.facts`, so a new field needs a default."""

    identifier: str
    title: str
    sample_id: int
    start_us: int
    # Of a bucket, the end of the time in which it happened. Otherwise 0.
    until_us: int = 0
    # In the canonical unit. A change is from `limit` to `value`.
    unit: str | None = None
    value: float | None = None
    limit: float | None = None
    # How the value relates to the limit: "above", "below", "at least" or "from".
    relation: str = ""
    excess: float = 0
    # A medicine's name, a symptom's severity, or both halves of a blood pressure.
    words: str = ""
    # For a trend, which began at about `start_us`.
    is_lasting: bool = False

    def is_near(self, other: "Match") -> bool:
        """Whether the two can be one reading, as another feed or a finer bucket gives it."""
        return (
            self.start_us < max(other.until_us, other.start_us + SECOND + 1)
            and other.start_us < max(self.until_us, self.start_us + SECOND + 1)
            and (self.identifier, self.title) == (other.identifier, other.title)
        )

    def text(self, zone: str) -> str:
        if self.is_lasting:
            return f"{self.title} since about {display.moment(self.start_us, zone, '{date}')}."
        return f"{self.title}: {display.period(self.start_us, self.until_us, zone)} ({zone})."

    def reading(self, choice: units.Choice) -> str:
        if self.value is None:
            return self.words
        scale = units.display_scale(self.identifier, self.unit, choice)
        return f"{self.words or scale.text(self.value)} ({self.relation} {scale.text(self.limit)})"


class Readings:
    """A person's readings within a span."""

    def __init__(self, person: Person, span: Span) -> None:
        self.person, self.span = person, span

    def matching(self, rule: Rule) -> list[Match]:
        finders: dict[str, Callable[[Rule], Iterator[Match]]] = {
            **dict.fromkeys(_EVENTS, self._events),
            **dict.fromkeys(_THRESHOLDS, self._past_thresholds),
            **dict.fromkeys([Kind.ABOVE, Kind.BELOW], self._past_limit),
            **dict.fromkeys([Kind.UP, Kind.DOWN], self._changes),
            Kind.SYMPTOM: self._symptoms,
            Kind.SKIPPED: self._skipped,
            Kind.OUTSIDE: self._outside_targets,
        }
        return list(finders[rule.kind](rule)) if rule.kind in finders else []

    def _events(self, rule: Rule) -> Iterator[Match]:
        for event in events.between(self.person, self.span):
            if (event.type, event.classification) == _EVENTS[rule.kind]:
                match = Match(
                    event.type, event_words.of(event), event.sample_id, event.start_us, event.until_us
                )
                yield from [match] * min(event.times, _MOST_TIMES)

    def _symptoms(self, rule: Rule) -> Iterator[Match]:
        for one in events.symptoms(self.person, self.span):
            if one.label in catalog.entries()[one.type].alert_labels:
                name = catalog.display_name(one.type)
                yield Match(one.type, name, one.sample_id, one.start_us, words=one.severity)

    def _skipped(self, rule: Rule) -> Iterator[Match]:
        given = medicines.names(self.person)
        entries = list(details.newest_first(MedicationDose, self.person, self.span).filter(status="skipped"))
        if not entries:
            return
        # Not if it was undone or taken after all, or the course had ended.
        logged_in = Span(entries[-1].start_us, entries[0].start_us + 1)
        still_skipped = medicines.skipped_entry_ids(self.person, logged_in)
        for dose in entries:
            if dose.pk not in still_skipped:
                continue
            name = given.get(medicines.key_of(dose.medication_uuid, dose.medication), dose.medication or "")
            yield Match(catalog.DOSES, "Skipped dose", dose.pk, dose.start_us, words=name[:100])

    def _past_thresholds(self, rule: Rule) -> Iterator[Match]:
        for identifier in _THRESHOLDS[rule.kind]:
            target = targets.within(catalog.entries()[identifier].alert)
            yield from self._beyond(identifier, target, {"above": "very high", "below": "very low"})

    def _past_limit(self, rule: Rule) -> Iterator[Match]:
        target = targets.Target(high=rule.value) if rule.kind == Kind.ABOVE else targets.Target(rule.value)
        return self._beyond(rule.identifier, target, {rule.kind: f"{rule.kind} its limit"})

    def _outside_targets(self, rule: Rule) -> Iterator[Match]:
        for identifier, target in targets.of(self.person).items():
            yield from self._beyond(
                identifier, target, {s: f"{s} its target range" for s in ("above", "below")}
            )

    def _beyond(self, identifier: str, target: targets.Target, words: dict[str, str]) -> Iterator[Match]:
        is_pressure = identifier in pressure.HALVES
        name = "Blood Pressure" if is_pressure else catalog.display_name(identifier)
        for info in types.stored(self.person, [identifier]) if target else ():
            found = targets.outside(info, self.span, target)
            ends = samples.bucket_ends(info, self.span) if found else {}
            for one in found:
                pair = pressure.pair_of(self.person, identifier, one.start_us, one.value)
                yield Match(
                    identifier,
                    f"{name} {words[one.side]}",
                    one.sample_id,
                    one.start_us,
                    ends.get(one.sample_id, 0),
                    info.unit,
                    one.value,
                    target.low if one.side == "below" else target.high,
                    "at least" if target.excludes_high and one.side == "above" else one.side,
                    target.excess(one.value),
                    f"{units.pair(pair.systolic, pair.diastolic)} mmHg" if pair else "",
                )

    def _changes(self, rule: Rule) -> Iterator[Match]:
        """Each reading is compared with the furthest one of the days before it."""
        sign, length = 1 if rule.kind == Kind.UP else -1, (rule.days or 1) * DAY
        within = f"within {rule.days} day{pluralize(rule.days)}"
        title = f"{catalog.display_name(rule.identifier)} {rule.kind} {within}"
        for info in types.stored(self.person, [rule.identifier]):
            rows = samples.readings(info.id, Span(self.span.start - length, self.span.end)).order_by(
                "start_us"
            )
            # Starts and values, of which each is further than all that come after it.
            furthest: deque[tuple[int, float]] = deque()
            for pk, start, value in rows.values_list("pk", "start_us", Coalesce("value", 0.0)):
                while furthest and furthest[0][0] < start - length:
                    furthest.popleft()
                before = furthest[0][1] if furthest else value
                excess = sign * (value - before) - (rule.value or 0) * (1 - TOLERANCE)
                if excess >= 0 and start >= self.span.start:
                    yield Match(
                        rule.identifier, title, pk, start, 0, info.unit, value, before, "from", excess
                    )
                while furthest and sign * furthest[-1][1] >= sign * value:
                    furthest.pop()
                furthest.append((start, value))
