"""What names a Health Connect record: its id or, from versions that send none, its app and times."""

from typing import Any

from ingest import feeds
from ingest.batch import SentSample
from ingest.feeds import Form, forms
from ingest.feeds.health_connect_ids import SERIES, uuid_by_id
from ingest.feeds.uuids import uuid_for
from ingest.senders import fields
from ingest.senders.fields import Item
from ingest.senders.records import Records


def sample(records: Records, identifier: str, item: Item, span: tuple[int, int], value: float) -> SentSample:
    app, own_id, name = app_of(item), id_of(item), fields.text(item, "name")
    metadata = with_id(item) if identifier in SERIES else {}
    if fields.inner(item, "metadata").get("recording_method") == "manual_entry":
        metadata["HKWasUserEntered"] = True
    metadata |= {
        key: text for key, text in (("HKFoodType", name), ("Meal", fields.text(item, "meal_type"))) if text
    }
    # Each key tells more records apart than the one before, under which it may be stored already.
    keys = [records.numbered(identifier, span[0], app)]
    if span[1] > span[0]:
        keys.append(records.numbered(identifier, span, app, name))
    made = records.sample(identifier, span, value, keys[-1], source=app, metadata=metadata)
    uuids = [uuid_for(feeds.HEALTH_CONNECT, Form.SAMPLE, (identifier, key)) for key in keys[:-1]]
    if own_id:
        uuids.append(made.uuid)
        made.uuid = uuid_by_id(identifier, own_id, span[0] if identifier in SERIES else None)
    made.former_uuids = uuids
    return made


def with_id(item: Item) -> dict[str, Any]:
    """Metadata for a record of several samples, by which a deletion finds them. The id must come first."""
    return {forms.RECORD_ID: id_of(item)} if id_of(item) else {}


def span_of(records: Records, item: Item) -> tuple[int, int]:
    if "bucket_start" in item:
        return records.span(item, "bucket_start", "bucket_end")
    return records.span(item, "start_time" if "start_time" in item else "time", "end_time")


def app_of(item: Item) -> str:
    return fields.text(fields.inner(item, "metadata"), "data_origin") or fields.text(item, "source")


def id_of(item: Item) -> str:
    return fields.text(fields.inner(item, "metadata"), "id") or fields.text(item, "uuid")
