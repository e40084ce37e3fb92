"""Reads the fixtures that `make pin-release` wrote."""

import gzip
import json
from pathlib import Path
from uuid import UUID

import psycopg

from tests.support import factories as f

FOLDER = Path(__file__).parent.with_name("releases")
RELEASES = sorted(path.parent for path in FOLDER.glob("*/answers.json"))
FIRST, SECOND, THIRD = FOLDER / "691e0b7", FOLDER / "8b48eaf", FOLDER / "e425c17"
# The person who has every kind of row. The first release was pinned without them.
THIRD_USER, THIRD_PAGES = str(UUID(int=3)), "/admin/people/3/"
# The pinned sessions are signed with this.
SECRET_KEY = "made-up key of the pinned releases, which protects nothing at all"


def june(day, hour=0):
    return f.T0 + (day - 10) * f.DAY + hour * f.HOUR


def unpacked(release, name):
    return gzip.decompress((release / f"{name}.gz").read_bytes())


def recorded(release, postgres=False):
    """Each engine's store was filled separately, so its tokens and ids differ. The backups are SQLite's."""
    name = "answers.postgres.json" if postgres and release != FIRST else "answers.json"
    return json.loads((release / name).read_text())


def configure(server):
    """Pinned sessions stay readable, and pinned deletions stay in Recently deleted however old they are."""
    server.env |= {"PULS_SECRET_KEY": SECRET_KEY, "PULS_DELETED_KEEP_DAYS": "36500"}


def install_store(release, server):
    """Give a server that has never run the store which the release left. Returns what was recorded of it."""
    configure(server)
    if url := server.env["DATABASE_URL"]:
        with psycopg.connect(url) as connection:
            connection.execute(unpacked(release, "store.sql"))
    else:
        server.data.mkdir()
        (server.data / "pulshealth.sqlite3").write_bytes(unpacked(release, "store.sqlite3"))
    # Otherwise these would expire as the pin grows old.
    server.query("UPDATE django_session SET expire_date = '2200-01-01 00:00:00'")
    if release != FIRST:
        server.query("UPDATE pulshealth_alert SET raised_at = CURRENT_TIMESTAMP")
    return recorded(release, postgres=bool(url))
