"""Django's date formats, for every language. Each follows the preferences of the login that is looking."""

import sys

from django.conf import settings
from django.utils.functional import lazy
from django.utils.translation import to_locale

from accounts.preferences import pattern

DATE_FORMAT = lazy(pattern, str)("{date}")
TIME_FORMAT = lazy(pattern, str)("{time}")
# With the zone, since the admin's own lists show times in PULS_TIME_ZONE or UTC.
DATETIME_FORMAT = lazy(pattern, str)("{date}, {time} T")
# Browsers' date fields take and send this in every language.
DATE_INPUT_FORMATS = ["%Y-%m-%d"]


def install() -> None:
    """Django looks for a module for each language. This one stands for them all, so a new one needs none."""
    for code, _name in settings.LANGUAGES:
        sys.modules[f"{settings.FORMAT_MODULE_PATH}.{to_locale(code)}.formats"] = sys.modules[__name__]
