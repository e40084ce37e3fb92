"""Seeded random mixes of all feeds and resolutions."""

import random
from functools import partial

import pytest

from ingest.importing import undo
from ingest.models import Deletion, Import, Sample
from ingest.store import samples
from ingest.store.deletions import undeleting
from ingest.store.writing import writing
from ingest.takeout.archive import takeout
from tests.support import bodies as b
from tests.support import exports as x
from tests.support import factories as f
from tests.support.answers import answers
from tests.support.clients import Phone, Reader
from tests.support.state import assert_equals_rebuild
from tests.support.takeouts import import_takeout

GLUCOSE = f"{f.Q}BloodGlucose"
NAMES = {f.STEPS: ("step_count", "count"), GLUCOSE: ("blood_glucose", "mg/dL")}
LENGTHS = {"minutes": f.MINUTE, "hours": f.HOUR, "days": f.DAY}
pytestmark = [pytest.mark.django_db, pytest.mark.parametrize("seed", range(4))]


def iso(milliseconds):
    return x.stamp(milliseconds).replace(" +0000", "Z").replace(" ", "T")


class Mix:
    """Two made-up days, of which each feed sends some, in a few deliveries. Each is a function of a phone."""

    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        minutes = self.random.sample([*range(5), *range(540, 560), *range(1435, 1445)], 14)
        # Type, start, length, value, source. No two values are alike.
        self.truth = [
            (type, f.T0 + minute * f.MINUTE + 7_000, 40_000 * (type == f.STEPS), 50 + 7 * n, source)
            for n, minute in enumerate(minutes)
            for type, source in [(self.random.choice(list(NAMES)), self.random.choice(["Watch", "iPhone"]))]
        ]
        # The type, start and value of each single reading that was sent, and how many rows each feed sent.
        self.singles, self.names = set(), set()
        self.synced = [f.quantity(v, s, n, t, sourceName=by) for t, s, n, v, by in self.some("phone")]
        self.run = f.workout()
        self.feeds = {
            "phone": [
                lambda phone: phone.send(*self.synced[::2], self.run, f.sleep(3, f.T0, f.T0 + 6 * f.HOUR)),
                lambda phone: phone.send(*self.synced[1::2], f.bucket(777, f.T0 + f.DAY)),
            ],
            "export": [self.export() for _ in range(2)],
            "auto export": [self.auto_export(how) for how in self.random.sample(["", *LENGTHS], 3)],
            "android": [self.android(f.DAY), self.android(f.HOUR)],
            "script": [self.script()],
        }

    def some(self, feed):
        chosen = [one for one in self.truth if self.random.random() < 0.6]
        if feed:
            self.singles |= {(type, start, value) for type, start, _, value, _ in chosen}
            self.names |= {(feed, one) for one in chosen}
        return chosen

    def buckets(self, feed, type, length):
        groups = {}
        for own, start, _, value, _ in self.some(None):
            if own == type:
                groups.setdefault(start - start % length, []).append(value)
        self.names |= {(feed, type, start, length) for start in groups}
        return {s: sum(v) if type == f.STEPS else sum(v) / len(v) for s, v in sorted(groups.items())}

    def export(self):
        rows = [x.record(v, s, n, t, NAMES[t][1], sourceName=by) for t, s, n, v, by in self.some("export")]
        path = x.export_zip(self.folder, x.xml(*rows, x.workout()))
        return lambda phone: x.import_path(phone.person, path)

    def auto_export(self, grouping):
        singles = [] if grouping else sorted(self.some("auto export"))
        metrics = []
        for type, (name, unit) in NAMES.items():
            points = [{"date": x.stamp(s), "qty": v, "source": by} for t, s, _, v, by in singles if t == type]
            if grouping:
                found = self.buckets("auto export", type, LENGTHS[grouping])
                points = [{"date": x.stamp(start), "qty": value} for start, value in found.items()]
            metrics.append({"name": name, "units": unit, "data": points})
        night = b.night(**b.TOTALS | {"sleepEnd": b.at(self.random.choice(["06:30", "06:45"]))})
        return lambda phone: b.export(phone, *metrics, night, grouping=grouping, workouts=[b.RUN])

    def android(self, length):
        found = self.buckets("android", f.STEPS, length)
        steps = [b.total(value, iso(start), iso(start + length)) for start, value in found.items()]
        return partial(b.connect, steps=steps)

    def script(self):
        items = [
            {"type": t, "value": v, "unit": NAMES[t][1], "time": iso(s), "end": iso(s + n), "source": by}
            for t, s, n, v, by in self.some("script")
        ]
        return lambda phone: b.deliver(phone, b.READINGS, items)

    def send(self, without=None, phone=None):
        """The feeds take turns at random. Each keeps its own order."""
        phone = phone or Phone(f.PersonFactory())
        left = {name: list(own) for name, own in self.feeds.items() if name != without}
        turns = [name for name, own in left.items() for _ in own]
        for name in self.random.sample(turns, len(turns)):
            left[name].pop(0)(phone)
        return phone


