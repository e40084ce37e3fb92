"""The points of `sleep_analysis`: one stage each, or a night's totals in any of three generations."""

from django.utils.translation import gettext_noop

from ingest import catalog, feeds
from ingest.batch import Record
from ingest.catalog import IN_BED, units
from ingest.errors import Skip
from ingest.feeds import forms
from ingest.instants import DAY, MINUTE
from ingest.senders import fields
from ingest.senders.auto_export.entries import source_of
from ingest.senders.fields import Item
from ingest.senders.records import Records, category_value

# In the order of forms.SLEEP_MINUTES.
_TOTALS = ("inBed", "asleep", "awake", "core", "deep", "rem")


def point(records: Records, unit: str, item: Item) -> Record:
    return _stage(records, item) if item.get("startDate") else _totals(records, unit, item)


def _stage(records: Records, item: Item) -> Record:
    word, source = fields.text(item, "value"), source_of(item)
    labels = [
        label for label, words in fields.table("auto-export")["stages"].items() if word.lower() in words
    ]
    if not labels:
        raise Skip(gettext_noop("the stage %(stage)s is not known") % {"stage": repr(word[:40])})
    stage = category_value(catalog.SLEEP, labels[0])
    span = records.time(item, "startDate"), records.time(item, "endDate")
    if not 0 <= span[1] - span[0] <= DAY:
        raise Skip(gettext_noop("endDate is before startDate, or over a day after it"))
    key = span, source, stage
    return [records.sample(catalog.SLEEP, span, stage, key, form=feeds.Form.SESSION, source=source)]


def _totals(records: Records, unit: str, item: Item) -> Record:
    """One sample for the time in bed, with the totals in its metadata. The order of the stages is unknown."""
    to_minutes = units.conversion(unit, "min") or float
    minutes = {
        name: to_minutes(fields.optional_number(item, name) or 0.0) for name in (*_TOTALS, "totalSleep")
    }
    if not all(0 <= length <= 24 * 60 for length in minutes.values()):
        raise Skip(gettext_noop("a total is negative or longer than a day"))
    # Without totalSleep, `asleep` is that total. With it, `asleep` is only the sleep without a stage.
    unstaged = (
        (minutes["totalSleep"] or minutes["asleep"]) - minutes["core"] - minutes["deep"] - minutes["rem"]
    )
    minutes["asleep"] = max(round(unstaged, 6), 0.0)
    spans = [
        (records.time(item, start), records.time(item, end))
        for start, end in (("sleepStart", "sleepEnd"), ("inBedStart", "inBedEnd"))
        if item.get(start) and item.get(end)
    ]
    if not spans:
        raise Skip(gettext_noop("sleepStart or sleepEnd is missing"))
    span = min(start for start, _ in spans), max(end for _, end in spans)
    if not 0 < span[1] - span[0] <= DAY:
        raise Skip(gettext_noop("the night ends before it starts, or over a day later"))
    # Time in bed can be the sum over two apps.
    minutes["inBed"] = min(minutes["inBed"], (span[1] - span[0]) / MINUTE)
    source = source_of(item) or fields.text(item, "sleepSource")
    return [
        records.sample(
            catalog.SLEEP,
            span,
            IN_BED,
            (span, source),
            form=feeds.Form.INTERVAL,
            source=source,
            metadata=dict(zip(forms.SLEEP_MINUTES, map(minutes.get, _TOTALS), strict=True)),
        )
    ]
