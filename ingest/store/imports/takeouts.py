"""Stores the lines that a takeout marks as imported, in a posted batch or in an imported file.

A device token may send that mark, since it only ranks a row below the phone's. Without it, an export's copy
of a synced sample would count twice.
"""

from collections.abc import Sequence
from dataclasses import replace

from ingest import feeds
from ingest.batch import Contents, Counts, NewRoute, NewSample, NewSeries
from ingest.feeds.uuids import uuid_for
from ingest.merge.rows import grouped
from ingest.models import Import
from ingest.store import rings, samples, streams
from ingest.store.conversion import convert_samples
from ingest.store.imports.files import FileWriter, Result, import_for
from ingest.store.write import Write


def split(contents: Contents) -> tuple[Contents, Contents]:
    """The batch's synced rows, and those that a takeout marks as imported."""
    return _part(contents, imported=False), _part(contents, imported=True)


def _part(contents: Contents, imported: bool) -> Contents:
    return replace(
        contents,
        samples=[
            sample for sample in contents.samples if (sample.traits.feed is not feeds.PHONE) is imported
        ],
        routes=[route for route in contents.routes if route.imported is imported],
        series=[line for line in contents.series if line.imported is imported],
        ring_days=[day for day in contents.ring_days if day.imported is imported],
    )


def disown_typed(incoming: Sequence[NewSample]) -> bool:
    """Make a script's readings of those that claim to be typed in the console. Returns whether any did."""
    has_typed = False
    for sample in incoming:
        if sample.traits.feed is feeds.BY_HAND:
            sample.traits = replace(sample.traits, feed=feeds.READINGS)
            # The typed reading keeps its own UUID, for when the takeout is imported.
            sample.uuid = uuid_for(feeds.READINGS, sample.traits.form, sample.uuid.hex())
            has_typed = True
    return has_typed


def add_imported(write: Write, marked: Contents) -> Counts:
    """Store the marked lines of a posted batch."""
    if not (marked.samples or marked.routes or marked.series or marked.ring_days):
        return Counts()
    accepted = 0
    stored_as: dict[bytes, bytes] = {}
    for feed, of_feed in grouped(marked.samples, lambda sample: sample.traits.feed).items():
        run = import_for(write, feed)
        if feed.comes_in_files:
            added, pairs = add_from_files(write, of_feed, run)
            stored_as |= {sample.uuid: row.uuid for sample, row in pairs}
        else:
            added = samples.add(write, of_feed, run.pk)
        accepted += len(added)
    counts = Counts(accepted=accepted, duplicates=len(marked.samples) - accepted)
    if marked.routes or marked.series or marked.ring_days:
        run = import_for(write, feeds.APPLE_EXPORT)
        routes = [
            route._replace(workout=stored_as.get(route.workout, route.workout)) for route in marked.routes
        ]
        counts.route_points = add_imported_routes(write, routes, run)
        series = [line._replace(workout=stored_as.get(line.workout, line.workout)) for line in marked.series]
        counts.series_points = add_imported_series(write, series, run)
        rings.put_imported(write, marked.ring_days, run.pk)
        counts.activity_summaries = len({day.date for day in marked.ring_days})
    return counts


def add_from_files(write: Write, incoming: Sequence[NewSample], run: Import) -> Result:
    """Store samples that once came in files of one feed. Those that are stored already are only held."""
    convert_samples(write, incoming)
    writer = FileWriter(run)
    stored = samples.find(write, [sample.uuid for sample in incoming])
    present = {row.uuid: row for row in stored if not row.is_deleted}
    # A line may name any UUID. Holding a typed reading would keep the console from deleting it.
    holdable = {uuid: row for uuid, row in present.items() if row.feed.comes_in_files}
    writer.hold(write, [(sample, holdable[sample.uuid]) for sample in incoming if sample.uuid in holdable])
    return writer.add(write, [sample for sample in incoming if sample.uuid not in present])


def add_imported_routes(write: Write, routes: Sequence[NewRoute], run: Import) -> int:
    """Store the routes whose workouts are stored, and return how many points were new."""
    workouts = samples.find(write, [route.workout for route in routes])
    live = {row.uuid for row in workouts if not row.is_deleted}
    return streams.add_routes(write, [route for route in routes if route.workout in live], run.pk)


def add_imported_series(write: Write, lines: Sequence[NewSeries], run: Import) -> int:
    """Store the series whose workouts are stored, and return how many points were new."""
    workouts = samples.find(write, [line.workout for line in lines])
    live = {row.uuid for row in workouts if not row.is_deleted}
    return streams.add_series(write, [line for line in lines if line.workout in live], run.pk)
