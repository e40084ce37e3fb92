"""Lab results and notes."""

import re
from collections.abc import Callable

from django.utils.text import Truncator
from django.utils.translation import gettext, gettext_lazy

from ingest import display, numbers
from productapi.findings.shapes import Finding
from productapi.queries.records import LabResult, Note
from productapi.text import dates, labs
from productapi.text.findings.forms import Words

_HEADLINE_LENGTH = 80
_BREAKING_SPACES = re.compile(r"[^\S\N{NO-BREAK SPACE}]+")
_FLAGGED = {
    "low": gettext_lazy("%(name)s low: %(result)s"),
    "high": gettext_lazy("%(name)s high: %(result)s"),
    "criticalLow": gettext_lazy("%(name)s critically low: %(result)s"),
    "criticalHigh": gettext_lazy("%(name)s critically high: %(result)s"),
    "abnormal": gettext_lazy("%(name)s abnormal: %(result)s"),
}


def lab(finding: Finding, result: LabResult, zone: str, mark: Callable[[str], str]) -> Words:
    written = labs.with_readers_numbers(result.text or "")
    if result.value is not None:
        written = (result.comparator or "") + numbers.written(result.value, ".12g")
    written = numbers.with_unit(written, result.unit or "")
    named = {"name": mark(_short(display.lab_name(result.name))), "result": mark(_short(written))}
    headline = _FLAGGED[result.flag or "abnormal"] % named

    values = {"result": headline, "date": display.day(finding.start)}
    sentences = [gettext("%(result)s on %(date)s.") % values]
    if result.range:
        expected = mark(_short(labs.with_readers_numbers(result.range)))
        sentences.append(gettext("The lab's range is %(range)s.") % {"range": expected})
    if finding.code == "criticalLab":
        discreet = gettext("A lab result of %(date)s is flagged as critical.")
    else:
        discreet = gettext("A lab result of %(date)s is flagged.")
    return Words(headline, dates.short_day(finding.start, zone), " ".join(sentences), discreet % values)


def note(note: Note, zone: str, mark: Callable[[str], str]) -> Words:
    values = {"text": mark(note.text), "first": display.day(note.date), "last": display.day(note.end_date)}
    if note.date == note.end_date:
        sentence = gettext("Note for %(first)s: %(text)s")
        discreet = gettext("There is a note for %(first)s.")
    else:
        sentence = gettext("Note for %(first)s to %(last)s: %(text)s")
        discreet = gettext("There is a note for %(first)s to %(last)s.")
    when = dates.short_days(note.date, note.end_date, zone)
    return Words(mark(_short(note.text)), when, sentence % values, discreet % values)


def _short(text: str) -> str:
    one_line = _BREAKING_SPACES.sub(" ", text).strip()
    return Truncator(one_line).chars(_HEADLINE_LENGTH)
