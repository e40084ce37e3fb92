"""Alerts that earlier releases stored in English get codes, and none is sent twice."""

import json
import time
from types import SimpleNamespace

import pytest
from django.utils import timezone

from ingest import catalog
from productapi.text import alerts
from productapi.text.alerts.endings import Ending
from pulshealth.alerts import stored
from pulshealth.migrations import _alert_codes
from pulshealth.models import Alert
from tests.support import factories as f
from tests.support.clients import ndjson, upload
from tests.support.pinned import SECOND, THIRD, configure, install_store, recorded, unpacked
from tests.support.state import eventually, wait_for_jobs

# 12:00 UTC on Tuesday 2 June 2026.
NOON = 1780401600000000
WHEN = "Tue 2 Jun 2026, 12:00 (UTC)."
OPEN = "Open the app on it, on a network that reaches this server."


def reading(title, detail="", rule="", **facts):
    facts |= {"title": title, "sample_id": 1, "start_us": NOON}
    return "reading:a", title, f"{title}: {WHEN}", detail, {"facts": facts, "rule": rule}


def beyond(title, detail, identifier, value, limit, relation, **facts):
    unit = catalog.entry_of(identifier).unit
    return reading(
        title, detail, identifier=identifier, unit=unit, value=value, limit=limit, relation=relation, **facts
    )


WRITTEN = [
    reading("Fall", identifier=catalog.FALLS),
    reading("ECG: Atrial fibrillation", identifier=catalog.ECG),
    reading("Fainting", "severe", "symptom", identifier=f"{catalog.CATEGORY}Fainting", words="severe"),
    reading("Skipped dose", "Pill", identifier=catalog.DOSES, words="Pill"),
    beyond(
        "Blood Pressure very high",
        "190/– mmHg (at least 180 mmHg)",
        catalog.SYSTOLIC,
        190,
        180,
        "at least",
        words="190/– mmHg",
    ),
    beyond(
        "Blood Glucose below its target range", "60 mg/dL (below 70 mg/dL)", catalog.GLUCOSE, 60, 70, "below"
    ),
    beyond("Blood Glucose up within 1 day", "160 mg/dL (from 70 mg/dL)", catalog.GLUCOSE, 160, 70, "from"),
    (
        "reading:a",
        "Walking Speed down",
        "Walking Speed down since about 2 Jun 2026.",
        "",
        {
            "facts": {
                "identifier": catalog.WALKING_SPEED,
                "sample_id": 0,
                "start_us": NOON,
                "is_lasting": True,
            }
        },
    ),
    (f"reading:1:{NOON}:dose of Pill", "Skipped dose", f"Skipped dose: {WHEN}", "Pill", {}),
    (f"dose:1:abc:{NOON}", "Dose not logged", f"A dose was not logged: {WHEN}", "Pill", {}),
    (
        "stopped:1:7",
        "A regular medicine has no entries",
        "A regular medicine has had no entry since 2 Jun 2026, though the phone has synced.",
        "Pill",
        {},
    ),
    ("silent:1:2", "Blue is silent", f"Blue has been silent for 2\xa0days. {OPEN}", "", {}),
    ("silent:1", "Their phone is silent", f"Their phone has been silent for 1\xa0week. {OPEN}", "", {}),
    ("silent:1:2", "A phone is silent", f"A phone has never connected. {OPEN}", "", {}),
    (
        "refused:1:2:0",
        "Batches keep being refused",
        "3 batches were refused from Blue, last 2 hours ago.",
        "",
        {},
    ),
    (
        "deleted:1:2",
        "Many samples were deleted",
        "A phone deleted 1,200 samples on 2 Jun 2026. They can be restored until 2 Jul 2026.",
        "",
        {},
    ),
    (
        "missing:4",
        "No reading of Body Weight",
        "There has been no reading of Body Weight for 4 days.",
        "",
        {"identifier": f.WEIGHT},
    ),
    ("disk:data", "The data disk is nearly full", "The data disk has only 4.9 GB free of 1,000 GB.", "", {}),
    ("backup:failed", "The backup failed", "The daily backup failed. No space.", "", {}),
    (
        "backup:overdue",
        "The backup is overdue",
        "The last backup was made 3 days ago, which is old.",
        "",
        {},
    ),
    ("weekly:1:2026-06-01", "Weekly summary", "Weekly summary.", "", {}),
]


