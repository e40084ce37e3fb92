"""Which language, units, times and dates a login wants.

The console activates the login's preferences for each request, as Django does with a time zone.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils import translation
from django.utils.translation import pgettext_lazy

from accounts.models import Preferences

# First values, by the region or else the language in the browser's Accept-Language.
_MMOL = {"AU", "CA", "CH", "CN", "GB", "IE", "NL", "NZ", "ZA", "cs", "da", "fi", "nb", "nl", "no", "ru", "sv"}
_KILOJOULES = {"AU", "NZ"}
_TWELVE_HOURS = {"AU", "CA", "IN", "NZ", "PH", "US"}
_YEAR_FIRST = {"hu", "ja", "ko", "lt", "sv", "zh"}
# In the notation of Django's `date` filter.
_DATE_FORMATS: dict[str, dict[str, Any]] = {
    "dmy": {
        # Translators: in the notation of Django's `date` filter. This gives 31 Jan 2025.
        "date": pgettext_lazy("date format", "j M Y"),
        "day": pgettext_lazy("date format", "j M"),
        "numeric": pgettext_lazy("date format", "d/m/Y"),
    },
    "mdy": {
        "date": pgettext_lazy("date format", "M j, Y"),
        "day": pgettext_lazy("date format", "M j"),
        "numeric": "m/d/Y",
    },
    "ymd": {"date": "Y-m-d", "day": "m-d", "numeric": "Y-m-d"},
}
_NAME_FORMATS = {
    "month": pgettext_lazy("date format", "M Y"),
    "long_month": pgettext_lazy("date format", "F Y"),
    # Translators: the short weekday before a date, as in Fri 31 Jan 2025.
    "weekday": pgettext_lazy("date format", "D"),
}
_TIME_FORMATS = {24: {"time": "H:i", "seconds": "H:i:s"}, 12: {"time": "g:i A", "seconds": "g:i:s A"}}
_UNITS = ("system", "weight", "glucose", "energy")

_active: ContextVar[Preferences | None] = ContextVar("preferences", default=None)


def current() -> Preferences:
    return _active.get() or Preferences()


@contextmanager
def activated(preferences: Preferences) -> Iterator[None]:
    token = _active.set(preferences)
    try:
        with translation.override(preferences.language or settings.LANGUAGE_CODE):
            yield
    finally:
        _active.reset(token)


def of_request(request: HttpRequest) -> Preferences:
    """The saved ones. Until the login saves some, they follow its browser's language."""
    saved = Preferences.objects.filter(login=request.user.pk).first()
    chosen = saved or for_language(request.headers.get("Accept-Language", ""), request.user.pk)
    if chosen.language not in dict(settings.LANGUAGES):
        chosen.language = translation.get_language_from_request(request)
    return chosen


def in_language(language: str) -> Preferences:
    """The current units, for a reader of this language. Another language brings its own clock and dates."""
    chosen = copy(current())
    if language != chosen.language:
        usual = for_language(language)
        chosen.language, chosen.clock, chosen.date_order = language, usual.clock, usual.date_order
    return chosen


def units_text() -> str:
    """For the hidden field `shown_units` of a form that takes a value."""
    return ",".join(getattr(current(), name) for name in _UNITS)


def as_shown(preferences: Preferences, units: str) -> Preferences:
    """With the units that a form showed. The login may have chosen others since, in another tab."""
    for name, value in zip(_UNITS, units.split(",") if units else (), strict=False):
        if value in dict(Preferences._meta.get_field(name).choices or ()):  # type: ignore[union-attr]
            setattr(preferences, name, value)
    return preferences


def for_language(accept_language: str, login_id: int | None = None) -> Preferences:
    match = re.match(r"\s*([a-z]+)(?:-[a-z]{4})?(?:-([a-z]{2})\b)?", accept_language, re.IGNORECASE)
    language, region = (match[1].lower(), (match[2] or "").upper()) if match else ("", "")
    return Preferences(
        login_id=login_id,
        system="us" if region == "US" else "metric",
        glucose="mmol/L" if {language, region} & _MMOL and region != "US" else "mg/dL",
        energy="kJ" if region in _KILOJOULES else "kcal",
        clock=12 if region in _TWELVE_HOURS and language != "fr" else 24,
        date_order="mdy" if region == "US" else "ymd" if language in _YEAR_FIRST else "dmy",
    )


def pattern(template: str) -> str:
    """A format for Django's `date` filter. The template may use the names in the tables above, as {date}."""
    chosen = current()
    return template.format(**_DATE_FORMATS[chosen.date_order], **_NAME_FORMATS, **_TIME_FORMATS[chosen.clock])
