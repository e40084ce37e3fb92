"""For whom text is written."""

from collections.abc import Iterator
from contextlib import contextmanager

from accounts import preferences


@contextmanager
def metric_english() -> Iterator[None]:
    """For the API and the tools, whose answers follow no login's preferences."""
    with preferences.activated(preferences.Preferences()):
        yield
