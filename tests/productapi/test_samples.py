from tests.support import factories as f
from tests.support.factories import DAY, HOUR, T0
from tests.support.routes import RANGE


def test_samples_come_by_start_then_uuid_within_a_half_open_range(phone, reader):
    high, low = (
        f.quantity(2, T0, uuid="F" + f.new_uuid()[1:]),
        f.quantity(1, T0, 1.9, uuid="0" + f.new_uuid()[1:], **f.WATCH),
    )
    phone.send(f.quantity(3, T0 + 1), high, low, f.quantity(9, T0 - 0.001), f.quantity(9, T0 + 2))
    page = reader.json("/v1/samples", type=f.STEPS, start=T0, end=T0 + 2)
    assert [sample["value"] for sample in page["samples"]] == [1, 2, 3]
    assert (page["kind"], page["unit"], page["nextOffset"]) == ("quantity", "count", 3)
    assert page["samples"][0] == {
        "uuid": low["uuid"].lower(),
        "start": T0,
        "end": T0 + 1,
        "value": 1,
        "label": None,
        "source": "Wrist",
    }
    second = reader.json("/v1/samples", type=f.STEPS, start=T0, end=T0 + 2, limit=1, offset=1)
    assert (second["samples"], second["nextOffset"]) == (page["samples"][1:2], 2)


def test_a_category_has_a_whole_value_and_its_label(phone, reader):
    phone.send(f.sleep(4, T0, T0 + HOUR), f.sleep(77, T0 + 1, T0 + HOUR))
    page = reader.json("/v1/samples", type=f.SLEEP, **RANGE)
    assert [(repr(s["value"]), s["label"]) for s in page["samples"]] == [("4", "Asleep Deep"), ("77", None)]
    assert (page["kind"], page["unit"]) == ("category", None)


def test_device_and_metadata_come_on_request(phone, reader):
    metadata = {"z": "é\0", "a": [1.5, True]}
    phone.send(f.quantity(1, T0, metadata=metadata, **f.WATCH), f.quantity(2))
    both = reader.json("/v1/samples", type=f.STEPS, include="metadata,device", **RANGE)["samples"]
    assert [(s["device"], s["metadata"]) for s in both] == [("Apple Watch", metadata), (None, {})]
    assert "metadata" not in reader.json("/v1/samples", type=f.STEPS, include="device", **RANGE)["samples"][0]


def test_a_cursor_neither_skips_nor_repeats_during_a_sync(phone, reader):
    samples = [f.quantity(n, T0 + n // 3) for n in range(10)]
    phone.send(*samples)
    seen, cursor = [], ""
    while (page := reader.json("/v1/samples", type=f.STEPS, limit=2, cursor=cursor, **RANGE))["samples"]:
        seen += [sample["value"] for sample in page["samples"]]
        cursor = page["nextCursor"]
        # Either would shift an offset. Even the row that the cursor names may go.
        phone.send(
            f.quantity(-1, T0 - 1), f.deletion(samples[int(seen[-1])]), f.deletion(samples[int(seen[-2])])
        )
    assert sorted(seen) == list(range(10))
    assert page["nextCursor"] == cursor


def test_limit_has_a_default_and_is_clamped(phone, reader):
    phone.send(*(f.quantity(1, T0 + n) for n in range(5001)))
    assert reader.json("/v1/samples", type=f.STEPS, limit="", **RANGE)["nextOffset"] == 1000
    assert reader.json("/v1/samples", type=f.STEPS, limit=10**40, **RANGE)["nextOffset"] == 5000


def test_a_type_outside_the_catalog_is_known_once_sent(phone, reader):
    assert reader.json("/v1/samples", type=f.WEIGHT, **RANGE)["unit"] == "kg"
    phone.send(f.quantity(4, type="Future", unit="lux"))
    assert reader.json("/v1/samples", type="Future", **RANGE)["unit"] == "lux"


def test_aggregates_of_any_series(phone, reader):
    hourly = {"intervalUnit": "hour", "deviceFilter": "watch", "unit": "count"}
    phone.send(f.bucket(900), f.bucket(None, T0 + HOUR, HOUR, **hourly), f.bucket(1, T0 + DAY))
    assert [b["value"] for b in reader.json("/v1/aggregates", type=f.STEPS, **RANGE)["buckets"]] == [
        900,
        None,
    ]
    assert reader.json("/v1/aggregates", type=f.STEPS, deviceFilter="watch", intervalValue=1, **RANGE)[
        "buckets"
    ] == [
        {"start": T0 + HOUR, "end": T0 + 2 * HOUR, "func": "sum", "intervalValue": 1, "value": None, **hourly}
    ]