@pytest.fixture
def mix(seed, tmp_path):
    return Mix(seed, tmp_path)


def test_nothing_is_lost_and_each_single_reading_is_shown_once(mix):
    person = mix.send().person
    assert Sample.objects.filter(type__identifier__in=NAMES).count() == len(mix.names) > 20
    rows = Reader(person).json("/v1/samples", type=GLUCOSE, **b.RANGE)["samples"]
    shown = sorted((GLUCOSE, row["start"], row["value"]) for row in rows if not row.get("bucket"))
    assert shown == sorted(one for one in mix.singles if one[0] == GLUCOSE)
    for bucket in (row for row in rows if row.get("bucket")):
        assert not [row for row in rows if row != bucket and bucket["start"] <= row["start"] < bucket["end"]]


def test_answers_do_not_depend_on_the_order_of_feeds_a_rebuild_or_a_takeout(mix):
    one, other, elsewhere = mix.send().person, mix.send().person, f.PersonFactory()
    assert (expected := answers(one)) == answers(other)
    verdicts = list(Sample.objects.order_by("pk").values_list("verdict", flat=True))
    assert_equals_rebuild(one)
    assert list(Sample.objects.order_by("pk").values_list("verdict", flat=True)) == verdicts
    import_takeout(elsewhere, b"".join(takeout(one)))
    assert answers(elsewhere) == expected


def test_undoing_a_feed_and_restoring_a_deletion_give_the_earlier_answers(mix, seed):
    name = ["export", "auto export", "android", "script"][seed % 4]
    phone = mix.send(without=name)
    before, imports = answers(phone.person), list(Import.objects.values_list("pk", flat=True))
    for deliver in mix.feeds[name]:
        deliver(phone)
    with_all = answers(phone.person)

    phone.send(*map(f.deletion, [mix.run, *mix.random.sample(mix.synced, 3)]))
    assert answers(phone.person) != with_all
    undeleting.restore(phone.person.pk, Deletion.objects.all())
    assert answers(phone.person) == with_all

    for run in Import.objects.exclude(pk__in=imports):
        undo.begin(run)
        undo.undo(run)
    assert answers(phone.person) == before


def test_a_body_sent_again_restores_what_is_missing_and_changes_nothing_else(mix):
    phone = mix.send()
    before, stored = answers(phone.person), Sample.objects.count()
    sent = list(Sample.objects.filter(imported_by__sender__isnull=False).values_list("uuid", flat=True))
    with writing(phone.person.pk) as write:
        samples.remove(write, samples.find(write, mix.random.sample(sorted(sent), len(sent) // 2)))
    bodies = [one for name in ("auto export", "android", "script") for one in mix.feeds[name]]
    for _ in range(2):
        for deliver in mix.random.sample(bodies, len(bodies)):
            deliver(phone)
        assert (answers(phone.person), Sample.objects.count()) == (before, stored)
