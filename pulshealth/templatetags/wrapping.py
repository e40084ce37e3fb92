"""Keeps a number on one line with its unit."""

import re

from django import template

register = template.Library()
# A number, and a word that is short enough to be a unit or "AM".
_SPACE_AFTER_NUMBER = re.compile(r"(?<=\d) (?=\S{1,6}(?:\s|$))")


@register.filter
def units_unbroken(text: object) -> str:
    return _SPACE_AFTER_NUMBER.sub("\N{NO-BREAK SPACE}", str(text))
