"""Releases a takeout's hold on the rows that a phone or an app sends again."""

from ingest.batch import Contents
from ingest.store import aggregates, identity, rings, streams
from ingest.store.imports import takeout_holds
from ingest.store.imports.takeout_holds import Table
from ingest.store.write import Write


def keep(write: Write, contents: Contents) -> None:
    """Keep these rows through any undo. Whoever sent them was told that they are stored."""
    person_id = write.person.pk
    has_rows = (
        contents.samples or contents.routes or contents.series or contents.aggregates or contents.ring_days
    )
    if not has_rows or not takeout_holds.any_exist(person_id):
        return
    if contents.samples:
        ids = identity.ids_of(person_id, [sample.uuid for sample in contents.samples])
        takeout_holds.release(person_id, Table.SAMPLE, ids.values())
    if contents.routes:
        takeout_holds.release(person_id, Table.ROUTE, streams.route_ids(write, contents.routes).values())
    if contents.series:
        takeout_holds.release(person_id, Table.SERIES, streams.series_ids(write, contents.series).values())
    if contents.aggregates:
        takeout_holds.release(
            person_id, Table.AGGREGATE, aggregates.ids_of(write, contents.aggregates).values()
        )
    if contents.ring_days:
        takeout_holds.release(person_id, Table.RING_DAY, rings.synced_ids(write, contents.ring_days).values())
