"""Whatever comes in is stored whole or refused clearly. benchmarks/fuzz.py runs longer, led by coverage."""

import copy
import json
from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.files.errors import BadExport
from ingest.files.report import CLINICAL
from ingest.models import Import, Sample
from ingest.takeout.archive import takeout
from tests.support import exports as x
from tests.support import factories as f
from tests.support.bodies import deliver
from tests.support.clients import Phone, Reader
from tests.support.fuzzing import BATCH, BODIES, FILES, LINES, VALUES, damaged, places
from tests.support.routes import every_route, text_of
from tests.support.state import assert_equals_rebuild, row_counts
from tests.support.takeouts import import_takeout, zipped


def assert_whole_or_nothing(body):
    with transaction.atomic():
        phone = Phone(person := f.PersonFactory())
        response = phone.post(body)
        if response.status_code == 200:
            assert_equals_rebuild(person)
            reader = Reader(person)
            for path, params in every_route(LINES).items():
                text_of(reader.get(path, **params))
            import_takeout(f.PersonFactory(), b"".join(takeout(person)))
        else:
            assert response.status_code in (400, 413)
            assert row_counts() == {"RefusedBatch": 1}
        transaction.set_rollback(True)


def test_what_is_damaged_below_is_valid_before(phone):
    assert phone.post(BATCH).status_code == 200
    import_takeout(phone.person, zipped(BATCH))
    assert {"Note": 1, "Medicine": 1, "ClinicalRecord": 1}.items() <= row_counts().items()
    for route, body in BODIES.items():
        # The first delivery stores what the second deletes.
        deliver(phone, route, body)
        assert "skipped" not in deliver(phone, route, body)


@settings(max_examples=20)
@given(st.data())
def test_a_batch_with_odd_values(db, data):
    lines = [json.loads(line) for line in BATCH.splitlines()]
    holder, key = data.draw(st.randoms(use_true_random=True)).choice(list(places(lines)))
    holder[key] = copy.deepcopy(data.draw(VALUES))
    assert_whole_or_nothing("\n".join(map(json.dumps, lines)).encode())


@settings(max_examples=20)
@given(st.data())
def test_a_batch_with_damaged_bytes(db, data):
    assert_whole_or_nothing(damaged(data, BATCH))


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=12)
@given(data=st.data())
def test_a_damaged_export_stores_what_it_reports(db, tmp_path, name, data):
    files = FILES | {name: damaged(data, FILES[name].encode())}
    with transaction.atomic():
        person = f.PersonFactory()
        with suppress(BadExport):
            x.import_path(person, x.export_zip(tmp_path, files.pop("export.xml"), files=files))
        lines = [line for run in Import.objects.all() for line in run.report]
        samples = sum(
            line["added"] for line in lines if line["name"] not in ("Routes", "Activity Rings", CLINICAL)
        )
        assert Sample.objects.count() == samples
        assert_equals_rebuild(person)
        transaction.set_rollback(True)
