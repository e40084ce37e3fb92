"""Imports each public export twice, accounts for its rows, and finds them in the API and console."""

import os
import re
import sys
from pathlib import Path
from uuid import UUID

import requests

from tests.support.server import bearer, fresh_server

folder = Path(sys.argv[1])
listed = re.findall(
    r"\| `(\S+\.zip)` \| (\d+) \| (\d+) \| (\d+) \|", (folder.parent / "README.md").read_text()
)
assert {name for name, *_ in listed} == {path.name for path in folder.glob("*.zip")} != set()

with fresh_server(
    os.environ.get("TEST_DATABASE_URL", ""), PULS_API_TOKEN="read", PULS_MULTI_USER="true"
) as server:
    admin = server.start().admin_session()
    for number, (name, *expected) in enumerate(listed, 1):
        server.token("device", user := UUID(int=number))
        reports = [
            server.command("import_health", (folder / name).resolve(), "--user", user).stdout
            for _ in range(2)
        ]
        assert "In all: 0 added" in reports[1], reports[1]
        types = requests.get(f"{server.url}/v1/catalog/types?user={user}", headers=bearer("read")).json()[
            "types"
        ]
        kinds = ("quantity", "category"), ("workout",), ("activitySummary",)
        found = [sum(entry["rawRows"] for entry in types if entry["kind"] in kind) for kind in kinds]
        assert found == list(map(int, expected)), (name, found)
        assert admin.get(f"{server.url}/admin/people/{number}/").text.count('href="types/') == len(types)
print(f"{len(listed)} public exports imported, with every row accounted for")
