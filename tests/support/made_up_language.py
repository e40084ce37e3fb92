"""A made-up language in Cyrillic letters. Whatever a page then shows in Latin ones was never marked."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import django
import django_otp
from babel.messages.catalog import Catalog
from babel.messages.mofile import read_mo, write_mo

from tools import messages

# ISO 639 keeps this code for private use.
CODE = "qaa"
_LATIN = "abcdefghijklmnopqrstuvwxyz"
_CYRILLIC = "абцдефгхийклмнопчрстувшжыз"
_LETTERS = str.maketrans(_LATIN + _LATIN.upper(), _CYRILLIC + _CYRILLIC.upper())
_KEPT = re.compile(r"(%\(\w+\)[-#0-9.]*[a-z]|%[sdr%]|\{\w*\}|</?\w[^>]*>|&\w+;)")


def write_catalog(folder):
    """Has our messages, and those that Django and django-otp bring a German translation of."""
    originals = list(messages.marked())
    for package in (django, django_otp):
        for path in Path(package.__file__).parent.rglob("locale/de/LC_MESSAGES/django.mo"):
            with path.open("rb") as file:
                originals += read_mo(file)
    catalog = Catalog("en", fuzzy=False)
    for message in originals:
        context = message.context.decode() if isinstance(message.context, bytes) else message.context
        if message.id and context != "date format":
            if message.pluralizable:
                catalog.add(tuple(message.id), tuple(map(_translated, message.id)), context=context)
            else:
                catalog.add(message.id, _translated(message.id), context=context)
    path = folder / CODE / "LC_MESSAGES/django.mo"
    path.parent.mkdir(parents=True)
    with path.open("wb") as file:
        write_mo(file, catalog)


def _translated(text):
    parts = _KEPT.split(text)
    parts[::2] = [part.translate(_LETTERS) for part in parts[::2]]
    return "".join(parts)


class Page(HTMLParser):
    """What a reader can meet on a page: its texts, and where its links and charts lead."""

    _NOT_PROSE = ("script", "style", "code", "pre", "textarea")
    _SPOKEN = ("title", "alt", "aria-label", "placeholder", "label")

    def __init__(self, html):
        super().__init__()
        self.texts, self.links, self._skipped = [], [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = {name: value or "" for name, value in attributes}
        is_icon = "material-symbols" in given.get("class", "")
        is_search_term = tag == "span" and given.keys() == {"hidden"}
        is_left_as_it_is = given.get("translate") == "no" or given.get("lang") == "en"
        if not self._skipped and (tag in self._NOT_PROSE or is_icon or is_search_term or is_left_as_it_is):
            self._skipped = tag
        self.texts += [given[name] for name in self._SPOKEN if name in given]
        if given.get("type") == "submit" and tag == "input":
            self.texts.append(given.get("value", ""))
        if "data-chart" in given:
            self.texts += chart_texts(json.loads(given["data-chart"]))
        self.links += [given[name] for name in ("data-url", "href") if name in given and tag != "link"]

    def handle_endtag(self, tag):
        if tag == self._skipped:
            self._skipped = None

    def handle_data(self, data):
        if not self._skipped and data.strip():
            self.texts.append(" ".join(data.split()))


def chart_texts(data):
    """Its strings, apart from codes: those are one word in lower case, a colour or an address."""
    if isinstance(data, dict):
        return chart_texts(list(data.values()))
    if isinstance(data, list):
        return [text for item in data for text in chart_texts(item)]
    if isinstance(data, str) and not re.fullmatch(r"[a-z_-]+|[#/?.]\S*", data):
        return [data]
    return []
