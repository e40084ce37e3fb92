import gzip
import json

import pytest

from ingest.models import RefusedBatch
from ingest.sync import refused
from tests.support import factories as f
from tests.support.clients import Phone, ndjson
from tests.support.factories import T0
from tests.support.state import row_counts

MIB = 1024 * 1024
RUN = f.workout()


def assert_refused(response, status, *words):
    assert response.status_code == status
    for word in words:
        assert word in response.json()["error"]
    assert row_counts() == {"RefusedBatch": 1}


@pytest.mark.parametrize(
    ("line", "field"),
    [
        (f.Sample(kind="mystery"), "kind"),
        (f.Sample(uuid="1" * 32), "uuid"),
        (f.Sample(uuid="11111111-1111-4111-8111-11111111111g"), "uuid"),
        (f.Sample(start=0), "start"),
        (f.Sample(start="2024-06-10"), "start"),
        (f.Sample(end=253402300800000), "end"),
        (f.Sample(type=""), "type"),
        (f.Sample(value="5"), "value"),
        (f.Sample(kind="category"), "category"),
        (f.Sample(kind="category", category=40000), "category"),
        (f.Sample(kind="workout"), "workout"),
        (f.Sample(kind="workout", workout={"duration": 1}), "activityType"),
        (f.Sample(kind="ecg", ecg=None), "ecg"),
        (f.Sample(kind="heartbeatSeries", heartbeats=[[1, True, 3]]), "heartbeats[0]"),
        (f.Sample(startContext={"timeZoneID": "UTC"}), "startContext"),
        (f.Sample(metadata=json.loads('{"a":' * 40 + "1" + "}" * 40)), "metadata"),
        (f.special("medicationDose", medicationDose={"medicationID": "x"}), "medicationID"),
        ({"deleted": {"uuid": f.new_uuid()}}, "type"),
        (f.route(RUN, T0, 0), "points[1].t"),
        (f.series({"uuid": "no"}, (T0, 1)), "workoutUUID"),
        (f.series(RUN, (T0, None)), "value"),
        (f.bucket(1, func="median"), "func"),
        (f.bucket(1, intervalValue=0), "intervalValue"),
        (f.bucket(1, length=0), "bucketEnd"),
        (f.rings(moveMode=2), "moveMode"),
        (f.rings(localDate="2024-02-30"), "localDate"),
        ({"profile": None}, "profile"),
    ],
)
def test_bad_line_is_named_with_its_field(phone, line, field):
    assert_refused(phone.post(ndjson(f.quantity(1), line)), 400, "line 3", field)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "header"),
        (b"[1]\n", "line 1"),
        (ndjson(batchID="x"), "batchID"),
        (ndjson(reason="bored"), "reason"),
        (ndjson(sampleCount=-1), "sampleCount"),
        (ndjson(profileCount=2), "profileCount"),
        (ndjson(f.quantity(1), sampleCount=2), "sampleCount is 2"),
        (ndjson(f.quantity(1), sampleCount=0), "line 2: more lines"),
        (ndjson(f.bucket(1), f.quantity(1)), "sample line here, not aggregate"),
        (ndjson({"novel": {}}, deletionCount=1), "'novel' is unknown"),
        (ndjson(sampleCount=1) + b"\n\n{oops\n", "line 4"),
        (ndjson(f.Sample(device="XX")).replace(b"XX", b"\xff\xfe"), "UTF-8"),
        (ndjson(sampleCount=1) + b'{"x":' + b"[" * 100_000, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_framing_is_refused(phone, body, words):
    assert_refused(phone.post(body), 400, words)


@pytest.mark.parametrize(
    "damage", [lambda z: z[:-4], lambda z: z[:-8] + bytes(8), lambda z: z + b"junk", lambda z: b"plain"]
)
def test_bad_gzip_is_refused(phone, damage):
    body = damage(gzip.compress(ndjson(f.quantity(1))))
    assert_refused(phone.post(body, {"Content-Encoding": "gzip"}), 400, "gzip")


@pytest.mark.parametrize("header", ["X-User-ID", "X-Wake-ID", "Content-Encoding"])
def test_bad_request_header_is_named(phone, header):
    assert_refused(phone.post(ndjson(), {header: "br"}), 400, header)


@pytest.mark.parametrize(
    ("header", "version"), [("2", 1), ("one", 1), ("1.0", 1), ("1", 2), ("", "1"), ("", 1.5), ("", True)]
)
def test_other_version_gets_the_fixed_body(phone, header, version):
    response = phone.post(ndjson(schemaVersion=version, batchID=5), {"X-Puls-Protocol": header})
    assert response.status_code == 400
    assert response.content == b'{"error":"unsupported protocol version","supportedVersions":[1]}'


def points(count, lines=1, make=f.route):
    line = make(RUN, *([T0] if make is f.route else [(T0, 1)]) * count)
    return ndjson(*[line] * lines)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ndjson(sampleCount=100_001), "sampleCount"),
        (lambda: ndjson(sampleCount=10**30), "sampleCount"),
        (lambda: ndjson(sampleCount=100_000, deletionCount=100_000, routeCount=1), "in all"),
        (lambda: ndjson(f.Sample(device="x" * 4 * MIB)), "line 2"),
        (lambda: ndjson() + b"\n" * 128 * MIB, "decompressed"),
        (lambda: ndjson(*(f.quantity(1, type=f"Type {n}") for n in range(2001))), "2000 types"),
        (lambda: ndjson(*(f.bucket(1, T0, type=f"Type {n}") for n in range(2001))), "2000 types"),
        (lambda: points(4001), "one line"),
        (lambda: points(4000, 26), "route points in one batch"),
        (lambda: points(4000, 26, f.series), "series points in one batch"),
    ],
)
def test_each_limit_gives_413(phone, make, words):
    assert_refused(phone.post(make()), 413, words)


def test_declared_length_over_the_limit_gives_413(phone):
    assert_refused(phone.post(ndjson(), CONTENT_LENGTH=str(256 * MIB + 1)), 413, "body")


def test_batch_at_the_limits_is_accepted(phone):
    line = json.dumps(f.Sample(device="")).encode()
    line = line.replace(b'"device": "', b'"device": "' + b"x" * (4 * MIB - len(line)))
    assert phone.post(ndjson(sampleCount=1) + line + b"\n").json()["accepted"] == 1
    assert phone.post(points(4000, 25)).json()["routePoints"] == 1


def test_log_of_refusals_is_bounded_for_each_person(phone, monkeypatch):
    monkeypatch.setattr(refused, "KEPT", 3)
    Phone(f.PersonFactory()).post(b"")
    for count in range(5):
        phone.post(ndjson(sampleCount=count + 1))
    reasons = RefusedBatch.objects.filter(person=phone.person).order_by("id").values_list("reason", flat=True)
    assert [reason.split()[5] for reason in reasons] == ["3,", "4,", "5,"]
    assert RefusedBatch.objects.count() == 4
