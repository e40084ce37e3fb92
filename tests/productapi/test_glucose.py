import random

import pandas
import pytest

from ingest import catalog
from tests.support import factories as f
from tests.support.factories import DAY, HOUR, MINUTE, T0
from tests.support.mcp import call


def monitor(values, start=T0, minutes=5):
    times = (start + n * minutes * MINUTE for n in range(len(values)))
    pairs = zip(values, times, strict=True)
    return [f.quantity(v, t, type=catalog.GLUCOSE, sourceName="Sensor") for v, t in pairs if v]


def figures(reader, days=1):
    return reader.json("/v1/glucose", start=T0, end=T0 + days * DAY)


def test_the_figures_agree_with_pandas(phone, reader):
    rng = random.Random(1)
    values = [None if 500 <= n < 600 else round(rng.lognormvariate(4.9, 0.45)) for n in range(14 * 96)]
    phone.send(*monitor(values, minutes=15), f.quantity(400, type=catalog.GLUCOSE, sourceName="Meter"))
    own, found = pandas.Series(values).dropna(), figures(reader, 14)
    bands = pandas.cut(own, [0, 53, 69, 180, 250, 9999]).value_counts(normalize=True, sort=False)
    assert [found[name] for name in ("veryLow", "low", "inRange", "high", "veryHigh")] == pytest.approx(
        list(bands)
    )
    expected = [len(own), 1, own.mean(), own.std() / own.mean(), len(own) / len(values), True]
    assert [
        found[n] for n in ("readings", "fingerSticks", "mean", "cv", "coverage", "enoughData")
    ] == pytest.approx(expected)
    assert found["gmi"] == round(3.31 + 0.02392 * own.mean(), 1)
    around_noon = own[(own.index % 96).isin(range(46, 50))].quantile([0.05, 0.25, 0.5, 0.75, 0.95])
    assert list(found["profile"][24].values()) == pytest.approx([720, *around_noon])
    told = call(reader, "get_glucose", start_date="2024-06-10", end_date="2024-06-23")
    assert (told["gmi"], told["percent"]["in_range"]) == (
        found["gmi"],
        pytest.approx(100 * found["inRange"], abs=0.01),
    )


def test_ten_millimoles_are_in_range(phone, reader):
    phone.send(*monitor([180.16] * 6))
    assert (figures(reader)["inRange"], figures(reader)["enoughData"]) == (1, False)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([60, 60], []),
        ([60, 50, 60], [(15, 50)]),
        ([60, 60, 60, 80, 80, 45], [(30, 45)]),
        ([60, 60, 60, 80, 80, 80, 45, 45, 45], [(15, 60), (15, 45)]),
        ([60, 60, *[None] * 12, 60, 60], []),
    ],
)
def test_low_episodes(phone, reader, values, expected):
    phone.send(*monitor([100] * 12 + values + [100] * 6))
    episodes = figures(reader)["episodes"]
    assert [(one["minutes"], one["lowest"]) for one in episodes] == expected
    assert all(one["start"] == T0 + HOUR for one in episodes[:1])


def test_the_profile_follows_the_clock_when_it_changes(phone, reader):
    noon = f.ms("2024-03-31 12:00", "Europe/Berlin")
    phone.send(*monitor([100] * 6, noon), timeZoneID="Europe/Berlin")
    found = reader.json("/v1/glucose", start="2024-03-31", end="2024-04-01")
    assert [one["minute"] for one in found["profile"]] == [720, 750]


def test_finger_sticks_alone_give_no_figures(phone, reader):
    phone.send(*monitor([100] * 7, minutes=180))
    assert [figures(reader)[name] for name in ("readings", "fingerSticks", "gmi", "profile")] == [
        0,
        7,
        None,
        [],
    ]
