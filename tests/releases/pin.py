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

from tests.support.server import fresh_server

HERE = Path(__file__).parent


def pin(commit, postgres_url):
    from tests.releases import household
    from tests.support.clients import fetch

    files = {}
    with fresh_server() as server, fresh_server(postgres_url) as on_postgres:
        server.use_release(commit)
        tokens, batch, requests = household.fill(server)
        answers = []
        for role, path in requests:
            answer = fetch(server, tokens[role], path)
            answers.append({"as": role, "get": path, "status": answer.status_code, "body": answer.text})
        server.stop()
        server.command("backup", backup := server.folder / "store.backup")
        server.query("PRAGMA wal_checkpoint(TRUNCATE)")
        files["store.backup.gz"] = backup.read_bytes()
        files["store.sqlite3.gz"] = (server.data / "pulshealth.sqlite3").read_bytes()

        on_postgres.use_release(commit)
        on_postgres.command("restore", backup)
        dump = _output("pg_dump", "--inserts", "--no-owner", on_postgres.env["DATABASE_URL"])
        # Without psql's own commands, so that a plain connection can load it.
        files["store.sql.gz"] = b"".join(line for line in dump.splitlines(True) if not line.startswith(b"\\"))
        files["interface.json.gz"] = _output(sys.executable, "-P", HERE / "interface.py", env=server.env)

    folder = HERE / commit
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(gzip.compress(content, mtime=0))
    recorded = {"note": "All made up.", "tokens": tokens, "batch": batch, "answers": answers}
    (folder / "answers.json").write_text(json.dumps(recorded, indent=1) + "\n")
    print(f"Pinned {commit} in {folder}. Commit that folder.")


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
