"""The findings, which lead the report: all that is urgent, each topic to watch, and the family's notes."""

from typing import NamedTuple

from django.utils.text import Truncator
from django.utils.translation import gettext

from productapi import findings
from productapi.findings import Finding
from productapi.text import topics
from productapi.text.findings import words
from pulshealth.console.health.report.form import Choice, section_of_finding

TIMES_LISTED = 8
# How much page one has room for. The rest follows later.
PER_TOPIC = 3
NOTES_LISTED = 4
NOTE_LENGTH = 250
MAX_LATER = 100
# With more urgent findings and findings to watch than this, the latter get only their headlines here.
_MANY = 20
# The list of medicines says these, unless they are to watch.
_SAID_WITH_MEDICINES = ("dosesNotTaken", "medicineChanged", "amountChanged")


class Said(NamedTuple):
    section: str
    text: str


class TopicLine(NamedTuple):
    name: str
    parts: list[Said]
    # How many more of the topic's findings are to watch, and follow later.
    more: int


class Layout(NamedTuple):
    urgent: list[Said]
    to_watch: list[TopicLine]
    notes: list[Said]
    more_notes: int
    # In whole sentences, whatever page one left out or cut short.
    later: list[Said]
    unlisted: int


def layout(choice: Choice) -> Layout:
    zone = choice.person.zone
    urgent = [finding for finding in choice.findings if finding.level == "urgent"]
    watched = [finding for finding in choice.findings if finding.level == "watch"]
    is_crowded = len(urgent) + len(watched) > _MANY
    later: list[Said] = []

    to_watch = []
    for group in findings.by_topic(watched):
        parts = []
        for finding in group.findings[:PER_TOPIC]:
            # A trend's whole text takes several lines.
            if is_crowded or finding.code == "trend":
                parts.append(_brief(finding, zone))
                later.append(_whole(finding, zone))
            else:
                parts.append(_whole(finding, zone))
        rest = group.findings[PER_TOPIC:]
        later += [_whole(finding, zone) for finding in rest]
        to_watch.append(TopicLine(topics.name(group.topic), parts, len(rest)))

    all_notes = [_whole(finding, zone) for finding in choice.findings if finding.code == "careNote"]
    notes = []
    for note in all_notes[:NOTES_LISTED]:
        notes.append(Said(note.section, Truncator(note.text).chars(NOTE_LENGTH)))
        if len(note.text) > NOTE_LENGTH:
            later.append(note)
    later += all_notes[NOTES_LISTED:]

    for finding in choice.findings:
        if finding.level == "note" and finding.code not in ("careNote", *_SAID_WITH_MEDICINES):
            later.append(_whole(finding, zone))
    return Layout(
        urgent=[_whole(finding, zone) for finding in urgent],
        to_watch=to_watch,
        notes=notes,
        more_notes=len(all_notes[NOTES_LISTED:]),
        later=later[:MAX_LATER],
        unlisted=len(later[MAX_LATER:]),
    )


def _whole(finding: Finding, zone: str) -> Said:
    return Said(section_of_finding(finding), words(finding, zone, times=TIMES_LISTED).sentence)


def _brief(finding: Finding, zone: str) -> Said:
    said = words(finding, zone)
    text = gettext("%(headline)s (%(when)s).") % {"headline": said.headline, "when": said.when}
    return Said(section_of_finding(finding), text)
