"""Which copies a deletion hides: while it is recent, when it is large, and after it has expired."""

import pytest

from ingest.models import Deletion, Tombstone
from ingest.store.deletions import purging
from pulshealth.alerts import phones
from tests.support import bodies, exports, factories
from tests.support.console import words
from tests.support.factories import DAY, HOUR, MINUTE, T0, WEIGHT, Q
from tests.support.state import assert_equals_rebuild, days, shown

pytestmark = pytest.mark.usefixtures("no_daily_backup")
TEN = T0 + 10 * HOUR


def delete(phone, lines):
    phone.send(*(factories.deletion(line) for line in lines))


def weight(kilograms, start=TEN):
    return factories.quantity(kilograms, start, type=WEIGHT)


def exported_weight(value, start=TEN, unit="kg"):
    return exports.record(value, start, type=WEIGHT, unit=unit)


def shown_values():
    return sorted(shown().values_list("value", flat=True))


@pytest.fixture
def expire(later):
    def expire():
        later(days=31)
        purging.purge_expired()
        assert not Deletion.objects.exists()

    return expire


@pytest.fixture(params=["export", "android", "bucket"])
def weigh_elsewhere(request, phone, load):
    """Has another feed bring a weight of ten o'clock."""

    def weigh(kilograms):
        if request.param == "export":
            load(exported_weight(kilograms))
        elif request.param == "android":
            bodies.connect(phone, weight=[{"kilograms": kilograms, "time": bodies.iso("10:00")}])
        else:
            bodies.export(phone, bodies.weight({"10:00": kilograms}), grouping="hours")

    return weigh


# 80.15 kg is no copy of 80, but is too near for the fingerprint to tell.
@pytest.mark.parametrize("kilograms", [72.5, 80.15])
def test_expiry_hides_nothing_that_was_shown(phone, person, weigh_elsewhere, expire, kilograms):
    phone.send(wrong := weight(80))
    delete(phone, [wrong])
    weigh_elsewhere(kilograms)
    expire()
    assert shown_values() == [kilograms]
    assert_equals_rebuild(person)


@pytest.mark.parametrize(("kilograms", "expected"), [(72.5, [72.5]), (80.07, []), (79.93, [])])
def test_an_expired_deletion_hides_only_a_later_copy(phone, weigh_elsewhere, expire, kilograms, expected):
    phone.send(wrong := weight(80))
    delete(phone, [wrong])
    expire()
    weigh_elsewhere(kilograms)
    assert shown_values() == expected


def test_converted_copies_stay_hidden_and_fingerprints_are_shared(phone, load, expire):
    weights = {TEN + number * HOUR: 60 + number * 2.37 for number in range(19)}
    phone.send(*(lines := [weight(kilograms, start) for start, kilograms in weights.items()]))
    delete(phone, lines)
    expire()
    load(*(exported_weight(round(kg / 0.45359237, 1), start, "lb") for start, kg in weights.items()))
    assert shown_values() == []
    fingerprints = list(Tombstone.objects.values_list("fingerprint", flat=True))
    assert len(fingerprints) == 19 and set(fingerprints) <= set(range(16))


def test_a_tombstone_without_a_fingerprint_hides_by_time(phone, load, expire):
    phone.send(wrong := weight(80))
    delete(phone, [wrong])
    expire()
    Tombstone.objects.update(fingerprint=None)
    load(exported_weight(80))
    assert shown_values() == []


def test_a_categorys_tombstone_says_nothing_of_its_value(phone, expire):
    phone.send(result := factories.category("PregnancyTestResult", 2))
    delete(phone, [result])
    expire()
    assert Tombstone.objects.get().fingerprint is None


@pytest.mark.parametrize(("systolic", "expected"), [(180, []), (130, [100, 130])])
def test_an_expired_pressure_hides_both_halves_or_neither(phone, load, expire, systolic, expected):
    phone.send(*(wrong := factories.pressure(180, 100)))
    delete(phone, wrong)
    expire()
    load(
        exports.record(systolic, type=f"{Q}BloodPressureSystolic", unit="mmHg"),
        exports.record(100, type=f"{Q}BloodPressureDiastolic", unit="mmHg"),
    )
    assert shown_values() == expected


def steps(count):
    return [factories.quantity(1, T0 + number * MINUTE) for number in range(count)]


@pytest.mark.parametrize(("stored", "wrong"), [(1, 1), (150, 25)])
def test_wrong_weights_stay_gone_when_many_steps_are_deleted(phone, person, load, stored, wrong):
    starts = [TEN + number * MINUTE for number in range(stored)]
    phone.send(*(weights := [weight(180, start) for start in starts]), *(walked := steps(500)))
    load(*(exported_weight(180, start) for start in starts[:wrong]))
    delete(phone, weights[:wrong])
    delete(phone, walked)
    assert shown_values() == [180] * (stored - wrong)


def test_a_wiped_phone_leaves_the_copies_of_a_small_type(phone, person, load):
    phone.send(*(lines := [weight(80), weight(81, TEN + DAY), *steps(500)]))
    load(exported_weight(80), exported_weight(81, TEN + DAY))
    delete(phone, lines)
    assert days(person, WEIGHT) == {"2024-06-10": 80, "2024-06-11": 81}


@pytest.mark.parametrize(
    ("stored", "deleted", "apart", "warns"),
    [
        (295, 104, 84 * HOUR, True),
        (1040, 104, 84 * HOUR, True),
        (1040, 104, MINUTE, False),
        (295, 30, 84 * HOUR, False),
    ],
)
def test_a_year_of_weights_is_a_large_deletion(phone, console, stored, deleted, apart, warns):
    phone.send(*(lines := [weight(80, TEN - number * apart) for number in range(stored)]))
    delete(phone, lines[:deleted])
    assert ("can be restored until" in words(console.get("/admin/"))) == warns
    assert Deletion.objects.get().large == warns


def test_a_deletion_that_is_spread_over_types_is_large(phone):
    pulses = [factories.quantity(60, T0 + number * MINUTE, type=factories.PULSE) for number in range(1300)]
    phone.send(*pulses, *(walked := steps(1300)))
    delete(phone, pulses[:250] + walked[:250])
    assert [deletion.large for deletion in Deletion.objects.all()] == [True, True]


def test_the_warning_counts_only_the_types_whose_deletion_is_large(phone, person):
    steps = [factories.quantity(1, TEN + number * MINUTE) for number in range(30)]
    weights = [weight(80, TEN - number * DAY) for number in range(25)]
    phone.send(*steps, *weights)
    delete(phone, weights[:2])
    delete(phone, steps)
    (first,) = [notice for notice in phones.about(person) if notice.size]
    assert first.size == 30
    delete(phone, weights[2:])
    (second,) = [notice for notice in phones.about(person) if notice.size]
    assert (second.size, second.key) == (55, first.key)
