"""The devices and apps that a person's samples come from, and the feeds that brought them."""

from dataclasses import dataclass, field

from django.db.models import Max, Min, Sum

from accounts.models import Person
from ingest import catalog, feeds, sources
from ingest.feeds import Feed
from ingest.instants import AFTER_ALL, BEFORE_ALL
from ingest.models import DayCount, Source
from productapi.queries import types


@dataclass
class Sent:
    """What one source or one feed has sent."""

    name: str
    samples: int = 0
    hidden: int = 0
    # The starts of the first and the last UTC day with a sample.
    first_us: int = AFTER_ALL
    last_us: int = BEFORE_ALL
    types: set[str] = field(default_factory=set)
    feeds: set[Feed] = field(default_factory=set)


def overview(person: Person) -> tuple[list[Sent], list[Sent]]:
    """The sources and the feeds, each with the one first that counts where they overlap."""
    labels = dict(Source.objects.filter(person=person).values_list("pk", "name"))
    identifiers = {sample_type.pk: sample_type.identifier for sample_type in types.types_of(person)}
    by_name = {name: Sent(name) for name in person.sources_left_out}
    by_feed: dict[Feed, Sent] = {}
    days = DayCount.objects.filter(person=person, source__in=labels, type__in=identifiers)
    totals = Sum("samples"), Sum("hidden"), Min("start_us"), Max("start_us")
    for source_id, number, type_id, samples, hidden, first, last in days.values_list(
        "source", "feed", "type"
    ).annotate(*totals):
        feed = feeds.by_number(number)
        named = [by_name.setdefault(name, Sent(name)) for name in set(sources.names_in(labels[source_id]))]
        for one in [by_feed.setdefault(feed, Sent(feed.label)), *named]:
            one.samples, one.hidden = one.samples + samples, one.hidden + hidden
            one.first_us, one.last_us = min(one.first_us, first), max(one.last_us, last)
            one.types.add(catalog.display_name(identifiers[type_id]))
            one.feeds.add(feed)
    ranked = sorted(by_name, key=lambda name: sources.rank((name, ""), None, False, person.source_order))
    return [by_name[name] for name in ranked], [
        by_feed[feed] for feed in sorted(by_feed, key=lambda feed: feed.rank)
    ]
