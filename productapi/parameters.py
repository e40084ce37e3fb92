"""Query parameters: their fields, and what a view can ask of them once they are checked."""

import re
import struct
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from accounts.models import Person
from accounts.people import parse_uuid
from accounts.refusals import Refusal
from ingest import catalog
from ingest.catalog import names
from ingest.instants import datetime_ms
from productapi.access import Access
from productapi.queries import details, types
from productapi.queries.changes import ChangeCursor
from productapi.queries.ranges import Days, Page, Span
from productapi.queries.samples import Position

MAX_TYPES = 50
INT64 = 2**63 - 1
MAX_OFFSET = 2**62
Fields = dict[str, Any]


class WholeNumber(serializers.IntegerField):
    default_error_messages = {
        "invalid": "must be a whole number",
        "min_value": "must be at least {min_value}",
        "max_value": "must be at most {max_value}",
    }

    def to_internal_value(self, data: Any) -> int:
        # int() alone also takes underscores and other scripts' digits, and DRF takes "1.0".
        if not re.fullmatch(r"[+-]?[0-9]{1,100}", data):
            self.fail("invalid")
        return int(data)


class Length(serializers.FloatField):
    default_error_messages = WholeNumber.default_error_messages | {"invalid": "must be a number"}

    def to_internal_value(self, data: Any) -> float:
        # float() alone also takes "nan".
        if not re.fullmatch(r"[0-9]{1,20}(\.[0-9]{1,20})?", data):
            self.fail("invalid")
        return float(data)


class Clamped(WholeNumber):
    def __init__(self, what: str, default: int, maximum: int) -> None:
        self.maximum = maximum
        super().__init__(
            default=default, min_value=1, help_text=f"{what}. More than {maximum} counts as {maximum}."
        )

    def to_internal_value(self, data: Any) -> int:
        return min(super().to_internal_value(data), self.maximum)


class Choice(serializers.ChoiceField):
    def __init__(self, choices: Collection[str], **options: Any) -> None:
        message = f"must be one of {', '.join(choices)}"
        super().__init__(list(choices), error_messages={"invalid_choice": message}, **options)


class Names(serializers.CharField):
    """A comma-separated list, trimmed, without repeats."""

    def __init__(self, allowed: Sequence[str] = (), **options: Any) -> None:
        self.allowed = allowed
        super().__init__(**options)

    def to_internal_value(self, data: Any) -> Any:
        listed = list(dict.fromkeys(filter(None, map(str.strip, data.split(",")))))
        if self.required and not listed:
            raise ValidationError("is required")
        if len(listed) > MAX_TYPES:
            raise ValidationError(f"may name at most {MAX_TYPES}")
        if self.allowed and not set(listed) <= set(self.allowed):
            raise ValidationError(f"may name only {', '.join(self.allowed)}")
        return listed or None


class Uuid(serializers.UUIDField):
    def to_internal_value(self, data: Any) -> UUID:
        if uuid := parse_uuid(data):
            return uuid
        raise ValidationError("must be a UUID")


class Cursor(serializers.CharField):
    def to_internal_value(self, data: Any) -> Any:
        if not re.fullmatch(r"[0-9a-f]{48}", data):
            raise ValidationError("must be the nextCursor of an earlier page")
        raw = bytes.fromhex(data)
        return Position(int.from_bytes(raw[:8], signed=True), raw[8:])

    @staticmethod
    def of(position: Position | None) -> str | None:
        return (position.start.to_bytes(8, signed=True) + position.uuid).hex() if position else None


class ChangesCursor(serializers.CharField):
    _FORMAT = struct.Struct(">5q")

    def to_internal_value(self, data: Any) -> Any:
        if not re.fullmatch(f"[0-9a-f]{{{2 * self._FORMAT.size}}}", data):
            raise ValidationError("must be the nextCursor of an earlier answer")
        return ChangeCursor(*self._FORMAT.unpack(bytes.fromhex(data)))

    @classmethod
    def of(cls, cursor: ChangeCursor) -> str:
        return cls._FORMAT.pack(*cursor).hex()


@extend_schema_field({"anyOf": [{"type": "string"}, {"type": "integer", "format": "int64"}]})
class Moment(serializers.CharField):
    """Epoch milliseconds, or an ISO date or time. Query turns the latter into the former."""

    def to_internal_value(self, data: Any) -> Any:
        if re.fullmatch(r"[+-]?[0-9]{1,19}", data) and -INT64 - 1 <= int(data) <= INT64:
            return int(data)
        # The "+" of an offset arrives as a space unless it was percent-encoded.
        text = re.sub(r"(:[0-9]{2}(?:[.,][0-9]+)?) (?=[0-9]{2}(?::?[0-9]{2})?$)", r"\1+", data[:100])
        with suppress(ValueError):
            if re.match(r"[0-9]{4}-", text):
                return datetime.fromisoformat(text.upper())
        raise ValidationError(
            "must be a whole number of epoch milliseconds, or like 2025-01-31 or 2025-01-31T08:00"
        )


