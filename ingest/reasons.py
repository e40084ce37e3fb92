"""Translates why a row was skipped or an import failed. That is stored in English, figures and all.

"the XML is damaged at line 7" is recognised as the message "the XML is damaged at line %(line)s", and 7 is
put into that message's translation. `make translations` lists such messages in PATTERNS_FILE.
"""

import json
import re
from functools import cache

from django.conf import settings
from django.utils.translation import gettext, pgettext

from ingest import numbers

PATTERNS_FILE = settings.PACKAGE_DIR / "locale" / "reasons.json"
BLANK = re.compile(r"%\((\w+)\)s")
# Their messages have few words. If these took any text, a column headed "Sleep min" would match one.
_DIGITS_ONLY = ("hours", "minutes", "number")
_WITH_THOUSANDS = re.compile(r"\d{1,3}(,\d{3}){1,5}")


def translated(english: str) -> str:
    """The reason in the active language. One that matches no message stays as it is."""
    if not english:
        # gettext would return the catalog's header.
        return ""
    whole = gettext(english)
    if whole != english:
        return whole
    for message, pattern in _patterns():
        if match := pattern.match(english):
            return gettext(message) % {name: _filling(name, text) for name, text in match.groupdict().items()}
    return english


def _filling(blank: str, text: str) -> str:
    """What was in a blank, for the translation. Names from a file stay as they are."""
    if blank in ("reason", "error"):
        return translated(text)
    if blank in ("source", "target"):
        return pgettext("unit", text)
    if _WITH_THOUSANDS.fullmatch(text):
        return numbers.written(int(text.replace(",", "")))
    return text


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    """Where several messages match, the one with the most words of its own is right, so it comes first."""
    messages = json.loads(PATTERNS_FILE.read_text(encoding="utf-8"))
    messages.sort(key=lambda message: len(BLANK.sub("", message)), reverse=True)
    return [(message, _pattern_of(message)) for message in messages]


def _pattern_of(message: str) -> re.Pattern[str]:
    parts = BLANK.split(message.replace("%%", "%"))
    blanks = parts[1::2]
    start, *after_blanks = map(re.escape, parts[::2])
    after_blanks[-1] += r"\Z"
    pattern = start
    for blank, words in zip(blanks, after_blanks, strict=True):
        filling = r"\d+" if blank in _DIGITS_ONLY else ".*?"
        # An atomic group, so that a long text from a file cannot make the match slow.
        pattern += f"(?>(?P<{blank}>{filling}){words})"
    return re.compile(pattern, re.DOTALL)
