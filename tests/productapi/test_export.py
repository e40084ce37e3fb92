import csv
import io
import json

from productapi.formats.tables import as_csv
from productapi.queries import samples, workouts
from tests.support import factories as f
from tests.support.factories import HOUR, T0
from tests.support.routes import RANGE, text_of


def export(reader, dataset, format="csv", **params):
    return reader.download("/v1/export", dataset=dataset, format=format, **RANGE, **params)


def test_each_dataset_as_csv(phone, reader):
    lines = f.one_of_everything()
    phone.send(*lines)
    night, run, mood = (lines[n]["uuid"].lower() for n in (2, 3, 7))
    expected = {
        "daily_metrics": [
            "identifier,unit,date,value",
            f"{f.STEPS},count,2024-06-09,5000",
            f"{f.STEPS},count,2024-06-10,120",
        ],
        "samples": [
            "type,unit,uuid,start,end,value,label,source",
            f"{f.SLEEP},,{night},{T0 + 1},{T0 + 6 * HOUR},3,Asleep Core,Wrist",
        ],
        "workouts": [
            "uuid,activityType,start,end,durationS,distanceM,energyKcal,hasRoute,availableMetrics",
            f"{run},running,{T0 + 8 * HOUR},{T0 + 17 * HOUR // 2},1800,,,true,{f.PULSE}",
        ],
        "sleep": [
            "date,start,end,inBedMinutes,asleepMinutes,"
            "stages.core,stages.deep,stages.rem,stages.unspecified,stages.awake,sources",
            f"2024-06-10,{T0 + 1},{T0 + 6 * HOUR},0,{21_599_999 / 60_000},{21_599_999 / 60_000},0,0,0,0,1",
        ],
        "activity": [
            "date,moveKcal,moveGoalKcal,exerciseMin,exerciseGoalMin,standHours,standGoalHours,"
            "moveMode,moveTimeMin,moveTimeGoalMin",
            "2024-06-10,400,500,,,,,1,,",
        ],
        "state_of_mind": [
            "uuid,date,timestamp,kind,valence,valenceClassification,labels,associations",
            f'{mood},2024-06-10,{T0 + HOUR},dailyMood,-0.5,,"calm,sad",work',
        ],
    }
    for dataset, rows in expected.items():
        assert export(reader, dataset, types=f.STEPS, type=f.SLEEP).splitlines() == rows
        as_json = export(reader, dataset, "jsonl", types=f.STEPS, type=f.SLEEP).splitlines()
        assert [",".join(json.loads(line)) for line in as_json] == rows[:1] * (len(rows) - 1)


def test_all_samples_takes_type_as_well_as_types(phone, reader):
    phone.send(f.quantity(1), f.quantity(70, type=f.WEIGHT), f.quantity(60, type=f.PULSE))

    def values(**params):
        lines = export(reader, "all_samples", "jsonl", **params).splitlines()
        return [json.loads(line)["value"] for line in lines]

    assert values(type=f.WEIGHT) == values(type=f.WEIGHT, types=f.WEIGHT) == [70]
    assert values(type=f.WEIGHT, types=f.STEPS) == [1, 70]
    assert f.STEPS in reader.get("/v1/export", dataset="all_samples", format="csv", type="stpes").text


def test_an_empty_export_is_its_header_and_has_its_name(reader):
    response = reader.get("/v1/export", dataset="daily_metrics", types="x", format="csv", start=1, end=2)
    assert response["Content-Disposition"] == 'attachment; filename="puls-daily_metrics-1-2.csv"'
    assert text_of(response) == "identifier,unit,date,value\r\n"


def test_text_stays_text_in_a_spreadsheet(phone, reader):
    names = ["=1+1", "-x", " @a", "+a", "\tb", 'Zoë, "the\r\nwatch"']
    phone.send(*(f.quantity(-1.5, T0 + n, sourceName=name) for n, name in enumerate(names)))
    rows = list(csv.DictReader(io.StringIO(export(reader, "samples", type=f.STEPS), newline="")))
    assert [row["source"] for row in rows] == [f"'{name}" for name in names[:5]] + names[5:]
    assert {row["value"] for row in rows} == {"-1.5"}
    assert json.loads(export(reader, "samples", "jsonl", type=f.STEPS).split("\n")[0])["source"] == "=1+1"


def test_slices_join_up_even_among_equal_starts(phone, reader, monkeypatch):
    monkeypatch.setattr(samples, "SLICE", 2)
    sent = [f.quantity(1, T0 + n // 3) for n in range(8)]
    phone.send(*sent)
    sent.sort(key=lambda line: (line["start"], line["uuid"]))
    lines = export(reader, "samples", "jsonl", type=f.STEPS).splitlines()
    assert [json.loads(line)["uuid"].upper() for line in lines] == [line["uuid"] for line in sent]


def test_slices_of_workouts_join_up_newest_first(phone, reader, monkeypatch):
    monkeypatch.setattr(workouts, "SLICE", 2)
    sent = [f.workout(T0 + n * f.HOUR) for n in range(5)]
    phone.send(*sent)
    lines = export(reader, "workouts", "jsonl").splitlines()
    assert [json.loads(line)["uuid"].upper() for line in lines] == [line["uuid"] for line in reversed(sent)]


def test_a_third_export_waits_but_a_bad_one_is_still_told_why(reader):
    def start(**params):
        return reader.get("/v1/export", **{"dataset": "sleep", "format": "csv", **RANGE, **params})

    first, second, third = start(), start(), start()
    assert (third.status_code, third["Retry-After"]) == (503, "60")
    assert start(dataset="samples", type="Nonsense").status_code == 400
    text_of(first)
    assert text_of(start()).startswith("date,")
    text_of(second)


def test_nul_never_reaches_an_export(phone, reader):
    phone.send(f.special("stateOfMind", stateOfMind={"kind": "dailyMood", "labels": ["a\0b"]}))
    assert "a\ufffdb" in reader.download("/v1/export", dataset="state_of_mind", format="jsonl", **RANGE)
    assert b"".join(as_csv(["x", "y"], [[("a\0b", ["\0"])]])).decode() == "x,y\r\na\ufffdb,\ufffd\r\n"
