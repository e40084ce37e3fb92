"""For whom text is written."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import translation

from accounts import preferences


@contextmanager
def metric_english() -> Iterator[None]:
    """For the API and the tools, whose answers follow no login's preferences."""
    with preferences.activated(preferences.Preferences()), translation.override("en"):
        yield
