"""Runs schemathesis against a real server with data in it, and the server's own OpenAPI document."""

import json
import os
import subprocess
import sys
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.support.clients import upload
from tests.support.factories import DAY, STEPS, T0
from tests.support.fuzzing import BATCH, LINES
from tests.support.server import fresh_server

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]
# Values that reach real rows, which random ones never would.
CONFIG = """
[dictionaries]
types = {{ values = ["{type}", "HKCategoryTypeIdentifierSleepAnalysis"] }}
starts = {{ values = [{start}] }}
ends = {{ values = [{end}] }}
uuids = {{ values = {uuids} }}
users = {{ values = ["5ea4d000-0000-4000-8000-000000000001"] }}

[parameters]
"query.type" = {{ dictionary = "types", probability = 0.8 }}
"query.types" = {{ dictionary = "types", probability = 0.8 }}
"query.start" = {{ dictionary = "starts", probability = 0.8 }}
"query.end" = {{ dictionary = "ends", probability = 0.8 }}
"query.user" = {{ dictionary = "users", probability = 0.9 }}
"path.uuid" = {{ dictionary = "uuids", probability = 0.8 }}
"""

with fresh_server(os.environ.get("TEST_DATABASE_URL", ""), PULS_TOKEN="sync") as server:
    upload(server.start(), "sync", BATCH).raise_for_status()
    issued = server.command("token", "issue", "--kind", "read", "--household", "--records", "--json")
    token = json.loads(issued.stdout)["token"]
    uuids = [line["uuid"] for line in LINES if line.get("kind") in ("workout", "ecg")]
    config = CONFIG.format(type=STEPS, start=T0 - DAY, end=T0 + DAY, uuids=uuids)
    (server.folder / "schemathesis.toml").write_text(config)
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += ["--header", f"Authorization: Bearer {token}", "--checks", ",".join(CHECKS)]
    command += ["--seed", "1", "--max-examples", "25", "--phases", "fuzzing"]
    # Wrong tokens would soon turn every answer into a 429.
    command += ["--generation-with-security-parameters", "false"]
    subprocess.run(command, cwd=server.folder, check=True)
    assert "Traceback" not in server.log.read_text()
