"""Keeps a costly answer in this process until the person's data changes."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

from accounts.models import Person
from ingest.store.changes import latest_version

F = TypeVar("F", bound=Callable[..., Any])
ANSWERS = 32


def until_changed(function: F) -> F:
    """Its first argument is the person. It must not read the clock, nor callers change its result."""

    @lru_cache(ANSWERS)
    def kept(state: object, person: Person, *args: Any) -> Any:
        return function(person, *args)

    @wraps(function)
    def current(person: Person, *args: Any) -> Any:
        return kept((person.epoch, person.zone, latest_version(person.pk)), person, *args)

    return cast(F, current)
