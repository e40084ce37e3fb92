"""The server, but merging its UUID keys every few samples, and failing late in a batch when asked to."""

import os

import django
from django.db import OperationalError

os.umask(0o077)
django.setup()

from ingest.store import batches, identity  # noqa: E402
from pulshealth.__main__ import main  # noqa: E402

real_log = batches.log


def log(write, envelope, *args, **more):
    if envelope.device_id == "failing":
        raise OperationalError
    real_log(write, envelope, *args, **more)


batches.log, identity.STEP = log, 3
main()
