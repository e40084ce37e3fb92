"""Where a batch meets imported rows: each measurement is kept once, and the synced twin is the one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ingest.batch import Contents, Counts, NewSample
from ingest.models import Import, Kind
from ingest.store import rings, samples, streams, twins
from ingest.store.writing import Write


def replace_imported(write: Write, fresh: Sequence[NewSample]) -> None:
    """Remove the imported twins of samples that have just been synced."""
    if not any(kept.imported_rows for kept in write.types.by_id.values()):
        return
    for identifier, group in twins.by_type(fresh).items():
        kept = write.types[identifier]
        near = twins.within(group, kept.imported_first, kept.imported_last)
        imported = f"{twins.LIVE} AND imported_by_id + 0 IS NOT NULL"
        pairs = twins.Candidates(kept, near, [imported], lambda row: True).pair(near)
        samples.remove(write, [twin for _, twin in pairs])
        for sample, twin in pairs:
            if twin.kind == Kind.WORKOUT:
                streams.hand_over_route(write, twin.uuid, sample.uuid)


def split(contents: Contents) -> tuple[Contents, Contents]:
    """What a phone synced, and what a takeout marks as imported."""
    return tuple(  # type: ignore[return-value]
        replace(
            contents,
            samples=[sample for sample in contents.samples if sample.traits.imported is marked],
            routes=[route for route in contents.routes if route.imported is marked],
            ring_days=[day for day in contents.ring_days if day.imported is marked],
        )
        for marked in (False, True)
    )


def add_marked(write: Write, marked: Contents) -> Counts:
    """Store a takeout's imported rows, unless they are here by another way."""
    if not (marked.samples or marked.routes or marked.ring_days):
        return Counts()
    owner = _takeout_import(write).pk
    new = samples.unknown(write, marked.samples)
    runs = {twins.run_of(sample.uuid) for sample in new}
    twin_of: dict[bytes, bytes] = {}
    for identifier, group in twins.by_type(new).items():
        kept, queries = write.types[identifier], [twins.LIVE, twins.DELETED]
        candidates = twins.Candidates(kept, group, queries, lambda row: twins.run_of(row.uuid) not in runs)
        twin_of |= {sample.uuid: twin.uuid for sample, twin in candidates.pair(group)}
    added = samples.add(write, [sample for sample in new if sample.uuid not in twin_of], owner)
    routes = [route._replace(workout=twin_of.get(route.workout, route.workout)) for route in marked.routes]
    live = {row.uuid for row in samples.find(write, list({route.workout for route in routes}))}
    rings.put_imported(write, marked.ring_days, owner)
    return Counts(
        accepted=len(added),
        duplicates=len(marked.samples) - len(added),
        route_points=streams.add_routes(write, [route for route in routes if route.workout in live], owner),
        activity_summaries=len({day.date for day in marked.ring_days}),
    )


def _takeout_import(write: Write) -> Import:
    """Owns those rows, so that they can be undone like any import."""
    own: dict[str, Any] = {"person": write.person, "from_takeout": True, "state": Import.State.FINISHED}
    return Import.objects.get_or_create(**own, defaults={"file_name": "Imported rows of a takeout"})[0]
