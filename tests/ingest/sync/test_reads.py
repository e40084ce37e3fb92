from functools import reduce
from operator import xor
from uuid import UUID

import pytest

from tests.support import factories as f
from tests.support.clients import Phone
from tests.support.factories import DAY, STEPS, T0, ms

JUNE, JULY = ms("2024-06-01"), ms("2024-07-01")


def test_capabilities_list_all_nine_features(phone):
    answer = phone.get("/v1/capabilities").json()
    assert answer["protocolVersions"] == [1]
    assert " ".join(answer["features"]) == (
        "batches stats digest uuids aggregates activitySummaries routes series profile"
    )
    assert phone.get("/v1/capabilities", {"X-Puls-Protocol": "2"}).json()["supportedVersions"] == [1]


def test_stats_follow_inserts_and_deletions(phone):
    samples = [f.quantity(1, T0 + n * DAY + 0.9) for n in range(3)]
    phone.send(*samples, f.rings())
    phone.send(f.deletion(samples[0]), type=f.PULSE)
    phone.send(type="probe")
    Phone(f.PersonFactory()).send(f.quantity(1))

    stats = {row.pop("type"): row for row in phone.get("/v1/stats").json()}
    assert {
        type: (row["rows"], row["earliest"], row["latest"], row["batches"]) for type, row in stats.items()
    } == {
        STEPS: (2, T0 + DAY, T0 + 2 * DAY, 1),
        f.PULSE: (0, None, None, 1),
        "HKActivitySummaryTypeIdentifier": (1, T0, T0, 0),
    }
    assert isinstance(stats[STEPS]["lastBatchAt"], int)


@pytest.mark.parametrize("count", [3, 4, 37])
def test_digest_of_any_number_of_rows(phone, count):
    lines = [f.quantity(1, JUNE + n) for n in range(count)]
    phone.send(*lines)
    expected = reduce(xor, (UUID(line["uuid"]).int for line in lines))
    assert phone.get("/v1/digest", type=STEPS, **{"from": JUNE, "to": JULY}).json() == [
        {"window": JUNE, "rows": count, "digest": f"{expected:032x}"}
    ]


def test_digest_is_the_xor_of_each_utc_month(phone):
    phone.send(
        f.quantity(1, JUNE, uuid="00000000-0000-4000-8000-00000000000F"),
        f.quantity(1, JULY - 0.5, uuid="A0000000-0000-4000-8000-000000000003"),
        f.quantity(1, JULY, uuid="11111111-1111-4111-8111-111111111111"),
        f.quantity(1, JULY + 1),
    )
    assert phone.get("/v1/digest", type=STEPS, **{"from": -(10**18), "to": JULY + 1}).json() == [
        {"window": JUNE, "rows": 2, "digest": "a000000000000000000000000000000c"},
        {"window": JULY, "rows": 1, "digest": "11111111111141118111111111111111"},
    ]
    assert phone.get("/v1/digest", type="Unknown", **{"from": 0, "to": JULY}).json() == []


def test_uuids_are_lower_case_and_limited_to_35_days(phone):
    inside = f.quantity(1, JUNE)
    phone.send(inside, f.quantity(1, JUNE + 35 * DAY))
    span = {"from": JUNE, "to": JUNE + 35 * DAY}
    assert phone.get("/v1/uuids", type=STEPS, **span).json() == {"uuids": [inside["uuid"].lower()]}
    span["to"] += 1
    assert phone.get("/v1/uuids", type=STEPS, **span).json() == {"error": "range exceeds 35 days"}


@pytest.mark.parametrize("path", ["/v1/digest", "/v1/uuids"])
@pytest.mark.parametrize("bad", [{"type": ""}, {"from": "x"}, {"to": "1.5"}, {"to": 1}])
def test_bad_parameter_is_named(phone, path, bad):
    response = phone.get(path, **{"type": STEPS, "from": 1, "to": 2} | bad)
    assert response.status_code == 400
    assert response.json()["error"].startswith(next(iter(bad)))
