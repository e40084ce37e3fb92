"""Bodies that are cut into pieces, and points that are decoded as structs."""

import json
import math
import tempfile
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accounts.refusals import Refusal
from ingest import feeds
from ingest.batch import Skipped
from ingest.senders import auto_export, document, health_connect
from ingest.senders.records import Records
from ingest.store import deliveries

FOLDER = Path(tempfile.gettempdir())
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=30,
)


@pytest.fixture(params=[1, 150, 65536])
def piece_bytes(request, monkeypatch):
    monkeypatch.setattr(document, "_PIECE_BYTES", request.param)


def read(text):
    with document.opened([text], FOLDER) as body:
        return json.loads(json.dumps(body, default=list))


def translated(points, name="heart_rate", unit="count/min", header="Minutes"):
    text = f'{{"metrics": [{{"data": [{", ".join(points)}], "name": "{name}", "units": "{unit}"}}]}}'
    skipped = Skipped()
    with document.opened([text.encode()], FOLDER) as body:
        records = auto_export.translate(body, Records(feeds.AUTO_EXPORT, "UTC", skipped), header)
        samples = [sample for record in records for sample in record]
    return samples, {line["reason"]: line["count"] for line in skipped.lines()}


def point(minute, more):
    return f'{{"date": "2024-06-10 10:{minute:02}:00 +0200", {more}}}'


@given(JSON, st.integers(1, 60), st.sampled_from([None, 1]))
def test_the_reader_agrees_with_json_loads(monkeypatch, value, size, indent):
    monkeypatch.setattr(document, "_PIECE_BYTES", size)
    assert read(json.dumps(value, ensure_ascii=False, indent=indent).encode()) == value


def test_text_that_looks_like_the_end_of_a_record_is_not_cut(piece_bytes):
    value = [{"a": {"b": 1}, "c": '\\"},{]'}] * 30
    assert read(json.dumps(value).encode()) == value


def test_odd_values_are_read(piece_bytes):
    text = rb'[{"a": 1, "a": 2}, "\ud83d!", 1e999, 0.5' + b"0" * 5000 + b", " + b"9" * 5000 + b"]"
    assert read(text) == [{"a": 2}, "\ufffd!", math.inf, 0.5, 10**1000 - 1]


@pytest.mark.parametrize(
    "text",
    [
        b"",
        b'["secret",]',
        b'[,"secret"]',
        b'["secret",,1]',
        b'["secret" 1]',
        b'["secret"}',
        b'["secret"] 1',
        b'["secret',
        b"[secret]",
        b"[NaN]",
        b'{"secret" 1}',
        b'{"secret": }',
        b'{1: "secret"}',
        b'[{"a": "secret\xff"}, {"a": 1}]',
    ],
)
def test_broken_json_is_refused_without_being_quoted(piece_bytes, text):
    with pytest.raises(Refusal) as refusal, document.opened([text], FOLDER):
        pass
    assert refusal.value.status == 400
    assert "not valid JSON" in refusal.value.message and "secret" not in refusal.value.message


@pytest.mark.parametrize("lists", [31, 32, 5000])
def test_32_levels_are_the_most(piece_bytes, lists):
    text = b"[" * lists + b'{"a": 1}, {"a": 2}' + b"]" * lists
    if lists == 31:
        assert read(text) == json.loads(text)
    else:
        with pytest.raises(Refusal, match="nested deeper than 32"):
            read(text)


@pytest.mark.parametrize("item", [b"0", b"{}", b'{"a": [' + b"0," * 19 + b"0]}"])
def test_a_body_with_little_but_unusable_items_is_refused(monkeypatch, item):
    monkeypatch.setattr(document, "MAX_UNUSABLE", 100)
    with pytest.raises(Refusal, match="not records"):
        read(b"[" + b",".join([item] * 200) + b"]")


def test_many_tiny_records_are_not_in_memory_at_once():
    text = b'{"data": [' + b'{"a":0},' * 200_000 + b'{"a":0}]}'
    tracemalloc.start()
    try:
        with document.opened([text], FOLDER) as body:
            assert sum(1 for _ in body["data"]) == len(body["data"]) == 200_001
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    # As dicts they would take 38 MB.
    assert peak < 8_000_000


@pytest.mark.parametrize("header", ["Minutes", ""])
@pytest.mark.parametrize(
    ("name", "unit"), [("heart_rate", "count/min"), ("dietary_water", "L"), ("not_known", "u")]
)
@pytest.mark.parametrize("minutes", [(1, 2, 3, 4), (1, 1, 1, 2)])
@pytest.mark.parametrize(("last", "skipped"), [('"qty": 5', {}), ('"qty": null', {"qty is missing": 1})])
def test_a_struct_and_a_dict_give_the_same_sample(piece_bytes, header, name, unit, minutes, last, skipped):
    figures = ['"qty": 2, "source": " A|B "', '"Min": 1, "Avg": 2, "Max": 3', '"Min": 2, "Avg": 2, "Max": 2']
    usual = list(map(point, minutes, [*figures, last]))
    with_another_field = [text.replace("{", '{"id": null, ') for text in usual]
    samples, reasons = translated(usual, name, unit, header)
    assert len(samples) == 4 - len(skipped) and reasons == skipped
    # Traits are equal only to themselves.
    assert repr(translated(with_another_field, name, unit, header)) == repr((samples, reasons))


def test_a_bad_point_costs_only_itself(piece_bytes):
    figures = ['"qty": 60', '"qty": 1e999', r'"qty": 61, "source": "\ud83d"', '"qty": "62,5"', '"qty": true']
    samples, reasons = translated([*map(point, range(5), figures), "7", '{"date": "noon", "qty": 1}'])
    assert [sample.value for sample in samples] == [60, 61, 62.5]
    assert reasons == {
        "qty is not a number such as 1234.5": 2,
        "a record is not an object": 1,
        "date is not a time such as 2024-06-10T08:30:00+02:00": 1,
    }


def test_deletions_are_read_one_at_a_time():
    records = Records(feeds.HEALTH_CONNECT, "UTC", Skipped())
    body = {"deleted": [{"id": "a", "type": "steps"}, *[{"type": "steps"}] * 200_000]}
    assert next(health_connect.removals(body, records)).record_id == "a"
    assert records.skipped.records == 0


def test_numbering_records_does_not_keep_their_texts():
    records = Records(feeds.AUTO_EXPORT, "UTC", Skipped())
    tracemalloc.start()
    try:
        numbers = [records.numbered(str(source) * 100_000)[-1] for source in [*range(10, 30), 10]]
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert numbers == [1] * 20 + [2]
    # The texts take 4 MB.
    assert kept < 1_000_000


@pytest.mark.parametrize("holder", ["note", "medicine"])
def test_long_texts_end_a_slice(holder):
    text, time = "x" * 900_000, "2024-06-10 10:00:00 +0000"
    if holder == "note":
        points = [{"date": time, "qty": 90, "mealTime": text}] * 12
        data = {"metrics": [{"name": "blood_glucose", "units": "mg/dL", "data": points}]}
    else:
        data = {"medications": [{"start": time, "displayText": text, "status": "Taken"}] * 12}
    records = auto_export.translate({"data": data}, Records(feeds.AUTO_EXPORT, "UTC", Skipped()), "")
    assert [len(incoming) for incoming in deliveries._slices(records)] == [5, 5, 2]
