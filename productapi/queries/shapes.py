"""What the answers have in common. The descriptions go into the OpenAPI document."""

from typing import Annotated

from msgspec import Meta, Struct, UnsetType

Ms = Annotated[int, Meta(description="Epoch milliseconds (UTC).", extra_json_schema={"format": "int64"})]
Uuid = Annotated[str, Meta(extra_json_schema={"format": "uuid"})]
Unit = Annotated[str | None, Meta(description="The type's canonical unit. `%` is a fraction of 1.")]
IsBucket = (
    Annotated[bool, Meta(description="True for another app's total or mean of an interval.")] | UnsetType
)
NextOffset = Annotated[int, Meta(description="The next page's `offset`. A short page is the last.")]


class Shape(Struct, rename="camel", gc=False):
    # The base of every response object. A docstring here would appear in the OpenAPI document.
    pass


class FrozenShape(Struct, rename="camel", gc=False, frozen=True):
    # For a response object that is kept between requests, and so must not be changed.
    pass
