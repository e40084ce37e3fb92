"""The names of topics and levels, and one line for a topic."""

from collections.abc import Callable

from django.utils.translation import gettext, gettext_lazy, ngettext

from productapi.findings import Level, Topic, TopicFindings
from productapi.text.findings import words

_NAMES = {
    "falls": gettext_lazy("Falls"),
    "heartRhythm": gettext_lazy("Heart rhythm"),
    "heartRate": gettext_lazy("Heart rate"),
    "bloodPressure": gettext_lazy("Blood pressure"),
    "breathing": gettext_lazy("Breathing"),
    "weight": gettext_lazy("Weight"),
    "glucose": gettext_lazy("Glucose"),
    "temperature": gettext_lazy("Temperature"),
    "walking": gettext_lazy("Walking"),
    "activity": gettext_lazy("Activity"),
    "sleep": gettext_lazy("Sleep"),
    "symptoms": gettext_lazy("Symptoms"),
    "medicines": gettext_lazy("Medicines"),
    "labs": gettext_lazy("Lab results"),
    "notes": gettext_lazy("Notes"),
    "syncing": gettext_lazy("Syncing"),
    "other": gettext_lazy("Other"),
}
_LEVELS = {"urgent": gettext_lazy("Urgent"), "watch": gettext_lazy("To watch"), "note": gettext_lazy("Note")}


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
