"""Keeps a person's alerts in step with their readings.

Each check pairs the alerts so far with the readings that match now, one to one. A new reading without an
alert raises one. An alert without a reading is taken back.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from heapq import nlargest
from uuid import uuid4

from django.db import transaction
from django.db.models import F, Max, Q
from django.urls import reverse
from django.utils import timezone

from accounts import preferences
from accounts.models import Person, Preferences
from database.locks import holding
from ingest import catalog, display, feeds
from ingest.catalog import units
from ingest.feeds import Feed
from ingest.instants import DAY, from_datetime, local_date
from ingest.merge.rows import grouped, is_close
from ingest.models import Batch, Sample, SampleType
from ingest.takeout import archive
from ingest.verdicts import COUNTED, Verdict
from productapi.queries.ranges import Span
from pulshealth.alerts import recipients, rules
from pulshealth.alerts.matches import Match, Readings
from pulshealth.models import Alert, AlertCursor, Channel, Delivery, Rule

NEWS = 7 * DAY
GATHER = timedelta(hours=1)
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
        of_readings = recent.filter(facts__isnull=False).exclude(rule=Rule.Kind.TREND)
        alerts = grouped(of_readings.order_by("pk"), lambda alert: alert.rule)
        horizons = _horizons(person, now)
        starts = [_match_of(alert).start_us for own in alerts.values() for alert in own]
        # A day's bucket starts before the readings in it, and a phone's clock may be ahead.
        span = Span(min([now - NEWS, *horizons.values(), *starts]) - DAY, now + DAY)
        cursor = _cursor(person)
        new_ids, readings = range(cursor + 1, _last_id(person, span) + 1), Readings(person, span)
        fresh: list[tuple[Rule, Match]] = []
        changed: list[tuple[Alert, Rule, Match]] = []
        gone: list[Alert] = []
        for rule in (rule for rule in rules.of(person) if rule.enabled and (new_ids or rule.key in alerts)):
            pairs, without_match, without_alert = _paired(alerts.pop(rule.key, []), readings.matching(rule))
            changed += [(alert, rule, match) for alert, match in pairs if match != _match_of(alert)]
            gone += without_match
            news = _recent_enough([one for one in without_alert if one.sample_id in new_ids], now, horizons)
            fresh += [
                (rule, one) for one in nlargest(MAX_NEW, news, key=lambda one: (one.excess, one.start_us))
            ]
        unwatched = [alert for own in alerts.values() for alert in own]
        if not (new_ids or changed or gone or unwatched):
            return
        with transaction.atomic():
            for alert, rule, match in changed:
                Alert.objects.filter(pk=alert.pk).update(**_wording(person, rule, match))
            for alert in unwatched:
                recipients.end(alert, "", "Its rule was switched off or removed.", tell=False)
            corrected = [_match_of(alert) for alert in gone if _take_back(alert)]
            for rule, match in sorted(fresh, key=lambda pair: pair[1].start_us):
                raise_alert(person, rule, match, at_once=any(map(match.is_near, corrected)))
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


def _recent_enough(found: list[Match], now: int, horizons: dict[Feed, int]) -> Iterator[Match]:
    for match in found:
        if (time := max(match.start_us, match.until_us)) > now - NEWS:
            yield match
        elif time > min(horizons.values(), default=now):
            for row in Sample.objects.filter(pk=match.sample_id):
                feed = feeds.of_sample(row.feed, row.imported_by_id)
                yield from [match] * (time > horizons.get(feed, now))


def _paired(
    alerts: list[Alert], found: list[Match]
) -> tuple[list[tuple[Alert, Match]], list[Alert], list[Match]]:
    """The pairs, and what is left of each. An alert takes its own sample, or else one that stands for it."""
    by_sample = grouped(found, lambda match: (match.sample_id, match.title))
    pairs, unsure = [], []
    for alert in alerts:
        own = by_sample.get((_match_of(alert).sample_id, alert.title))
        if own:
            pairs.append((alert, own.pop()))
        else:
            unsure.append(alert)
    free, left = [match for own in by_sample.values() for match in own], []
    # The most exact time first, so that a day's bucket does not take the only reading that fits another.
    for alert in sorted(unsure, key=lambda alert: _match_of(alert).until_us > 0):
        earlier = _match_of(alert)
        if match := next((one for one in free if _is_the_same(earlier, one)), None):
            free.remove(match)
            pairs.append((alert, match))
        else:
            left.append(alert)
    return pairs, left, free


def _is_the_same(earlier: Match, later: Match) -> bool:
    """A bucket's extreme may grow. A single reading with another value is a correction."""
    if earlier.until_us or later.until_us:
        return earlier.is_near(later)
    if earlier.value is None or later.value is None:
        return earlier.is_near(later) and earlier.words.casefold() == later.words.casefold()
    return earlier.is_near(later) and is_close(earlier.value, later.value)


def _take_back(alert: Alert) -> bool:
    """Returns whether its reading was corrected. Otherwise the limit has moved, or the phone was wiped."""
    match = _match_of(alert)
    row = Sample.objects.filter(pk=match.sample_id).select_related("deletion").first()
    if row and row.verdict in (Verdict.DELETED_COPY, Verdict.DELETED, Verdict.REPLACED):
        # An event that the phone deletes has still happened, and the phone may only be rewriting it.
        is_event = match.value is None and match.identifier != catalog.DOSES
        if is_event or row.verdict == Verdict.REPLACED or (row.deletion and row.deletion.large):
            return False
    if row and (row.verdict in COUNTED or row.verdict == Verdict.COPY):
        recipients.end(alert, "", "The rule no longer applies to it.", tell=False)
        return False
    recipients.end(alert, "corrected", "This has since been corrected or deleted.", tell=True)
    return True


def raise_alert(person: Person, rule: Rule, match: Match, at_once: bool) -> None:
    alert = Alert.objects.create(
        person=person,
        key=f"reading:{uuid4()}",
        rule=rule.key,
        identifier=match.identifier,
        title=match.title,
        topic=f"{match.title} {rule.key}",
        **_wording(person, rule, match),
    )
    is_urgent = at_once or rule.kind in _NEVER_GATHERED
    for channel in recipients.of_rule(rule, match.identifier):
        recipients.queue(alert, channel, timezone.now() if is_urgent else _gathered_time(alert, channel))


def _wording(person: Person, rule: Rule, match: Match) -> dict[str, object]:
    return {
        "facts": match._asdict(),
        "text": match.text(person.zone),
        "reading": match.reading(units.Choice(**rule.units) if rule.units else _usual_units(person)),
        "excess": match.excess,
        "link": reverse("admin:person", args=[person.pk])
        if match.is_lasting
        else reverse("admin:day", args=[person.pk, local_date(match.start_us, person.zone)]),
    }


def _usual_units(person: Person) -> units.Choice:
    """For a rule that nobody has saved: those of the person's login, or else of an admin."""
    saved = Preferences.objects.filter(Q(login=person.login_id) | Q(login__is_superuser=True))
    with preferences.activated(saved.order_by("login__is_superuser", "pk").first() or Preferences()):
        return display.chosen_units()


def _match_of(alert: Alert) -> Match:
    return Match(**alert.facts or {})


def _gathered_time(alert: Alert, channel: Channel) -> datetime:
    """Now, unless a message about the same thing went out in the last hour or is still waiting."""
    now = timezone.now()
    alike = Delivery.objects.filter(channel=channel, alert__person=alert.person, alert__topic=alert.topic)
    last = alike.filter(due_at__gt=now - GATHER, alert__ended_at=None).last()
    if last is None:
        return now
    return last.due_at if last.next_try else last.due_at + GATHER