def recode(key, title, text, detail, columns):
    columns = {"facts": None, "rule": "", "identifier": "", "raised_at": timezone.now(), **columns}
    code, facts = _alert_codes.coded(
        SimpleNamespace(key=key, title=title, text=text, reading=detail, **columns)
    )
    return code, alerts.words(stored.facts_of(Alert(code=code, facts=facts)), "UTC")


@pytest.mark.parametrize("written", WRITTEN, ids=lambda written: written[1])
def test_each_kind_of_alert_gets_a_code_and_reads_as_before(written):
    code, words = recode(*written)
    assert code != "verbatim"
    assert (words.title, words.detail) == (written[1], written[3]) and words.text.startswith(written[2])


def test_an_hour_ago_is_read_as_one_hour():
    _, words = recode("refused:1:2:0", "Title", "3 batches were refused, last an hour ago.", "", {})
    assert words.text == "3 batches were refused, last 1 hour ago."


def test_what_cannot_be_read_is_kept():
    assert recode("deleted:1:2", "Title", "Text.", "Detail", {}) == ("verbatim", ("Title", "Text.", "Detail"))


def test_every_stored_ending_is_known():
    assert set(_alert_codes.ENDINGS.values()) < set(Ending)


@pytest.mark.parametrize("release", [SECOND, THIRD], ids=lambda release: release.name)
@pytest.mark.slow
@pytest.mark.parametrize("state", ["sent", "waiting", "restored"])
def test_an_old_alert_goes_out_once(release, state, new_server, hook, tmp_path):
    if state == "restored":
        (backup := tmp_path / "store.backup").write_bytes(unpacked(release, "store.backup"))
        configure(new_server)
        new_server.command("restore", backup)
        before = recorded(release)
    else:
        before = install_store(release, new_server)
    new_server.query(f"UPDATE pulshealth_channel SET url = '{hook.url}' WHERE url <> ''")
    # The ntfy listener that a pin names is gone, and its port may be anybody's now.
    if release == THIRD:
        new_server.query(f"UPDATE pulshealth_relay SET url = '{hook.url}'")
        new_server.query("UPDATE pulshealth_channel SET tested_at = NULL WHERE login_id IS NOT NULL")
    # As the pins grow old, their phones fall silent.
    new_server.query("UPDATE accounts_token SET last_seen = CURRENT_TIMESTAMP")
    if state == "waiting":
        new_server.query(
            "UPDATE pulshealth_delivery SET sent_at = NULL,"
            " next_try = '2020-01-01 00:00:00', due_at = '2020-01-01 00:00:00'"
        )
    wait_for_jobs(new_server.start())

    # The message about this reading shows that the watcher has been through the old ones.
    new_server.query("UPDATE pulshealth_channel SET with_readings = true")
    glucose = f.quantity(400, int(time.time()) * 1000, type=catalog.GLUCOSE)
    upload(new_server, before["tokens"]["third phone"], ndjson(glucose)).raise_for_status()
    eventually(lambda: "400 mg/dL" in str(hook.received))
    said = " ".join(message["message"] for message in hook.received)
    assert said.count("Blood Glucose above") == (2 if state == "waiting" else 1)
    codes = new_server.query(f"SELECT code FROM pulshealth_alert WHERE identifier = '{catalog.GLUCOSE}'")
    assert codes == [("reading",), ("reading",)]


def test_both_halves_of_an_old_blood_pressure_become_one_alert(new_server):
    install_store(THIRD, new_server)
    new_server.query("DELETE FROM pulshealth_delivery")
    for half in (catalog.SYSTOLIC, catalog.DIASTOLIC):
        facts = json.dumps({"identifier": half, "sample_id": 1, "start_us": NOON, "words": "190/120 mmHg"})
        new_server.query(
            "INSERT INTO pulshealth_alert (key, title, text, reading, excess, topic, link, lasting, "
            f" raised_at, outcome, person_id, rule, facts)"
            f" VALUES ('reading:{half}', 'Blood Pressure very high', '', '', 0,"
            f" '', '', false, CURRENT_TIMESTAMP, '', 3, 'pressure', '{facts}')"
        )
    new_server.command("migrate")
    ends = new_server.query("SELECT end_code FROM pulshealth_alert WHERE rule = 'pressure' ORDER BY id")
    assert ends == [("",), ("sameReading",)]
