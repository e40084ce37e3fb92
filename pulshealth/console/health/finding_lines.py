"""Lays out a person's findings for Home, their own page and a day."""

from datetime import date
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext

from accounts.access import Access, may
from accounts.models import Person
from ingest.models import SampleType
from productapi import findings
from productapi.findings import Finding, Level, shapes
from productapi.queries import trends
from productapi.queries.ranges import last_days
from productapi.text import dates, topics
from productapi.text.findings import Words, words
from pulshealth.console.charts import sketches
from pulshealth.console.health import seen

HOME_LINES = 5
_PAGES_OF_TOPICS = {"medicines": "admin:medicines", "labs": "admin:labs", "notes": "admin:notes"}


class Line(NamedTuple):
    level: Level
    level_name: str
    words: Words
    link: str
    sparkline: dict[str, Any] | None = None
    # What its Seen button posts, if it has one.
    seen_value: str = ""


class TopicLines(NamedTuple):
    topic: str
    name: str
    lines: list[Line]
    seen_value: str


class Standing:
    """A person's findings of the last 30 days, as one login sees them. Each list has the gravest first."""

    def __init__(self, request: HttpRequest, person: Person, types: list[SampleType]) -> None:
        self.person = person
        self.type_ids = {sample_type.identifier: sample_type.pk for sample_type in types}
        self.days = last_days(person, findings.DAYS)
        current = findings.of(person, self.days, may(request.user, Access.RECORDS, person))
        self.notes = [finding for finding in current if finding.level == "note"]
        notable = [finding for finding in current if finding.level != "note"]
        folded = seen.folded_keys(request, person, notable)
        self.unseen = [finding for finding in notable if finding.key not in folded]
        self.seen = [finding for finding in notable if finding.key in folded]
        self.topics = findings.by_topic(self.unseen)

    def place(self) -> tuple[int, int]:
        """Sorts people, the gravest first. Of two at one level, a fall comes before a reading."""
        if not self.unseen:
            return len(findings.LEVELS), 0
        lead = self.unseen[0]
        return findings.LEVELS.index(lead.level), shapes.CODES.index(lead.code)

    def home_lines(self) -> list[Line]:
        """One line for each of the gravest topics."""
        lines = []
        for group in self.topics[:HOME_LINES]:
            line = self._drawn_line(group.lead)
            lines.append(line._replace(seen_value=seen.form_value(self.person, [group.lead])))
        return lines

    def other_topic_names(self) -> list[str]:
        return [topics.name(group.topic) for group in self.topics[HOME_LINES:]]

    def unseen_by_topic(self) -> list[TopicLines]:
        return self._by_topic(self.unseen)

    def seen_by_topic(self) -> list[TopicLines]:
        return self._by_topic(self.seen)

    def note_lines(self) -> list[Line]:
        return [self._line(finding) for finding in self.notes]

    def _by_topic(self, chosen: list[Finding]) -> list[TopicLines]:
        groups = []
        for group in findings.by_topic(chosen):
            lines = [self._drawn_line(finding) for finding in group.findings]
            seen_value = seen.form_value(self.person, group.findings)
            groups.append(TopicLines(group.topic, topics.name(group.topic), lines, seen_value))
        return groups

    def _line(self, finding: Finding) -> Line:
        return line_of(self.person, finding, self._link(finding))

    def _drawn_line(self, finding: Finding) -> Line:
        """With a small chart, if the finding is a change over days."""
        line = self._line(finding)
        first, last = self.days.first.toordinal(), self.days.last.toordinal()
        if isinstance(finding.figures, shapes.TrendFigures):
            if finding.figures.trend.frequency:
                # The series has only the days on which it happened, so its line would not show how often.
                return line
            # As long before the change as after it.
            first = min(first, 2 * finding.start.toordinal() - last)
        elif finding.code != "weightGain":
            return line
        series = trends.year(self.person).series.get(finding.identifiers[0])
        if series is None:
            return line
        return line._replace(sparkline=sketches.weekly_sparkline(series.between(first, last)))

    def _link(self, finding: Finding) -> str:
        if finding.topic in _PAGES_OF_TOPICS and finding.code != "trend":
            return reverse(_PAGES_OF_TOPICS[finding.topic], args=[self.person.pk])
        if day := _day_of(finding, self.person.zone):
            return reverse("admin:day", args=[self.person.pk, day])
        for identifier in finding.identifiers:
            if identifier in self.type_ids:
                link = reverse("admin:type", args=[self.person.pk, self.type_ids[identifier]])
                if finding.code == "trend":
                    return f"{link}?period=year"
                return link
        return reverse("admin:person", args=[self.person.pk])


def line_of(person: Person, finding: Finding, link: str = "") -> Line:
    said = words(finding, person.zone)
    if isinstance(finding.figures, shapes.DoseFigures) and finding.figures.last_taken:
        last_taken = dates.short_day(finding.figures.last_taken, person.zone)
        said = said._replace(when=gettext("last taken on %(date)s") % {"date": last_taken})
    return Line(finding.level, topics.level_name(finding.level), said, link)


def _day_of(finding: Finding, zone: str) -> date | None:
    """Returns the day that the finding's line names, if it is about single events or readings."""
    figures = finding.figures
    if isinstance(figures, shapes.ReadingFigures):
        if figures.share is not None or figures.includes_marked:
            return None
        if finding.level == "urgent" and figures.worst_recent:
            return figures.worst_recent.at.day(zone)
        return figures.worst.at.day(zone)
    if finding.times:
        return finding.end
    return None
