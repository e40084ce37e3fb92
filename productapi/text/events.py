"""The names of events. None holds text from a phone."""

from django.utils.translation import gettext, gettext_lazy, pgettext_lazy

from ingest import catalog
from productapi.queries.events import Event

_NAMES = {
    catalog.FALLS: pgettext_lazy("event", "Fall"),
    catalog.IRREGULAR_RHYTHM: gettext_lazy("Irregular rhythm notice"),
    catalog.HIGH_HEART_RATE: gettext_lazy("High heart rate notice"),
    catalog.LOW_HEART_RATE: gettext_lazy("Low heart rate notice"),
    catalog.HYPERTENSION: gettext_lazy("Hypertension notice"),
    catalog.SLEEP_APNEA: gettext_lazy("Sleep apnea notice"),
    catalog.LOW_CARDIO_FITNESS: gettext_lazy("Low cardio fitness notice"),
    catalog.LOW_STEADINESS: gettext_lazy("Walking steadiness notice"),
}
_VERDICTS = {
    "sinusRhythm": gettext_lazy("Sinus rhythm"),
    "atrialFibrillation": gettext_lazy("Atrial fibrillation"),
    "inconclusiveLowHeartRate": gettext_lazy("Inconclusive: low heart rate"),
    "inconclusiveHighHeartRate": gettext_lazy("Inconclusive: high heart rate"),
    "inconclusivePoorReading": gettext_lazy("Inconclusive: poor recording"),
    "inconclusiveOther": gettext_lazy("Inconclusive"),
}


def of(event: Event) -> str:
    return name(event.type, event.classification)


def name(identifier: str, classification: str | None = None) -> str:
    if identifier == catalog.ECG:
        return gettext("ECG: %(verdict)s") % {"verdict": verdict(classification)}
    return str(_NAMES[identifier])


def verdict(classification: str | None) -> str:
    return str(_VERDICTS.get(classification or "", gettext("No recognised result")))
