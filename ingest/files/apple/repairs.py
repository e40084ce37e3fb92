"""Rewrites the place where the XML is not well formed, so that parsing can continue after it."""

import re
from collections.abc import Collection
from typing import NamedTuple

from django.utils.translation import gettext_noop

# The attribute of an element that stands in for an unreadable one.
DAMAGED = "damagedElement"
_CONTROL_REFERENCE = re.compile(
    rb"&#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]|x0*(?:[0-8bcef]|1[0-9a-f]));", re.IGNORECASE
)
_ATTRIBUTE = re.compile(rb"""\s++([^\s=<>]++)\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+')""")
_TAG_WITHOUT_END = re.compile(rb"(<[\w:.-]++)((?:%s)++)" % _ATTRIBUTE.pattern)
_WHOLE_TAG = re.compile(rb"</?[\w:.-]++(?:%s)*+\s*+/?>" % _ATTRIBUTE.pattern)
_NAME = re.compile(rb"<(/?)([A-Za-z][\w.-]*)")
_TYPE = re.compile(rb"""\stype\s*=\s*["'](\w{1,200})["']""")
# A "<" inside a value does not start a tag, so a tag's start is known by what comes before it.
_UP_TO_LAST_TAG = re.compile(rb".*>\s*+(?=<)", re.DOTALL)
_NEXT_TAG = re.compile(rb"[>\n][ \t\r]*+(?=<)|\Z")
_STRAY_TEXT = gettext_noop("Text between elements")


class Repair(NamedTuple):
    # What to parse in place of the rest of the block.
    text: bytes
    # What had to be left out, if anything: a record's type, or an element's name.
    lost: str | None = None
    # Where in the original text that was.
    lost_at: int = 0


def last_tag_start(text: bytes, before: int) -> int:
    """If the tag before it lacks a closing quote, then to the parser that one has not ended yet."""
    last = _after_last_tag_end(text, before)
    previous = _after_last_tag_end(text, last)
    return previous if _NAME.match(text, previous) and not _WHOLE_TAG.match(text, previous) else last


def _after_last_tag_end(text: bytes, before: int) -> int:
    match = _UP_TO_LAST_TAG.match(text, 0, before)
    return match.end() if match else 0


def repair(text: bytes, error_at: int, open_names: Collection[str]) -> Repair | None:
    """`text` starts with the last tag before the error. None if the elements' nesting can only be guessed."""
    whole = _WHOLE_TAG.match(text)
    if whole and whole.end() <= error_at:
        return Repair(text[_end_of_tag(text, error_at) :], _STRAY_TEXT, error_at)
    end = _end_of_tag(text, 0)
    tag = text[:end]
    if _without_known_mistakes(tag) != tag:
        return Repair(_without_known_mistakes(text))
    name = _NAME.match(tag.lstrip())
    if not name:
        return Repair(text[end:], _STRAY_TEXT)
    if name[1]:
        # An end tag. If it has no start tag it can go, but otherwise some other end tag is missing.
        return None if name[2].decode() in open_names else Repair(text[end:], name[2].decode())
    has_end_tag = tag.rstrip().endswith(b">") and not tag.rstrip().endswith(b"/>")
    stand_in = b'<%s %s=""%s>' % (name[2], DAMAGED.encode(), b"" if has_end_tag else b"/")
    named = _TYPE.search(tag)
    return Repair(stand_in + b"\n" * tag.count(b"\n") + text[end:], (named[1] if named else name[2]).decode())


def _end_of_tag(text: bytes, start: int) -> int:
    match = _NEXT_TAG.search(text, start)
    assert match
    return match.end()


def _without_known_mistakes(text: bytes) -> bytes:
    """Apple has written references to control characters, and the same attribute twice."""
    return _TAG_WITHOUT_END.sub(_without_repeats, _CONTROL_REFERENCE.sub(b" ", text))


def _without_repeats(tag: re.Match[bytes]) -> bytes:
    """Remove repeated attributes from a tag, keeping the first of each name."""
    attributes: dict[bytes, bytes] = {}
    for attribute in _ATTRIBUTE.finditer(tag[2]):
        attributes.setdefault(attribute[1], attribute[0])
    return tag[1] + b"".join(attributes.values())
