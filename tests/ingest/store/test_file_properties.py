"""Seeded random exports of one person, imported in different orders."""

import random
from itertools import permutations

import pytest

from ingest.importing import undo
from tests.support import exports, factories
from tests.support.answers import answers
from tests.support.clients import Phone
from tests.support.factories import HOUR, MINUTE, STEPS, T0, WEIGHT
from tests.support.state import assert_equals_rebuild, days
from tests.support.takeouts import import_takeout, post_all, takeout_of

CAFFEINE = f"{factories.Q}DietaryCaffeine"
UNITS = {STEPS: "count", WEIGHT: "kg", CAFFEINE: "mg"}
WALK_START = T0 + 14 * HOUR
pytestmark = [
    pytest.mark.django_db,
    pytest.mark.parametrize("seed", range(3)),
    pytest.mark.parametrize("has_phone", [False, True]),
]


class History:
    """One made-up day, three exports that each have a part of it, and perhaps a phone that has one too."""

    def __init__(self, seed, has_phone, folder):
        self.random = random.Random(seed)
        # Type, start, length, value and source. There are few times and values, so that many collide.
        self.measurements = []
        for _ in range(18):
            type = self.random.choice(list(UNITS))
            start = T0 + 9 * HOUR + self.random.randrange(3) * MINUTE
            length = self.random.choice([1, 2]) * MINUTE if type == STEPS else 0
            value = self.random.choice([80.04, 80.04, 120.04])
            self.measurements.append((type, start, length, value, self.random.choice(["Wrist", "Pocket"])))
        self.measurements += self.random.sample(self.measurements, 3)

        self.paths = []
        for day in (11, 12, 13):
            date = exports.tag("ExportDate", value=f"2024-06-{day} 12:00:00 +0000")
            self.paths.append(exports.export_zip(folder, exports.xml(date, *self._records())))
        self.synced = []
        if has_phone:
            for type, start, length, value, source in self.random.sample(self.measurements, 8):
                self.synced.append(factories.quantity(value, start + 400, length, type, sourceName=source))

    def _records(self):
        names = {"Wrist": self.random.choice(["Wrist", "Renamed"]), "Pocket": "Pocket"}
        digits = self.random.choice([1, 2])
        records = []
        for type, start, length, value, source in self.random.sample(self.measurements, 14):
            rounded = round(value, digits)
            records.append(
                exports.record(rounded, start, length, type, UNITS[type], sourceName=names[source])
            )
        # A walk of four minutes, which HealthKit may have condensed by now.
        minutes_each = self.random.choice([1, 2, 4])
        for minute in range(0, 4, minutes_each):
            start, length = WALK_START + minute * MINUTE, minutes_each * MINUTE
            source = {"sourceName": names["Wrist"], "device": exports.WATCH}
            records.append(exports.record(10 * minutes_each, start, length, **source))
        return records

    def store(self, paths):
        """A new person who has imported these in this order, with the sync at some point between."""
        person = factories.PersonFactory()
        sync_before = self.random.randrange(len(paths))
        runs = []
        for position, path in enumerate(paths):
            if self.synced and position == sync_before:
                Phone(person).send(*self.synced)
            runs.append(exports.import_path(person, path))
        return person, runs


@pytest.fixture
def history(seed, has_phone, tmp_path):
    return History(seed, has_phone, tmp_path)


def test_any_order_of_exports_gives_the_same_answers_and_equals_a_rebuild(history):
    first, _ = history.store(history.paths)
    expected = answers(first)
    assert days(first) and days(first, CAFFEINE)
    for order in history.random.sample(list(permutations(history.paths))[1:], 2):
        person, _ = history.store(order)
        assert answers(person) == expected
    assert_equals_rebuild(person)
    assert answers(person) == expected


def test_a_takeout_gives_the_same_answers_in_an_empty_store(history):
    person, _ = history.store(history.random.sample(history.paths, 3))
    expected, content = answers(person), takeout_of(person)

    import_takeout(imported := factories.PersonFactory(), content)
    assert answers(imported) == expected
    assert_equals_rebuild(imported)

    post_all(Phone(posted := factories.PersonFactory()), content)
    assert answers(posted) == expected


def test_undoing_an_export_gives_the_answers_of_the_others(history):
    paths = history.random.sample(history.paths, 3)
    person, runs = history.store(paths)
    position = history.random.randrange(3)
    undo.begin(runs[position])
    undo.undo(runs[position])

    del paths[position]
    never_imported, _ = history.store(paths)
    assert answers(person) == answers(never_imported)
    assert_equals_rebuild(person)
