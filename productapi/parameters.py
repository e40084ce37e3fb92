"""Query parameters: their fields, and what a view can ask of them once they are checked."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from accounts.models import Person
from accounts.people import parse_uuid
from accounts.refusals import Refusal
from productapi.access import Access
from productapi.queries import details, types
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
        names = list(dict.fromkeys(filter(None, map(str.strip, data.split(",")))))
        if self.required and not names:
            raise ValidationError("is required")
        if len(names) > MAX_TYPES:
            raise ValidationError(f"may name at most {MAX_TYPES}")
        if self.allowed and not set(names) <= set(self.allowed):
            raise ValidationError(f"may name only {', '.join(self.allowed)}")
        return names or None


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


def time_range(required: bool = True) -> Fields:
    limits: Fields = {"min_value": -INT64 - 1, "max_value": INT64, "required": required}
    return {
        "start": WholeNumber(help_text="The range's first instant, in epoch milliseconds.", **limits),
        "end": WholeNumber(help_text="The first instant after the range, in epoch milliseconds.", **limits),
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

    def row(self, model: type[details.D]) -> details.D:
        """The row whose UUID is in the URL's path."""
        if found := details.find(model, self.person, self["uuid"].bytes):
            return found
        raise Refusal(404, f"{model._meta.verbose_name} not found")

    def limit_range(self, days: int) -> None:
        if self.span.longer_than(days, self.person.zone):
            raise Refusal(400, f"the range from start to end must not exceed {days} days")

    def known_type(self, kinds: Collection[str] = ()) -> types.TypeInfo:
        type_info = types.find(self.person, self["type"])
        if type_info is None:
            raise Refusal(400, "type is unknown; /v1/catalog/types lists those that have data")
        if kinds and type_info.kind not in kinds:
            raise Refusal(
                400, f"type is of kind {type_info.kind}; only {' and '.join(kinds)} types have samples"
            )
        return type_info
