"""Finds the readings that a rule watches for."""

from collections import deque
from collections.abc import Callable, Iterator

from django.db.models.functions import Coalesce
from msgspec.structs import replace

from accounts.models import Person
from ingest import catalog
from ingest.care.entries import key_of
from ingest.instants import DAY
from ingest.merge.rows import TOLERANCE, grouped
from ingest.models import MedicationDose
from productapi.queries import details, events, medicines, monitor_limits, pressure, samples, targets, types
from productapi.queries.ranges import Span
from productapi.text.alerts.facts import Reading, Reason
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


class Readings:
    """A person's readings within a span."""

    def __init__(self, person: Person, span: Span) -> None:
        self.person, self.span = person, span

    def matching(self, rule: Rule) -> list[Reading]:
        finders: dict[str, Callable[[Rule], Iterator[Reading]]] = {
            **dict.fromkeys(_EVENTS, self._events),
            **dict.fromkeys(_THRESHOLDS, self._past_thresholds),
            **dict.fromkeys([Kind.ABOVE, Kind.BELOW], self._past_limit),
            **dict.fromkeys([Kind.UP, Kind.DOWN], self._changes),
            Kind.SYMPTOM: self._symptoms,
            Kind.SKIPPED: self._skipped,
            Kind.OUTSIDE: self._outside_targets,
        }
        if rule.kind not in finders:
            return []
        return _with_halves_joined(list(finders[rule.kind](rule)))

    def _events(self, rule: Rule) -> Iterator[Reading]:
        for event in events.between(self.person, self.span):
            if (event.type, event.classification) == _EVENTS[rule.kind]:
                match = Reading(
                    "event",
                    event.type,
                    event.sample_id,
                    event.start_us,
                    event.until_us,
                    classification=event.classification,
                )
                yield from [match] * min(event.times, _MOST_TIMES)

    def _symptoms(self, rule: Rule) -> Iterator[Reading]:
        for symptom in events.symptoms(self.person, self.span):
            if symptom.label in catalog.entries()[symptom.type].alert_labels:
                yield Reading(
                    "symptom", symptom.type, symptom.sample_id, symptom.start_us, severity=symptom.severity
                )

    def _skipped(self, rule: Rule) -> Iterator[Reading]:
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
            name = given.get(key_of(dose.medication_uuid, dose.medication), dose.medication or "")
            yield Reading("skippedDose", catalog.DOSES, dose.pk, dose.start_us, medicine=name[:100])

    def _past_thresholds(self, rule: Rule) -> Iterator[Reading]:
        for identifier in _THRESHOLDS[rule.kind]:
            target = targets.within(catalog.entries()[identifier].alert)
            yield from self._beyond(identifier, target, "threshold")

    def _past_limit(self, rule: Rule) -> Iterator[Reading]:
        target = targets.Target(high=rule.value) if rule.kind == Kind.ABOVE else targets.Target(rule.value)
        return self._beyond(rule.identifier, target, "limit")

    def _outside_targets(self, rule: Rule) -> Iterator[Reading]:
        for identifier, target in targets.of(self.person).items():
            yield from self._beyond(identifier, target, "target")

    def _beyond(self, identifier: str, target: targets.Target, reason: Reason) -> Iterator[Reading]:
        if not target:
            return
        for info in types.stored(self.person, [identifier]):
            outside = targets.outside(info, self.span, target)
            at_limit = monitor_limits.within(self.person, info, self.span)
            for marked in at_limit.marked.values():
                # A High is above a threshold of 400, though its stored value is not.
                if (side := target.side(marked.rank)) and not target.side(marked.value):
                    outside.append(
                        targets.Outside(marked.start_us, marked.sample_id, marked.value, side, True)
                    )
            if not outside:
                continue
            ends = samples.bucket_ends(info, self.span)
            for sample in outside:
                pair = pressure.pair_of(self.person, identifier, sample.start_us, sample.value)
                yield Reading(
                    reason,
                    identifier,
                    sample.sample_id,
                    sample.start_us,
                    until_us=ends.get(sample.sample_id, 0),
                    side=sample.side,
                    unit=info.unit,
                    value=sample.value,
                    out_of_range=at_limit.of_sample(sample.sample_id),
                    limit=target.low if sample.side == "below" else target.high,
                    includes_limit=target.excludes_high and sample.side == "above",
                    excess=target.excess(at_limit.rank(sample.sample_id, sample.value)),
                    systolic=pair.systolic if pair else None,
                    diastolic=pair.diastolic if pair else None,
                )

    def _changes(self, rule: Rule) -> Iterator[Reading]:
        """Each reading is compared with the furthest one of the days before it."""
        sign, length = 1 if rule.kind == Kind.UP else -1, (rule.days or 1) * DAY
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
                    yield Reading(
                        "change",
                        rule.identifier,
                        pk,
                        start,
                        side=str(rule.kind),
                        unit=info.unit,
                        value=value,
                        limit=before,
                        excess=excess,
                        days=rule.days or 1,
                    )
                while furthest and sign * furthest[-1][1] >= sign * value:
                    furthest.pop()
                furthest.append((start, value))


def _with_halves_joined(matches: list[Reading]) -> list[Reading]:
    """Returns one match for a blood pressure of which both halves matched."""

    def whole(half: Reading) -> tuple[object, ...]:
        return half.start_us, half.side, half.systolic, half.diastolic

    diastolics = grouped([match for match in matches if match.identifier == catalog.DIASTOLIC], whole)
    joined = []
    for match in matches:
        if match.identifier == catalog.SYSTOLIC and diastolics.get(whole(match)):
            diastolic = diastolics[whole(match)].pop()
            joined.append(replace(match, diastolic_excess=diastolic.excess))
        elif match.identifier != catalog.DIASTOLIC:
            joined.append(match)
    for alone in diastolics.values():
        joined += alone
    return joined
