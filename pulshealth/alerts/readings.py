"""Keeps a person's alerts in step with their readings.

Each check pairs the alerts so far with the readings that match now, one to one. A new reading without an
alert raises one. An alert without a reading is taken back.
"""

from collections.abc import Iterator
from datetime import timedelta
from heapq import nlargest
from uuid import uuid4

from django.db import transaction
from django.db.models import F, Max
from django.urls import reverse
from django.utils import timezone
from msgspec.structs import replace

from accounts.models import Person
from database.locks import holding
from ingest import feeds
from ingest.feeds import Feed
from ingest.instants import DAY, from_datetime, local_date
from ingest.merge.rows import grouped, is_close
from ingest.models import Batch, Sample, SampleType
from ingest.takeout import archive
from ingest.verdicts import COUNTED, Verdict
from productapi.queries.ranges import Span
from productapi.text.alerts.endings import Ending
from productapi.text.alerts.facts import Reading
from pulshealth.alerts import gathering, recipients, rules, stored
from pulshealth.alerts.matches import Readings
from pulshealth.models import Alert, AlertCursor, Rule

NEWS = 7 * DAY
# For each rule in one check. A message lists far fewer.
MAX_NEW = 200
# Each of these is an event of its own. The others are repeats of a condition that goes on.
_NEVER_GATHERED = (Rule.Kind.FALL, Rule.Kind.SYMPTOM)
_WAIT_SECONDS = 20


def check(person_id: int) -> None:
    """A reading raises an alert only under the rules that are in force when it arrives."""
    with holding(f"alerts-{person_id}", wait=_WAIT_SECONDS):
        # Loaded here, so that nothing is hidden even if a carer's request asks for the check.
        person = Person.objects.get(pk=person_id)
        now = from_datetime(timezone.now())
        recent = Alert.objects.filter(
            person=person, ended_at=None, raised_at__gt=timezone.now() - timedelta(7)
        )
        # Release 1.1.0 recorded neither the rule nor the sample, so its alerts cannot be followed.
        of_readings = recent.filter(code="reading").exclude(rule__in=[Rule.Kind.TREND, ""])
        alerts = grouped(of_readings.order_by("pk"), lambda alert: alert.rule)
        horizons = _horizons(person, now)
        starts = [stored.reading_of(alert).start_us for own in alerts.values() for alert in own]
        # A day's bucket starts before the readings in it, and a phone's clock may be ahead.
        span = Span(min([now - NEWS, *horizons.values(), *starts]) - DAY, now + DAY)
        cursor = _cursor(person)
        new_ids, readings = range(cursor + 1, _last_id(person, span) + 1), Readings(person, span)
        fresh: list[tuple[Rule, Reading]] = []
        changed: list[tuple[Alert, Reading]] = []
        gone: list[Alert] = []
        corrections: list[tuple[Alert, Rule, Reading]] = []
        for rule in rules.of(person):
            if not rule.enabled or not (new_ids or rule.key in alerts):
                continue
            pairs, without_match, without_alert = _paired(alerts.pop(rule.key, []), readings.matching(rule))
            for alert, match in pairs:
                if updated := _updated(stored.reading_of(alert), match):
                    changed.append((alert, updated))
            for alert in without_match:
                if correction := _correction_of(stored.reading_of(alert), without_alert, new_ids):
                    without_alert.remove(correction)
                    corrections.append((alert, rule, replace(correction, is_correction=True)))
                else:
                    gone.append(alert)
            arrived = [match for match in without_alert if match.sample_id in new_ids]
            news = _recent_enough(arrived, now, horizons)
            for match in nlargest(MAX_NEW, news, key=lambda match: (match.excess, match.start_us)):
                fresh.append((rule, match))
        unwatched = [alert for own in alerts.values() for alert in own]
        if not (new_ids or changed or gone or corrections or unwatched):
            return
        with transaction.atomic():
            for alert, match in changed:
                Alert.objects.filter(pk=alert.pk).update(**_columns(person, match))
            for alert in unwatched:
                recipients.end(alert, Ending.RULE_OFF)
            for alert in gone:
                if ending := _ending_of(stored.reading_of(alert)):
                    recipients.end(alert, ending)
            for alert, rule, match in corrections:
                recipients.end(alert, Ending.SUPERSEDED)
                raise_alert(person, rule, match, at_once=True)
            for rule, match in sorted(fresh, key=lambda pair: pair[1].start_us):
                raise_alert(person, rule, match, at_once=False)
            AlertCursor.objects.update_or_create(
                person=person, defaults={"sample_id": max(cursor, new_ids.stop - 1)}
            )


def _cursor(person: Person) -> int:
    return AlertCursor.objects.filter(person=person).values_list("sample_id", flat=True).first() or 0


def _last_id(person: Person, span: Span) -> int:
    own = list(SampleType.objects.filter(person=person).values_list("pk", flat=True))
    recent = Sample.objects.filter(type__in=own, start_us__gte=span.start, start_us__lt=span.end)
    # The sum keeps PostgreSQL from walking the whole table backwards by id.
    return recent.aggregate(last=Max(F("pk") + 0))["last"] or 0


def _horizons(person: Person, now: int) -> dict[Feed, int]:
    """By feed, a phone's last delivery before its break. Catching up may take it a day."""
    log = Batch.objects.filter(person=person).exclude(device_id=archive.DEVICE_ID)
    found: dict[Feed, int] = {}
    for token, sender in log.filter(received_us__gt=now - DAY).values_list("token", "sender").distinct():
        earlier = log.filter(token=token, sender=sender, received_us__lte=now - DAY).order_by("-received_us")
        if before := earlier.values_list("received_us", flat=True).first():
            feed = feeds.by_number(sender) if sender else feeds.PHONE
            found[feed] = min(before, found.get(feed, before))
    return found


