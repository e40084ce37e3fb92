"""The server, but merging its UUID keys often. Until a merge is committed, a file in its folder says so."""

import os
from pathlib import Path
from typing import Any

import django
from django.db import transaction

os.umask(0o077)
django.setup()

from database import bulk  # noqa: E402
from ingest.store import identity  # noqa: E402
from pulshealth.__main__ import main  # noqa: E402

append_keys = bulk.append_to


def append_keys_with_mark(*args: Any, **kwargs: Any) -> None:
    mark = Path(f"merging-{os.getpid()}")
    mark.touch()
    transaction.on_commit(lambda: mark.unlink(missing_ok=True))
    append_keys(*args, **kwargs)


bulk.append_to, identity.STEP = append_keys_with_mark, 600
main()
