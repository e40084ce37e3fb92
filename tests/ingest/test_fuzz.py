"""Whatever comes in is stored whole or refused clearly. benchmarks/fuzz.py runs longer, led by coverage."""

import copy
import json
from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.importing.errors import BadExport
from ingest.models import Import, Sample
from ingest.takeout.archive import takeout
from tests import exports as x
from tests import factories as f
from tests.clients import Phone, Reader, ndjson
from tests.ingest.apple.test_contents import ENGLISH
from tests.ingest.test_takeout import post_all
from tests.productapi.routes import every_route, text_of
from tests.state import assert_equals_rebuild, row_counts

LINES = f.one_of_everything()
BATCH = ndjson(*LINES)
EDGES = [
    0,
    -1,
    1e308,
    -1e308,
    2**63,
    1e-9,
    253_402_300_799_999,
    -62_135_596_800_000,
    "",
    "\0",
    None,
    [],
    {},
    True,
]
VALUES = st.sampled_from(EDGES) | st.floats(allow_nan=False) | st.text(max_size=5)
FILES = {
    "export.xml": x.xml(
        x.me(),
        x.record(5, length=f.MINUTE, inside=x.tag("MetadataEntry", key="a", value="1")),
        x.tag("Correlation", x.record(150, type=f.WEIGHT, unit="lb")),
        x.workout(
            x.route() + x.tag("WorkoutEvent", date=x.stamp(f.T0)), totalDistance=2, totalDistanceUnit="km"
        ),
        x.ring_day(400),
    ),
    "workout-routes/run.gpx": x.gpx(1, 2),
    "electrocardiograms/ecg.csv": ENGLISH,
}


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def damaged(data, content):
    pieces = st.sampled_from([b"", b"9", b"e308", b"-", b'"', b"<", b"\n", b"\xff", b"0000"]) | st.binary(
        max_size=3
    )
    chance = data.draw(st.randoms(use_true_random=True))
    for _ in range(data.draw(st.integers(1, 3))):
        at = chance.randrange(len(content))
        content = content[:at] + data.draw(pieces) + content[at + chance.randrange(3) :]
    return content


def assert_whole_or_nothing(body):
    with transaction.atomic():
        phone = Phone(person := f.PersonFactory())
        response = phone.post(body)
        if response.status_code == 200:
            assert_equals_rebuild(person)
            reader = Reader(person)
            for path, params in every_route(LINES).items():
                text_of(reader.get(path, **params))
            post_all(Phone(f.PersonFactory()), b"".join(takeout(person)))
        else:
            assert response.status_code in (400, 413)
            assert row_counts() == {"RefusedBatch": 1}
        transaction.set_rollback(True)


@settings(max_examples=30)
@given(st.data())
def test_a_batch_with_odd_values(db, data):
    lines = [json.loads(line) for line in BATCH.splitlines()]
    holder, key = data.draw(st.randoms(use_true_random=True)).choice(list(places(lines)))
    holder[key] = copy.deepcopy(data.draw(VALUES))
    assert_whole_or_nothing("\n".join(map(json.dumps, lines)).encode())


@settings(max_examples=30)
@given(st.data())
def test_a_batch_with_damaged_bytes(db, data):
    assert_whole_or_nothing(damaged(data, BATCH))


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=20)
@given(data=st.data())
def test_a_damaged_export_stores_what_it_reports(db, tmp_path, name, data):
    files = FILES | {name: damaged(data, FILES[name].encode())}
    with transaction.atomic():
        person = f.PersonFactory()
        with suppress(BadExport):
            x.import_path(person, x.export_zip(tmp_path, files.pop("export.xml"), files=files))
        lines = [line for run in Import.objects.all() for line in run.report]
        samples = sum(line["added"] for line in lines if line["name"] not in ("Routes", "Activity Rings"))
        assert Sample.objects.count() == samples
        assert_equals_rebuild(person)
        transaction.set_rollback(True)
