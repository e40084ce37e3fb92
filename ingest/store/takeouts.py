"""Stores what a takeout's batches have beyond the protocol: other feeds' rows, and choices about sources."""

from dataclasses import replace

from ingest import feeds
from ingest.batch import Contents, Counts
from ingest.feeds import Feed
from ingest.merge.rows import grouped
from ingest.models import Source
from ingest.sources import names_in
from ingest.store import rings, samples, streams
from ingest.store.conversion import convert_samples
from ingest.store.exports import ExportWriter, import_for
from ingest.store.write import Write


def split(contents: Contents) -> tuple[Contents, Contents]:
    """The batch's synced rows, and those that a takeout marks as imported."""
    return tuple(  # type: ignore[return-value]
        replace(
            contents,
            samples=[sample for sample in contents.samples if sample.traits.imported is imported],
            routes=[route for route in contents.routes if route.imported is imported],
            ring_days=[day for day in contents.ring_days if day.imported is imported],
        )
        for imported in (False, True)
    )


def adopt_source_choices(write: Write, contents: Contents) -> None:
    """Only for sources that are new here, so that a phone's token cannot hide what is stored."""
    if not (contents.source_order or contents.sources_left_out):
        return
    person = write.person
    labels = Source.objects.filter(person=person).values_list("name", flat=True)
    known = {name for label in labels for name in names_in(label)}
    for field in ("source_order", "sources_left_out"):
        new = [name for name in getattr(contents, field) if name not in known]
        setattr(person, field, list(dict.fromkeys(getattr(person, field) + new)))
    person.save(update_fields=["source_order", "sources_left_out"])


def add_imported(write: Write, marked: Contents) -> Counts:
    if not (marked.samples or marked.routes or marked.ring_days):
        return Counts()
    convert_samples(write, marked.samples)
    accepted = 0
    stored_as: dict[bytes, bytes] = {}
    for feed, own in grouped(marked.samples, lambda sample: feeds.feed_of(sample.uuid)).items():
        run = import_for(write, feed)
        if feed == Feed.EXPORT:
            writer = ExportWriter(run, {feeds.lane_of(sample.uuid) for sample in own})
            present = [
                row for row in samples.find(write, [sample.uuid for sample in own]) if not row.is_deleted
            ]
            writer.hold(write, present)
            known = {row.uuid for row in present}
            added, pairs = writer.add(write, [sample for sample in own if sample.uuid not in known])
            stored_as |= {sample.uuid: row.uuid for sample, row in pairs}
        else:
            added = samples.add(write, own, run.pk)
        accepted += len(added)
    counts = Counts(accepted=accepted, duplicates=len(marked.samples) - accepted)
    if marked.routes or marked.ring_days:
        run = import_for(write, Feed.EXPORT)
        routes = [
            route._replace(workout=stored_as.get(route.workout, route.workout)) for route in marked.routes
        ]
        live = {
            row.uuid for row in samples.find(write, [route.workout for route in routes]) if not row.is_deleted
        }
        counts.route_points = streams.add_routes(
            write, [one for one in routes if one.workout in live], run.pk
        )
        rings.put_imported(write, marked.ring_days, run.pk)
        counts.activity_summaries = len({day.date for day in marked.ring_days})
    return counts
