"""Health Auto Export (iOS), export versions 1 and 2."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from django.utils.translation import gettext_noop

from ingest.batch import Record
from ingest.senders import fields
from ingest.senders.auto_export import entries, metrics, workouts
from ingest.senders.fields import Item
from ingest.senders.records import Records

_ARRAYS = {
    "workouts": workouts.workout,
    "ecg": entries.ecg,
    "stateOfMind": entries.state_of_mind,
    "medications": entries.dose,
    "heartRateNotifications": entries.heart_notice,
    "symptoms": entries.symptom,
    "cycleTracking": entries.cycle_entry,
}


def is_recognised(body: object) -> bool:
    return type(body) is dict and (
        type(body.get("data")) is dict or not body.keys().isdisjoint(["metrics", *_ARRAYS])
    )


def translate(body: Item, records: Records, aggregation: str) -> Iterator[Record]:
    """`aggregation` is the request's automation-aggregation header."""
    data = body | fields.inner(body, "data")
    for holder in (body, fields.inner(body, "data")):
        for name in sorted(holder.keys() - {"data", "metrics", *_ARRAYS}):
            if fields.is_array(holder[name]):
                records.skip_all(name, holder[name], gettext_noop("this kind of data is not known"))
    yield from chain.from_iterable(
        records.each(
            data, "metrics", partial(metrics.metric, records, aggregation), known={"name", "units", "data"}
        )
    )
    for name, translate_one in _ARRAYS.items():
        yield from records.each(
            data, name, partial(translate_one, records), known=fields.known("auto-export", name)
        )
