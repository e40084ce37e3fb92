"""A reading for which a monitor said only Low or High."""

from django.utils.translation import gettext
from msgspec import UnsetType


def beyond(value: str, out_of_range: str | UnsetType | None) -> str:
    """Makes "below 40 mg/dL" of the stored "40 mg/dL". A measured value stays as it is."""
    if out_of_range == "low":
        return gettext("below %(value)s") % {"value": value}
    if out_of_range == "high":
        return gettext("above %(value)s") % {"value": value}
    return value
