import gzip
import json

import pytest
from django.core.management import call_command

from ingest.importing import undo
from ingest.takeout import archive, samples
from tests.support import exports as x
from tests.support import factories as f
from tests.support.clients import Phone, Reader
from tests.support.routes import answers
from tests.support.state import shown
from tests.support.takeouts import batches, import_takeout, post_all


@pytest.fixture(params=["imported", "posted"])
def move_to(request):
    """Loads a takeout for a person, in each of the two ways."""
    if request.param == "imported":
        return import_takeout
    return lambda person, content: post_all(Phone(person), content)


def test_a_takeout_gives_the_same_api_and_keeps_imported_rows_marked(
    person, phone, reader, load, console, monkeypatch, move_to
):
    monkeypatch.setattr(samples, "SLICE", 2)
    monkeypatch.setattr(archive, "BATCH_LINES", 2)
    lines = f.one_of_everything()
    phone.send(*lines, timeZoneID="Asia/Kathmandu")
    # The second of these resembles the synced sample, and is not it.
    load(
        *[x.record(120, f.T0 + f.HOUR, f.MINUTE)] * 2,
        x.record(3, 0),
        x.workout(x.route(), startDate=x.stamp(f.T0)),
        x.ring_day(2, "2024-06-09"),
        files={"workout-routes/run.gpx": x.gpx(1, 1)},
    )
    content = b"".join(console.get(f"/admin/people/{person.pk}/takeout/").streaming_content)
    other = f.PersonFactory()
    for _ in range(2):
        move_to(other, content)
    moved = {
        path: text.replace(str(other.uuid), str(person.uuid))
        for path, text in answers(Reader(other), lines).items()
    }
    assert moved == answers(reader, lines)
    assert shown().filter(person=other).exclude(imported_by=None).count() == 3
    assert {row["type"]: row["rows"] for row in Phone(other).get("/v1/stats").json()} == {
        row["type"]: row["rows"] for row in phone.get("/v1/stats").json()
    }


def test_a_receiver_that_has_the_synced_copy_shows_one(person, load, tmp_path, move_to):
    load(x.record(5))
    call_command("takeout", tmp_path / "mine.zip")
    phone = Phone(other := f.PersonFactory())
    phone.send(f.quantity(5))
    move_to(other, (tmp_path / "mine.zip").read_bytes())
    assert shown().get(person=other).imported_by is None


def test_long_streams_stay_within_the_protocols_limits(person, phone):
    run = f.workout()
    phone.send(
        run, *(f.series(run, *((f.T0 + n, 1) for n in range(first, first + 3000))) for first in (0, 3000))
    )
    lines = [
        json.loads(line)
        for batch in batches(b"".join(archive.takeout(person)))
        for line in gzip.decompress(batch).splitlines()
    ]
    assert [len(line["series"]["points"]) for line in lines if "series" in line] == [4000, 2000]


def test_a_twin_that_is_synced_during_the_takeout_is_in_it(person, phone, load):
    phone.send(f.quantity(1, f.T0), f.quantity(60, type=f.PULSE))
    load(x.record(5))
    parts = archive.takeout(person)
    steps_have_passed = next(parts)
    phone.send(f.quantity(5))
    post_all(Phone(other := f.PersonFactory()), steps_have_passed + b"".join(parts))
    assert sorted(shown().filter(person=other).values_list("value", flat=True)) == [1, 5, 60]


def test_a_second_takeout_adds_only_what_is_new(person, load, monkeypatch, move_to):
    monkeypatch.setattr(archive, "BATCH_LINES", 1)
    receiver = Phone(f.PersonFactory())

    def move():
        move_to(receiver.person, b"".join(archive.takeout(person)))
        return shown().filter(person=receiver.person).count()

    first = load(x.record(5), x.record(5), x.record(7))
    assert move() == 3
    second = load(*[x.record(5)] * 3)
    assert move() == 4
    for run in (first, second):
        undo.undo(run)
    load(x.record(7))
    assert move() == 4
