"""Gets a FHIR bundle from a real server, and checks it with Medplum's validator. Needs Node 20.19 and npm."""

import json
import os
import shutil
import subprocess

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from ingest import catalog
from tests.support import factories
from tests.support.clients import fetch, ndjson, upload
from tests.support.factories import DAY, HOUR, T0
from tests.support.server import ROOT, fresh_server, post_form

LABS = [
    {"test": "Sodium|mmol/L", "result": "128 L", "range": "135-145"},
    {"test": "HbA1c|%", "result": "9.2", "range": "4.0-5.6 %"},
    {"test": "eGFR|mL/min/1.73 m²", "result": ">60", "range": ">59"},
    {"test": "INR|", "result": "0", "range": "see note"},
    {"test": "other", "name": "Urine protein", "result": "negative", "range": "negative"},
]


def readings():
    """One reading of each type that the bundle has, and a day with enough heart rates to become a mean."""
    lines = factories.pressure(120, 80)
    for identifier in catalog.fhir_codes():
        lines.append(factories.quantity(1, type=identifier))
    for number in range(20):
        lines.append(factories.quantity(60 + number, T0 + number * HOUR // 4, type=factories.PULSE))
    profile = {"name": "Made-up Elder", "dateOfBirth": 0, "biologicalSex": "male"}
    return ndjson(*lines, {"profile": profile})


def install_validator(folder):
    """Tries again after a failed or stalled download."""
    shutil.copytree(ROOT / ".ci/fhir", folder)
    command = [
        "timeout",
        "120",
        "npm",
        "install",
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
        "--loglevel=error",
    ]
    for _ in range(3):
        if subprocess.run(command, cwd=folder).returncode == 0:
            return
    raise SystemExit("npm could not install the validator.")


with fresh_server("", PULS_TOKEN="sync") as server:
    upload(server.start(), "sync", readings()).raise_for_status()
    admin = server.admin_session()
    for lab in LABS:
        assert (
            "Added" in post_form(admin, f"{server.url}/admin/people/1/labs/", date="2024-06-10", **lab).text
        )
    issued = server.command("token", "issue", "--kind", "read", "--household", "--records", "--json")
    answer = fetch(server, json.loads(issued.stdout)["token"], "/v1/fhir", start=T0 - DAY, end=T0 + DAY)
    answer.raise_for_status()
    # The patient, the blood pressure, each other type, and the labs.
    assert len(answer.json()["entry"]) == 2 + len(catalog.fhir_codes()) + len(LABS)
    validator = server.folder / "validator"
    install_validator(validator)
    (validator / "bundle.json").write_bytes(answer.content)
    subprocess.run(["node", "validate.cjs", "bundle.json"], cwd=validator, check=True)
