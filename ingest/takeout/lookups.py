"""Lookup rows and times, in the form that protocol lines use."""

from functools import lru_cache
from typing import Any

from accounts.models import Person
from ingest import models
from ingest.wire import lines


class Lookups:
    """Read on demand, since a phone may add some while the takeout is written."""

    def __init__(self, person: Person) -> None:
        self.person = person
        self.row = lru_cache(maxsize=10_000)(self._row)

    def context(self, pk: int | None) -> lines.Context | None:
        row = self.row(models.TimeContext, pk)
        if row is None:
            return None
        return lines.Context(row.time_zone, row.utc_offset_s, row.source, row.confidence, row.tzdb_version)

    def _row(self, model: Any, pk: int | None) -> Any:
        return pk and model.objects.get(person=self.person, pk=pk)


def milliseconds(instant: int) -> float:
    """The protocol treats a time of 0 as missing, so that one instant is moved by a microsecond."""
    whole, rest = divmod(instant or 1, 1000)
    return whole + rest / 1000 if rest else whole


def present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
