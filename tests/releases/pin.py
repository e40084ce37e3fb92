"""Records a release as test fixtures: `make pin-release COMMIT=abc1234 TEST_DATABASE_URL=postgres://...`.

Everything is written by that commit's own code. Needs git and pg_dump.
"""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import django
import requests

from tests.support.server import bearer, fresh_server

HERE = Path(__file__).parent


def pin(commit, postgres_url):
    from tests.support.pinned import SECRET_KEY, THIRD_USER

    files = {}
    with fresh_server(PULS_SECRET_KEY=SECRET_KEY) as server:
        server.use_release(commit)
        recorded = _fill_and_record(server)
        files["answers.json"] = _as_json(recorded)
        files["interface.json.gz"] = _interface(server, recorded["tokens"]["reader"])
        server.stop()
        server.command("takeout", takeout := server.folder / "takeout.zip", "--user", THIRD_USER)
        files["takeout.zip"] = takeout.read_bytes()
        files |= _backups(server)
        server.query("PRAGMA wal_checkpoint(TRUNCATE)")
        files["store.sqlite3.gz"] = (server.data / "pulshealth.sqlite3").read_bytes()

    # Filled anew, since a restore would end the sessions, the links and the change feed's cursors.
    with fresh_server(postgres_url, PULS_SECRET_KEY=SECRET_KEY) as server:
        server.use_release(commit)
        files["answers.postgres.json"] = _as_json(_fill_and_record(server))
        server.stop()
        dump = _output("pg_dump", "--inserts", "--no-owner", server.env["DATABASE_URL"])
        # Without psql's own commands, so that a plain connection can load it.
        files["store.sql.gz"] = b"".join(line for line in dump.splitlines(True) if not line.startswith(b"\\"))

    folder = HERE / commit
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(gzip.compress(content, mtime=0) if name.endswith(".gz") else content)
    print(f"Pinned {commit} in {folder}. Commit that folder.")


def _fill_and_record(server):
    from tests.releases import household
    from tests.support.clients import fetch
    from tests.support.state import wait_for_jobs

    tokens, asked, facts = household.fill(server)
    wait_for_jobs(server)
    answers = []
    for role, path in asked:
        answer = fetch(server, tokens[role], path)
        assert answer.ok or role == "revoked", (path, answer.text)
        answers.append({"as": role, "get": path, "status": answer.status_code, "body": answer.text})
    return {"note": "All made up.", "tokens": tokens, **facts, "answers": answers}


def _backups(server):
    server.command("backup", plain := server.folder / "store.backup")
    key = server.command("backup_key")
    server.env["PULS_BACKUP_RECIPIENT"] = key.stderr.partition("PULS_BACKUP_RECIPIENT=")[2].strip()
    server.command("backup", encrypted := server.folder / "store.backup.age")
    return {
        "store.backup.gz": plain.read_bytes(),
        "store.backup.age": encrypted.read_bytes(),
        "made-up-backup-key.txt": key.stdout.encode(),
    }


def _interface(server, token):
    from tests.support import interface

    described = json.loads(_output(sys.executable, "-P", interface.__file__, env=server.env))
    headers = bearer(token) | interface.MCP_HEADERS
    tools = requests.post(f"{server.url}/mcp", json=interface.LIST_TOOLS, headers=headers).json()
    return _as_json(described | {"mcp_tools": interface.mcp_tools(tools)})


def _as_json(value):
    return f"{json.dumps(value, indent=1)}\n".encode()


def _output(*command, env=None):
    return subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE).stdout


if __name__ == "__main__":
    if len(sys.argv) != 3 or not all(sys.argv):
        sys.exit(__doc__)
    if (HERE / sys.argv[1]).exists():
        sys.exit(f"{sys.argv[1]} is pinned already, and a pinned release never changes.")
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    pin(*sys.argv[1:])
