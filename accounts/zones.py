"""Time zone names."""

from functools import cache
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError


@cache
def zone_names() -> frozenset[str]:
    # These two are files of the host's zone database, not places.
    return frozenset(available_timezones() - {"localtime", "Factory"})


def validate_zone(name: str) -> None:
    if name not in zone_names():
        raise ValidationError(f"{name!r} is not an IANA time zone such as Europe/Paris")
