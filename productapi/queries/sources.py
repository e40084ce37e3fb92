"""The devices and apps that a person's samples come from, and the feeds that brought them."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import Count, Max, Min, Sum

from accounts.models import Person
from ingest import feeds, sources
from ingest.feeds import Feed
from ingest.instants import AFTER_ALL, BEFORE_ALL, DAY
from ingest.models import DayCount, Sample, Source
from productapi.queries import types


@dataclass
class Sent:
    """What one source or one feed has sent."""

    name: str
    samples: int = 0
    hidden: int = 0
    # The starts of the first and the last sample.
    first_us: int = AFTER_ALL
    last_us: int = BEFORE_ALL
    # Their identifiers.
    types: set[str] = field(default_factory=set)
    feeds: set[Feed] = field(default_factory=set)
    # By name, how many samples each device recorded on the days that were read.
    devices: Counter[str] = field(default_factory=Counter)


def overview(person: Person) -> tuple[list[Sent], list[Sent]]:
    """The sources and the feeds, each with the one first that counts where they overlap."""
    labels = dict(Source.objects.filter(person=person).values_list("pk", "name"))
    identifiers = {sample_type.pk: sample_type.identifier for sample_type in types.types_of(person)}
    by_name = {name: Sent(name) for name in person.sources_left_out}
    by_feed: dict[Feed, Sent] = {}

    def entries_for(source_id: int, feed: Feed) -> list[Sent]:
        entries = [by_feed.setdefault(feed, Sent(feed.label))]
        for name in set(sources.names_in(labels[source_id])):
            entries.append(by_name.setdefault(name, Sent(name)))
        return entries

    # These sources are the person's own. Naming the person too would keep SQLite from the index of totals.
    days = DayCount.objects.filter(source__in=labels, type__in=identifiers)
    totals = days.values_list("source", "type", "feed").annotate(
        Sum("samples"), Sum("hidden"), Min("start_us"), Max("start_us")
    )
    for source_id, type_id, number, samples, hidden, first_day, last_day in totals:
        feed = feeds.by_number(number)
        for sent in entries_for(source_id, feed):
            sent.samples += samples
            sent.hidden += hidden
            sent.first_us = min(sent.first_us, first_day + DAY - 1)
            sent.last_us = max(sent.last_us, last_day)
            sent.types.add(identifiers[type_id])
            sent.feeds.add(feed)

    # Day counts know only UTC days, so the samples of each first and last day are read for their times.
    outer_days = set()
    for sent in [*by_name.values(), *by_feed.values()]:
        if sent.samples:
            outer_days.update([sent.first_us // DAY * DAY, sent.last_us])
    for day in outer_days:
        of_day = Sample.objects.filter(
            type__in=identifiers, source__in=labels, start_us__range=(day, day + DAY - 1)
        )
        spans = of_day.values_list("source", "feed", "imported_by", "device__name").annotate(
            Count("pk"), Min("start_us"), Max("start_us")
        )
        for source_id, number, import_id, device, samples, first, last in spans:
            for sent in entries_for(source_id, feeds.of_sample(number, import_id)):
                sent.first_us = min(sent.first_us, first)
                sent.last_us = max(sent.last_us, last)
                if device:
                    sent.devices[device] += samples

    ranked_sources = sorted(by_name.values(), key=lambda sent: _rank(sent, person))
    ranked_feeds = sorted(by_feed, key=lambda feed: feed.rank)
    return ranked_sources, [by_feed[feed] for feed in ranked_feeds]


def _rank(source: Sent, person: Person) -> tuple[int | str, ...]:
    """The rank that its samples have, if they come from its usual device."""
    device = max(sorted(source.devices), key=source.devices.__getitem__, default=None)
    return sources.rank((source.name, ""), device, False, person.source_order)
