"""Reads the fixtures that `make pin-release` wrote."""

import gzip
import json
from pathlib import Path

import psycopg

FOLDER = Path(__file__).parent.with_name("releases")
RELEASES = sorted(path.parent for path in FOLDER.glob("*/answers.json"))
FIRST, SECOND = FOLDER / "691e0b7", FOLDER / "8b48eaf"


def unpacked(release, name):
    return gzip.decompress((release / f"{name}.gz").read_bytes())


def recorded(release):
    return json.loads((release / "answers.json").read_text())


def install_store(release, server):
    """Give a server that has never run the store which the release left."""
    if url := server.env["DATABASE_URL"]:
        with psycopg.connect(url) as connection:
            connection.execute(unpacked(release, "store.sql"))
    else:
        server.data.mkdir()
        (server.data / "pulshealth.sqlite3").write_bytes(unpacked(release, "store.sqlite3"))
