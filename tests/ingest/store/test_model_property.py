"""Random batches, replays and deletions for two people, against a model that knows nothing of the code."""

from collections import defaultdict
from datetime import datetime
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.models import Aggregate
from tests.support import factories as f
from tests.support.clients import Phone
from tests.support.factories import HOUR
from tests.support.state import assert_equals_rebuild, days, shown

ZONES = ["Europe/Berlin", "America/New_York"]
# Berlin's clocks go back two days later.
BASE = f.ms("2024-10-25")
RANKED = [f.WATCH, f.PHONE, {"sourceName": "An app"}]

uuids = st.integers(1, 14).map(lambda n: str(UUID(int=n)))
samples = st.builds(
    lambda uuid, type, hour, hours, value, source: f.quantity(
        value, BASE + hour * HOUR, hours * HOUR, type, uuid=uuid, **source
    ),
    uuids,
    st.sampled_from([f.STEPS, f.STEPS, f.WEIGHT]),
    st.integers(0, 80),
    st.sampled_from([0, 1, 3, 12, 30, 48, 49, -2]),
    st.integers(0, 1000),
    st.sampled_from(RANKED),
)
batches = st.tuples(
    st.integers(0, 1),
    st.integers(1, 9),
    st.lists(samples, max_size=6),
    st.lists(uuids, max_size=3),
    st.lists(st.tuples(st.integers(25, 28), st.none() | st.integers(0, 99)), max_size=2),
)


class Model:
    def __init__(self, zone):
        self.zone, self.batches, self.samples, self.buckets = zone, set(), {}, {}

    def apply(self, batch_id, new, deleted, buckets):
        if batch_id in self.batches:
            return {"duplicates": len(new)}
        self.batches.add(batch_id)
        before = len(self.samples)
        for sample in new:
            self.samples.setdefault(sample["uuid"], sample)
        accepted = len(self.samples) - before
        self.buckets.update(buckets)
        return {
            "accepted": accepted,
            "duplicates": len(new) - accepted,
            "deleted": sum(self.samples.pop(uuid, None) is not None for uuid in deleted),
            "aggregateSamples": len(dict(buckets)),
        }

    def date(self, instant):
        return str(datetime.fromtimestamp(instant / 1000, ZoneInfo(self.zone)).date())

    def steps(self):
        """Hour by hour, the best source present takes the hour."""
        totals, hours = defaultdict(float), defaultdict(list)
        for s in (s for s in self.samples.values() if s["type"] == f.STEPS):
            length = (s["end"] - s["start"]) // HOUR
            if not 0 < length <= 48:
                totals[self.date(s["start"])] += s["value"]
                continue
            rank = [source["sourceName"] for source in RANKED].index(s["sourceName"])
            for hour in range(s["start"], s["end"], HOUR):
                hours[hour].append((rank, s["value"] / length))
        for hour, shares in hours.items():
            totals[self.date(hour)] += sum(share for rank, share in shares if rank == min(shares)[0])
        return totals | {f"2024-10-{day}": value for day, value in self.buckets.items() if value is not None}

    def weights(self):
        by_day = defaultdict(list)
        for s in (s for s in self.samples.values() if s["type"] == f.WEIGHT):
            by_day[self.date(s["start"])].append(s["value"])
        return {day: sum(values) / len(values) for day, values in by_day.items()}


def day_bucket(day, value, zone):
    start = f.ms(f"2024-10-{day}", zone)
    return f.bucket(value, start, f.ms(f"2024-10-{day + 1}", zone) - start)


@settings(max_examples=40)
@given(st.lists(batches, min_size=3, max_size=10))
def test_store_agrees_with_the_model(db, history):
    with transaction.atomic():
        phones = [Phone(f.PersonFactory(time_zone=zone)) for zone in ZONES]
        models = [Model(zone) for zone in ZONES]
        for who, batch_id, new, deleted, buckets in history:
            lines = [
                *new,
                *(f.deletion({"uuid": uuid, "type": f.STEPS}) for uuid in deleted),
                *(day_bucket(day, value, ZONES[who]) for day, value in buckets),
            ]
            expected = models[who].apply(batch_id, new, deleted, buckets)
            answer = phones[who].send(*lines, batchID=str(UUID(int=batch_id)))
            assert answer == {name: count for name, count in expected.items() if count}

        for phone, model in zip(phones, models, strict=True):
            stored = shown().filter(person=phone.person)
            assert {str(s): (s.start_us // 1000, s.value) for s in stored} == {
                uuid: (s["start"], s["value"]) for uuid, s in model.samples.items()
            }
            assert Aggregate.objects.filter(person=phone.person).count() == len(model.buckets)
            assert days(phone.person) == pytest.approx(model.steps())
            assert days(phone.person, f.WEIGHT) == pytest.approx(model.weights())
            assert_equals_rebuild(phone.person)
        transaction.set_rollback(True)
