import random
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from accounts.models import Person
from ingest.importing import undo
from ingest.store import rebuild
from productapi.queries import changes
from tests.support import exports as x
from tests.support import factories as f
from tests.support.clients import Phone, Reader
from tests.support.factories import DAY, HOUR, T0

WORKOUT, RINGS = "HKWorkoutTypeIdentifier", "HKActivitySummaryTypeIdentifier"
EVERYTHING = [(T0 + n * 31 * DAY, T0 + (n + 1) * 31 * DAY) for n in (-1, 0, 1)]


def since(reader, cursor=""):
    page = reader.json("/v1/changes", cursor=cursor)
    days = [((one["start"] - T0) / DAY, (one["end"] - T0) / DAY) for one in page["changes"]]
    return days, page["nextCursor"]


def test_a_backdated_sample_and_a_deletion_show_and_nothing_else_does(person, phone, reader):
    phone.send(*(lines := [f.quantity(1, T0 + n * DAY + HOUR) for n in (0, 5, 30, 31, 100)]))
    days, cursor = since(reader)
    assert days == [(0, 31), (31, 32), (100, 101)]
    phone.send(lines[0])
    rebuild.recount(person.pk)
    rebuild.recalculate_days(person.pk)
    assert since(reader, cursor) == ([], cursor)
    phone.send(f.quantity(1, T0 - 400 * DAY + HOUR), f.deletion(lines[-1]))
    assert since(reader, cursor)[0] == [(-400, -399), (100, 101)]
    assert since(reader)[0] == [(-400, -399), (0, 31), (31, 32)]


def test_without_a_cursor_a_day_that_has_only_a_daily_value_is_listed(phone, reader):
    zone = "America/Toronto"
    overnight = f.quantity(600, f.ms("2025-01-10 18:00", zone), 12 * HOUR, type=f"{f.Q}BasalEnergyBurned")
    phone.send(overnight, timeZoneID=zone)
    (change,) = reader.json("/v1/changes")["changes"]
    assert (change["start"], change["end"]) == (f.ms("2025-01-10"), f.ms("2025-01-12"))


def test_a_cursor_is_for_one_person(phone, reader):
    assert Reader(f.PersonFactory()).get("/v1/changes", cursor=since(reader)[1]).status_code == 410


def test_a_cursor_from_before_the_first_sync_stays_valid(db, settings):
    settings.PULS_TOKEN, household = "shared", Reader()
    _, cursor = since(household)
    Phone(secret="shared").send(f.quantity(1))
    assert since(household, cursor)[0] == [(0, 1)]


class Mirror:
    """Keeps every kind of row, by re-reading only what /v1/changes names."""

    def __init__(self, reader):
        self.reader, self.cursor, self.rows = reader, "", {}

    def step(self):
        page = self.reader.json("/v1/changes", cursor=self.cursor)
        for change in page["changes"]:
            assert 0 < change["end"] - change["start"] <= 31 * DAY
            self.read(change["type"], change["start"], change["end"])
        self.cursor = page["nextCursor"]
        return page["more"]

    def read(self, type, start, end):
        def get(path, name, **more):
            return self.reader.json(f"/v1/{path}", start=start, end=end, **more)[name]

        def replace(table, rows, field, covered):
            others = [row for row in self.rows.get((type, table), ()) if row[field] not in covered]
            self.rows[type, table] = sorted([*others, *rows], key=str)

        dates = {str(day) for day in local_dates(start, end, Person.objects.get().zone)}
        if type == RINGS:
            replace("rings", get("activity/summary", "days"), "date", dates)
        elif type == WORKOUT:
            replace("workouts", get("workouts", "workouts"), "start", range(start, end))
        else:
            replace("samples", get("samples", "samples", type=type), "start", range(start, end))
            replace("aggregates", get("aggregates", "buckets", type=type), "start", range(start, end))
            daily = [day for metric in get("metrics/daily", "metrics", types=type) for day in metric["days"]]
            replace("daily", daily, "date", dates)

    def contents(self):
        return {key: rows for key, rows in self.rows.items() if rows}


def local_dates(start, end, zone):
    return {
        datetime.fromtimestamp(t / 1000, ZoneInfo(zone)).date() for t in (*range(start, end, HOUR), end - 1)
    }


@pytest.mark.parametrize("seed", range(6))
def test_a_mirror_ends_up_exact(person, phone, reader, load, monkeypatch, seed):
    monkeypatch.setattr(changes, "PAGE", 2)
    rng, mirror, sent, runs = random.Random(seed), Mirror(reader), [f.workout()], []
    phone.send(timeZoneID=rng.choice(["Pacific/Auckland", "America/Lima"]))

    def time():
        return T0 + rng.randrange(8) * 6 * DAY + rng.randrange(4) * 7 * HOUR

    def sync(line):
        sent.append(line)
        phone.send(line)

    def change_zone():
        Person.objects.update(time_zone=rng.choice(["Asia/Tokyo", "UTC"]))
        rebuild.recalculate_days(person.pk)

    def import_some():
        start = time()
        trip = x.workout(x.route(), startDate=x.stamp(start), endDate=x.stamp(start + HOUR // 2))
        records = [x.record(5, time(), rng.choice([0, 30 * HOUR])) for _ in range(4)]
        ring = x.ring_day(rng.randrange(9), f"2024-06-1{rng.randrange(3)}")
        runs.append(load(*records, trip, ring, files={"workout-routes/run.gpx": x.gpx(1)}))

    actions = [
        lambda: sync(f.quantity(5, time(), rng.choice([0, 30 * HOUR]))),
        lambda: sync(f.quantity(rng.randrange(99), time(), type=f.WEIGHT)),
        lambda: sync(f.workout(time())),
        lambda: phone.send(f.deletion(rng.choice(sent))),
        lambda: phone.send(f.series(rng.choice([one for one in sent if "workout" in one]), (T0, 1))),
        lambda: phone.send(f.bucket(rng.randrange(9), time())),
        lambda: phone.send(f.rings(f"2024-06-1{rng.randrange(3)}", moveKcal=rng.randrange(9))),
        lambda: runs and undo.undo(runs.pop(rng.randrange(len(runs)))),
        import_some,
        change_zone,
        *[mirror.step] * 5,
    ]
    for _ in range(4):
        for _ in range(15):
            rng.choice(actions)()
        while mirror.step():
            pass
        whole = Mirror(reader)
        for type in (f.STEPS, f.WEIGHT, WORKOUT, RINGS):
            for start, end in EVERYTHING:
                whole.read(type, start, end)
        assert mirror.contents() == whole.contents() != {}