def _recent_enough(found: list[Reading], now: int, horizons: dict[Feed, int]) -> Iterator[Reading]:
    for match in found:
        if (time := max(match.start_us, match.until_us)) > now - NEWS:
            yield match
        elif time > min(horizons.values(), default=now):
            for row in Sample.objects.filter(pk=match.sample_id):
                feed = feeds.of_sample(row.feed, row.imported_by_id)
                yield from [match] * (time > horizons.get(feed, now))


def _paired(
    alerts: list[Alert], found: list[Reading]
) -> tuple[list[tuple[Alert, Reading]], list[Alert], list[Reading]]:
    """The pairs, and what is left of each. An alert takes its own sample, or else one that stands for it."""
    by_sample = grouped(found, lambda match: (match.sample_id, match.subject))
    pairs, unsure = [], []
    for alert in alerts:
        earlier = stored.reading_of(alert)
        own = by_sample.get((earlier.sample_id, earlier.subject))
        if own and _halves_agree(earlier, own[-1]):
            pairs.append((alert, own.pop()))
        else:
            unsure.append(alert)
    free, left = [match for own in by_sample.values() for match in own], []
    # The most exact time first, so that a day's bucket does not take the only reading that fits another.
    for alert in sorted(unsure, key=lambda alert: stored.reading_of(alert).until_us > 0):
        earlier = stored.reading_of(alert)
        if match := next((one for one in free if _is_the_same(earlier, one)), None):
            free.remove(match)
            pairs.append((alert, match))
        else:
            left.append(alert)
    return pairs, left, free


def _is_the_same(earlier: Reading, later: Reading) -> bool:
    """A bucket's extreme may grow. A single reading with another value is a correction."""
    if not earlier.is_near(later):
        return False
    if earlier.until_us or later.until_us:
        return True
    if earlier.value is None or later.value is None:
        return earlier.severity == later.severity and earlier.medicine.casefold() == later.medicine.casefold()
    if earlier.identifier != later.identifier:
        return _halves_agree(earlier, later)
    return is_close(earlier.value, later.value) and _halves_agree(earlier, later)


def _halves_agree(earlier: Reading, later: Reading) -> bool:
    """Whether no half of a blood pressure has changed. The halves may arrive in different batches."""
    if earlier.until_us or later.until_us:
        return True
    for before, after in ((earlier.systolic, later.systolic), (earlier.diastolic, later.diastolic)):
        # Release 1.2.0 stored them as whole numbers.
        if before is not None and after is not None and abs(before - after) > 0.5:
            return False
    return True


def _updated(earlier: Reading, later: Reading) -> Reading | None:
    """Returns the facts to store for an alert whose reading is still there, or None to keep them."""
    later = replace(later, is_correction=earlier.is_correction)
    # A half that was deleted is remembered, so that its replacement is seen to be a correction.
    lost_systolic = earlier.systolic is not None and later.systolic is None
    lost_diastolic = earlier.diastolic is not None and later.diastolic is None
    if later == earlier or lost_systolic or lost_diastolic:
        return None
    return later


def _correction_of(earlier: Reading, candidates: list[Reading], new_ids: range) -> Reading | None:
    """Returns the reading with another value that has taken this one's place, if it matches too."""
    if earlier.value is None:
        return None
    for match in candidates:
        # Correcting one half of a blood pressure leaves the other's sample as it was.
        if match.is_near(earlier) and (match.sample_id in new_ids or match.is_pressure):
            return match
    return None


def _ending_of(match: Reading) -> Ending | None:
    """Why a reading no longer matches. None if its alert stands, as when the phone was wiped."""
    row = Sample.objects.filter(pk=match.sample_id).select_related("deletion").first()
    if row is None:
        return Ending.CORRECTED
    if row.verdict in (Verdict.DELETED_COPY, Verdict.DELETED, Verdict.REPLACED):
        # An event that the phone deletes has still happened, and the phone may only be rewriting it.
        is_event = match.reason in ("event", "symptom")
        if is_event or row.verdict == Verdict.REPLACED or (row.deletion and row.deletion.large):
            return None
    if row.verdict in COUNTED and match.reason == "change":
        # A rule's amount cannot be edited, so it is the reading before this one that has changed.
        return Ending.EARLIER_CORRECTED
    if row.verdict in COUNTED or row.verdict == Verdict.COPY:
        return Ending.RULE_CHANGED
    return Ending.CORRECTED


def raise_alert(person: Person, rule: Rule, match: Reading, at_once: bool) -> None:
    alert = Alert.objects.create(
        person=person, key=f"reading:{uuid4()}", rule=rule.key, **_columns(person, match)
    )
    for channel in recipients.of_rule(rule, match.identifier):
        if at_once or rule.kind in _NEVER_GATHERED:
            recipients.queue(alert, channel, timezone.now())
        else:
            recipients.queue(alert, channel, gathering.due_time(alert, channel))


def _columns(person: Person, match: Reading) -> dict[str, object]:
    if match.reason == "trend":
        link = reverse("admin:person", args=[person.pk])
    else:
        link = reverse("admin:day", args=[person.pk, local_date(match.start_us, person.zone)])
    return {**stored.columns(match), "identifier": match.identifier, "excess": match.excess, "link": link}
