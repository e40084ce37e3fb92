"""What is worth a person's attention, as typed facts. `productapi.text` puts them into words.

This is the one place that chooses. Pages, tools and messages only filter and lay out. docs/findings.md has
the rules.
"""

from productapi.findings.choosing import DAYS, MAX_DAYS, TopicFindings, by_topic, of, of_day
from productapi.findings.marks import Mark, mark_of, mark_of_pressure
from productapi.findings.seen import Stamp, is_news, stamp
from productapi.findings.shapes import LEVELS, Code, Finding, Level, Topic
from productapi.findings.topics import topic_of

__all__ = [
    "DAYS",
    "LEVELS",
    "MAX_DAYS",
    "Code",
    "Finding",
    "Level",
    "Mark",
    "Stamp",
    "Topic",
    "TopicFindings",
    "by_topic",
    "is_news",
    "mark_of",
    "mark_of_pressure",
    "of",
    "of_day",
    "stamp",
    "topic_of",
]
