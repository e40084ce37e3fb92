"""Android's Health Connect, as the apps HC Webhook and Life Dashboard send it. Its units are fixed."""

from collections.abc import Iterator
from functools import partial

from django.utils.translation import gettext_noop

from ingest import catalog
from ingest.batch import Record, Removal
from ingest.errors import Skip
from ingest.feeds.health_connect_ids import uuid_by_id
from ingest.feeds.health_connect_types import TABLE, identifier_of, keys_of
from ingest.senders import fields
from ingest.senders.fields import Item
from ingest.senders.health_connect import quantities, sessions
from ingest.senders.records import Records
from ingest.wire.values import storable

_SESSIONS = {"sleep": sessions.sleep, "exercise": sessions.workout}


def is_recognised(body: object) -> bool:
    table = fields.table(TABLE)
    known = {"app_version", "timestamp", "test", "daily_totals", "deleted", *_SESSIONS}
    known |= {*table["quantities"], *table["categories"]}
    return type(body) is dict and not known.isdisjoint(body) and not {"type", "value"} <= body.keys()


def translate(body: Item, records: Records) -> Iterator[Record]:
    table = fields.table(TABLE)
    for name, items in body.items():
        known = fields.known(TABLE, name)
        if name in table["quantities"]:
            yield from quantities.of_array(records, body, name)
        elif name == "daily_totals":
            own = known | table["daily_totals"].keys()
            yield from records.each(body, name, partial(quantities.daily_total, records), known=own)
        elif name in table["categories"]:
            translate_one = partial(sessions.category, records, table["categories"][name])
            yield from records.each(body, name, translate_one, known=known)
        elif name in _SESSIONS:
            yield from records.each(body, name, partial(_SESSIONS[name], records), known=known)
        elif name in table["ignored"] or (body.get("source") == "screen_time" and fields.is_array(items)):
            records.skip_all(storable(name), items, gettext_noop("this is no health data"), on_purpose=True)
        elif fields.is_array(items) and name != "deleted":
            records.skip_all(storable(name), items, gettext_noop("this kind of data is not known"))


def removals(body: Item, records: Records) -> Iterator[Removal]:
    def removal(item: Item) -> Removal:
        if not (record_id := fields.text(item, "id")):
            raise Skip(gettext_noop("id is missing"))
        types = _types_of(fields.text(item, "type"))
        return Removal(record_id, types, [uuid_by_id(identifier, record_id) for identifier in types])

    return records.each(body, "deleted", removal)


def _types_of(written: str) -> list[str]:
    """A deletion names its array, as "heart_rate" or in the manner of "HeartRateRecord"."""
    name = (
        fields.plain(catalog.words(written.removesuffix("Record"))).replace(" ", "_").removesuffix("_session")
    )
    table, sports = fields.table(TABLE), list(catalog.SPORT_DISTANCES.values())
    if name in table["quantities"]:
        return list({one for one, _ in keys_of(name).values()}) + (sports if name == "distance" else [])
    if name in table["categories"]:
        return [identifier_of(table["categories"][name])]
    if name in _SESSIONS:
        return [catalog.SLEEP] if name == "sleep" else [catalog.WORKOUT, *sports]
    raise Skip(gettext_noop("type is missing or not known"))