class Date(serializers.DateField):
    default_error_messages = {"invalid": "must be a date such as 2025-01-31"}


def time_range(required: bool = True) -> Fields:
    forms = "as epoch milliseconds or an ISO date or time. Without an offset it is in the person's zone."
    return {
        "start": Moment(help_text=f"The range's first instant, {forms}", required=required),
        "end": Moment(help_text=f"The first instant after the range, {forms}", required=required),
    }


def paging(default: int, maximum: int) -> Fields:
    return {
        "limit": Clamped("Rows on a page", default, maximum),
        "offset": WholeNumber(
            default=0, min_value=0, max_value=MAX_OFFSET, help_text="Rows to skip: the last `nextOffset`."
        ),
    }


def type_list(required: bool = True) -> Names:
    return Names(required=required, help_text=f"Up to {MAX_TYPES} type identifiers, separated by commas.")


def one_type(required: bool = True) -> serializers.CharField:
    return serializers.CharField(required=required, help_text="One type identifier.")


def checked(form: type[serializers.Serializer[Any]], given: Mapping[str, str]) -> dict[str, Any]:
    serializer = form(data=given)
    if serializer.is_valid():
        return serializer.validated_data
    name, (problem, *_) = next(iter(serializer.errors.items()))
    wording = {"required": "is required", "null_characters_not_allowed": "must not hold NUL"}
    raise Refusal(400, f"{name} {wording.get(problem.code, problem)}")


@dataclass
class Query:
    person: Person
    values: dict[str, Any]
    access: Access | None = None

    def __post_init__(self) -> None:
        for name in ("start", "end"):
            if isinstance(moment := self[name], datetime):
                zone = moment.tzinfo or ZoneInfo(self.person.zone)
                self.values[name] = datetime_ms(moment.replace(tzinfo=zone))

    def __getitem__(self, name: str) -> Any:
        return self.values.get(name)

    @cached_property
    def span(self) -> Span:
        start, end = self["start"], self["end"]
        if start is not None and end is not None and end <= start:
            raise Refusal(400, "end must be after start")
        return Span.from_ms(start, end)

    @property
    def days(self) -> Days:
        return self.span.days(self.person.zone)

    @property
    def page(self) -> Page:
        return Page(self["limit"], self["offset"])

    @property
    def sees_records(self) -> bool:
        return bool(self.access and self.access.sees_records)

    def require_records(self) -> None:
        (self.access or Access(None)).require_records()

    def prefer_exact_types(self, one: list[str], lists: list[str]) -> None:
        """Names are trimmed and split at commas, unless the person has a type of exactly that name."""
        pieces = [piece for text in lists for piece in text.split(",")]
        odd = [name for name in (*one[:1], *pieces) if name != name.strip()]
        odd += lists if any(piece.strip() not in catalog.entries() for piece in pieces) else []
        exact = {info.identifier for info in types.stored(self.person, odd[: 2 * MAX_TYPES])}
        if one and one[0] in exact and "type" in self.values:
            self.values["type"] = one[0]
        if exact and self["types"]:
            parts = (name for text in lists for name in ([text] if text in exact else text.split(",")))
            trimmed = (name if name in exact else name.strip() for name in parts)
            self.values["types"] = list(dict.fromkeys(filter(None, trimmed)))

    def row(self, model: type[details.D]) -> details.D:
        """The row whose UUID is in the URL's path."""
        if found := details.find(model, self.person, self["uuid"].bytes):
            return found
        raise Refusal(404, f"{model._meta.verbose_name} not found")

    def limit_range(self, days: int) -> None:
        if self.span.longer_than(days, self.person.zone):
            raise Refusal(400, f"the range from start to end must not exceed {days} days")

    def known_types(self, kinds: Collection[str]) -> list[types.TypeInfo]:
        """Those that `types` names. An unknown one is refused, with the nearest names."""
        found = []
        for identifier in self["types"]:
            type_info = types.find(self.person, identifier)
            if type_info is None:
                nearest = names.nearest(identifier, types.identifiers(self.person))
                hint = (
                    f"did you mean {', '.join(nearest)}?"
                    if nearest
                    else "/v1/catalog/types lists those with data"
                )
                raise Refusal(400, f"types has the unknown type {identifier[:100]!r}; {hint}")
            if type_info.kind not in kinds:
                problem = (
                    f"which is of kind {type_info.kind}; only {' and '.join(kinds)} types can be used here"
                )
                raise Refusal(400, f"types has {identifier[:100]}, {problem}")
            found.append(type_info)
        return found

    def known_type(self, kinds: Collection[str] = ()) -> types.TypeInfo:
        type_info = types.find(self.person, self["type"])
        if type_info is None:
            raise Refusal(400, "type is unknown; /v1/catalog/types lists those that have data")
        if kinds and type_info.kind not in kinds:
            raise Refusal(
                400, f"type is of kind {type_info.kind}; only {' and '.join(kinds)} types have samples"
            )
        return type_info
