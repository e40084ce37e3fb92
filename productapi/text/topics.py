"""The names of topics and levels, and one line for a topic."""

from collections.abc import Callable

from django.utils.translation import gettext, ngettext, pgettext_lazy

from productapi.findings import Level, Topic, TopicFindings
from productapi.text.findings import words

_NAMES = {
    "falls": pgettext_lazy("topic", "Falls"),
    "heartRhythm": pgettext_lazy("topic", "Heart rhythm"),
    "heartRate": pgettext_lazy("topic", "Heart rate"),
    "bloodPressure": pgettext_lazy("topic", "Blood pressure"),
    "breathing": pgettext_lazy("topic", "Breathing"),
    "weight": pgettext_lazy("topic", "Weight"),
    "glucose": pgettext_lazy("topic", "Glucose"),
    "temperature": pgettext_lazy("topic", "Temperature"),
    "walking": pgettext_lazy("topic", "Walking"),
    "activity": pgettext_lazy("topic", "Activity"),
    "sleep": pgettext_lazy("topic", "Sleep"),
    "symptoms": pgettext_lazy("topic", "Symptoms"),
    "medicines": pgettext_lazy("topic", "Medicines"),
    "labs": pgettext_lazy("topic", "Lab results"),
    "notes": pgettext_lazy("topic", "Notes"),
    "syncing": pgettext_lazy("topic", "Syncing"),
    "other": pgettext_lazy("topic", "Other"),
}
_LEVELS = {
    "urgent": pgettext_lazy("level", "Urgent"),
    "watch": pgettext_lazy("level", "To watch"),
    "note": pgettext_lazy("level", "Note"),
}


def name(topic: Topic) -> str:
    return str(_NAMES[topic])


def level_name(level: Level) -> str:
    return str(_LEVELS[level])


def line(group: TopicFindings, zone: str, mark: Callable[[str], str] = str) -> str:
    """The topic's gravest finding and when it was, and how many more the topic has."""
    lead = words(group.lead, zone, mark)
    more = len(group.findings) - 1
    values = {"topic": name(group.topic), "headline": lead.headline, "when": lead.when, "more": more}
    if not more:
        return gettext("%(topic)s: %(headline)s (%(when)s).") % values
    sentence = ngettext(
        "%(topic)s: %(headline)s (%(when)s), and %(more)d more finding.",
        "%(topic)s: %(headline)s (%(when)s), and %(more)d more findings.",
        more,
    )
    return sentence % values
