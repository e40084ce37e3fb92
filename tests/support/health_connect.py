"""Builds made-up exports of Health Connect."""

import sqlite3
import zipfile
from contextlib import closing

from tests.support import factories

APPS = {1: "made.up.phone", 2: "made.up.watch", 3: "made.up.other"}


def ms(clock, day=10):
    return round(factories.ms(f"2024-06-{day:02} {clock}"))


def at(clock, app=1, **columns):
    return {"time": ms(clock), "app_info_id": app, **columns}


def during(start, end, app=1, **columns):
    return {"start_time": ms(start), "end_time": ms(end), "app_info_id": app, **columns}


def stage(start, end, code):
    return {"parent_key": 1, "stage_start_time": ms(start), "stage_end_time": ms(end), "stage_type": code}


EVERYTHING = {
    "health_data_category_priority_table": [{"health_data_category": 1, "app_id_priority_order": "2,1"}],
    "steps_record_table": [during("09:00", "09:10", app=2, count=1000)],
    "weight_record_table": [at("07:00", weight=80_500.0)],
    "blood_pressure_record_table": [at("07:05", systolic=120.0, diastolic=80.0)],
    "nutrition_record_table": [during("12:00", "12:30", energy=500_000.0, sodium=0.5, zinc=5e-324)],
    "menstruation_flow_record_table": [at("08:00", flow=3)],
    "heart_rate_record_table": [during("18:00", "18:01")],
    "heart_rate_record_series_table": [
        {"parent_key": 1, "epoch_millis": ms("18:00"), "beats_per_minute": 130},
        {"parent_key": 1, "epoch_millis": ms("18:01"), "beats_per_minute": 150},
    ],
    "sleep_session_record_table": [during("00:00", "06:00")],
    "sleep_stages_table": [stage("00:00", "05:00", 4), stage("05:00", "06:00", 5)],
    "exercise_session_record_table": [during("18:00", "19:00", exercise_type=4, title="Home")],
    "distance_record_table": [
        during("09:00", "09:10", distance=700.0),
        during("18:00", "19:00", distance=2e4),
    ],
}


def database(tables, script=""):
    """The file's bytes. Each table has the columns that its rows name, and `script` runs last."""
    apps = [{"package_name": name} for name in APPS.values()]
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("PRAGMA page_size = 512")
        for name, rows in ({"application_info_table": apps} | tables).items():
            columns = sorted({column for row in rows for column in row} | {"uuid"})
            connection.execute(f"CREATE TABLE {name} (row_id INTEGER PRIMARY KEY, {', '.join(columns)})")
            connection.executemany(
                f"INSERT INTO {name} VALUES (NULL{', ?' * len(columns)})",
                [[row.get(column) for column in columns] for row in rows],
            )
        connection.executescript(script)
        connection.commit()
        return connection.serialize()


def write(path, content):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("health_connect_export.db", content)
    return path
