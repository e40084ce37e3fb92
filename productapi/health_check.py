"""GET /healthz."""

import threading
import time

from django.db import Error

from accounts.models import Person
from database.faults import disk_is_full

CACHE_SECONDS = 2

_checking = threading.Lock()
_last = (float("-inf"), False)


def health() -> dict[str, bool]:
    answers = _database_answers()
    return {"ok": answers and not disk_is_full(), "db": answers}


def _database_answers() -> bool:
    global _last
    with _checking:
        if time.monotonic() - _last[0] > CACHE_SECONDS:
            answered = _ping()
            _last = (time.monotonic(), answered)
        return _last[1]


def _ping() -> bool:
    try:
        Person.objects.exists()
    except Error:
        return False
    return True
