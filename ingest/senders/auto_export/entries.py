"""The arrays whose entries are one sample each: ECGs, states of mind, doses, heart notices and symptoms."""

import re
from itertools import islice

from django.utils.translation import gettext_noop

from ingest import catalog
from ingest.batch import Record
from ingest.catalog import units
from ingest.errors import Skip
from ingest.models import Kind
from ingest.models.fields import json_text
from ingest.senders import fields
from ingest.senders.auto_export import words
from ingest.senders.fields import Item
from ingest.senders.records import MAX_POINTS, Records
from ingest.wire import ecg_words, lines
from ingest.wire.samples import ecg_detail
from ingest.wire.values import storable

_MAX_LABELS = 100


def source_of(item: Item) -> str:
    return fields.text(item, "source") or fields.text(fields.inner(item, "source"), "name")


def ecg(records: Records, item: Item) -> Record:
    span, verdict = records.span(item), fields.text(item, "classification")
    voltages = list(records.each(item, "voltageMeasurements", _microvolts, "ecg voltages", MAX_POINTS))
    line = lines.Ecg(
        _classification(verdict),
        fields.optional_number(item, "averageHeartRate"),
        fields.optional_number(item, "samplingFrequency"),
        "notSet",
        # With a point missing, all later ones would be drawn too early.
        voltages if len(voltages) == len(fields.array(item, "voltageMeasurements")) else None,
    )
    metadata = {"Classification": verdict} if verdict else None
    return [
        records.sample(
            catalog.ECG,
            span,
            None,
            span[0],
            source=source_of(item),
            metadata=metadata,
            detail=ecg_detail(line),
        )
    ]


def _classification(verdict: str) -> str:
    """The app writes "Inconclusive" before the reason, where Apple's file has only the reason."""
    reason = ecg_words.classification(verdict.partition(" ")[2])
    found = ecg_words.classification(verdict)
    return reason if found == "inconclusiveOther" and reason.startswith("inconclusive") else found


def _microvolts(point: Item) -> float:
    return units.converted(fields.number(point, "voltage"), fields.text(point, "units"), "mcV")


def state_of_mind(records: Records, item: Item) -> Record:
    def as_json(name: str) -> str:
        listed = islice(fields.array(item, name), _MAX_LABELS)
        return json_text([_camel_case(storable(word)) for word in listed if type(word) is str])

    span, kind = records.span(item), _camel_case(fields.text(item, "kind"))
    if not kind:
        raise Skip(gettext_noop("kind is missing"))
    detail = {
        "kind": kind,
        "valence": fields.optional_number(item, "valence"),
        "valence_classification": _camel_case(fields.text(item, "valenceClassification")) or None,
        "labels": as_json("labels"),
        "associations": as_json("associations"),
    }
    key = fields.text(item, "id") or (span[0], kind)
    return [records.sample(catalog.MOODS, span, None, key, source=source_of(item), detail=detail)]


def dose(records: Records, item: Item) -> Record:
    """A status in an unknown language is stored as it is."""
    span, status = records.span(item), fields.text(item, "status")
    name = fields.text(item, "displayText") or fields.text(item, "nickname")
    scheduled = records.time(item, "scheduledDate") if item.get("scheduledDate") else None
    detail = {
        "medication": name or None,
        "status": words.dose_status(status) or _camel_case(status) or None,
        "scheduled_us": scheduled,
        "dose_quantity": fields.optional_number(item, "dosage"),
        "dose_unit": fields.text(item, "units") or None,
    }
    key = records.numbered(name, scheduled or span[0])
    return [records.sample(catalog.DOSES, span, None, key, source=source_of(item), detail=detail)]


def heart_notice(records: Records, item: Item) -> Record:
    span, threshold = records.span(item), fields.optional_number(item, "threshold")
    kinds = {
        "high": catalog.HIGH_HEART_RATE,
        "low": catalog.LOW_HEART_RATE,
        "irregular": catalog.IRREGULAR_RHYTHM,
    }
    word = fields.plain(fields.text(item, "heartNotification")).partition(" ")[0] or _kind(item, threshold)
    if word not in kinds:
        raise Skip(gettext_noop("heartNotification is missing or not known"))
    metadata = {"HKHeartRateEventThreshold": f"{threshold:g} count/min"} if threshold else None
    return [records.sample(kinds[word], span, 0, span[0], source=source_of(item), metadata=metadata)]


def _kind(item: Item, threshold: float | None) -> str:
    """For the documented form, which does not name it. Only an irregular rhythm has no threshold."""
    if not threshold:
        return "irregular" if "heartRate" in item or "heartRateVariation" in item else ""
    # The Watch offers 40 to 50 for a low heart rate, and 100 to 150 for a high one.
    return "high" if threshold >= 75 else "low"


def symptom(records: Records, item: Item) -> Record:
    return _named_category(records, item, fields.text(item, "severity"))


def cycle_entry(records: Records, item: Item) -> Record:
    return _named_category(records, item, fields.text(item, "value"))


def _named_category(records: Records, item: Item, word: str) -> Record:
    """The app translates names and values. What is not known is kept in its own words."""
    span, name = records.span(item), fields.text(item, "name")[:200]
    if not name:
        raise Skip(gettext_noop("name is missing"))
    meaning = words.meaning(name, word)
    if meaning is None:
        if name in catalog.entries() or catalog.labels(name):
            raise Skip(gettext_noop("its value is not known"))
        # Numbered like the severity of any symptom.
        severity = words.value_of(catalog.FATIGUE, word) or 0
        meaning = words.Meaning(name, severity, keeps_word=bool(word))
    sample = records.sample(
        meaning.identifier,
        span,
        meaning.value,
        span,
        source=source_of(item),
        kind=Kind.CATEGORY,
        metadata={words.SENT_WORD: word} if meaning.keeps_word else None,
    )
    return [sample]


def _camel_case(text: str) -> str:
    """Both "daily_mood" and "Daily Mood" give the protocol's "dailyMood"."""
    joined = re.sub(r"[\s_-]+(\w)", lambda match: match[1].upper(), text.strip()[:100])
    return joined[:1].lower() + joined[1:]
