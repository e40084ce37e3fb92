"""The usual point of a metric. A large body is nearly all these, so they are decoded without a dict."""

from typing import Annotated

from msgspec import Meta, Struct, field

# A larger number may be infinite, which `fields.number` reports.
Number = Annotated[float, Meta(ge=-1e15, le=1e15)]


class Point(Struct, forbid_unknown_fields=True, gc=False):
    """A point with any other field, or with another type in one of these, stays a dict."""

    date: str
    qty: Number | None = None
    mean: Number | None = field(default=None, name="Avg")
    lowest: Number | None = field(default=None, name="Min")
    highest: Number | None = field(default=None, name="Max")
    source: str = ""
