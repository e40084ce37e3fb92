"""The PulsHealth app's name for a workout that another app has named."""

import re
from functools import cache

from ingest.senders import fields

OTHER = "other"


def activity(name: str) -> str:
    """Names may be translated, and may say where it was: "Outdoor Run"."""
    by_name, places = _names()
    words = fields.plain(name.replace("-", " ").replace("&", "and")).removeprefix("exercise type ")
    return by_name.get(words) or by_name.get(" ".join(places.sub("", words).split()), OTHER)


@cache
def _names() -> tuple[dict[str, str], re.Pattern[str]]:
    table = fields.table("activities")
    by_name = {fields.plain(name): own for own, names in table["names"].items() for name in (own, *names)}
    return by_name, re.compile("|".join(table["places"]))
