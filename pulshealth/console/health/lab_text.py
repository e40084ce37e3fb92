"""Clinical records in the reader's language, and a typed result in the form in which it is stored.

Only numbers and our own words change. Whatever else a lab or a person wrote stays as it is.
"""

import re

from django import forms
from django.utils.translation import gettext, gettext_lazy, pgettext, pgettext_lazy

from accounts.admin.fields import NumberField
from ingest import display, fhir, numbers
from ingest.fhir import flags, written
from productapi.queries.records import Listed
from productapi.text import labs
from pulshealth import wording

# These decide a flag, so they are stored in English.
_FLAGGING_WORDS = {
    # Translators: what a person types as a lab result, or after its number. One word in lower case.
    "negative": pgettext_lazy("lab result", "negative"),
    "positive": pgettext_lazy("lab result", "positive"),
    "low": pgettext_lazy("lab result", "low"),
    "high": pgettext_lazy("lab result", "high"),
}
# What `ingest.fhir` stores where a record has no words of its own.
_STAND_INS = {
    "Unnamed": pgettext_lazy("clinical record", "Unnamed"),
    "Unnamed test": gettext_lazy("Unnamed test"),
    "Blood pressure": gettext_lazy("Blood pressure"),
    "Yes": gettext_lazy("Yes"),
    "No": gettext_lazy("No"),
}
# FHIR's codes, as `ingest.fhir` stores them.
_STATUSES = {
    "active": pgettext_lazy("record status", "active"),
    "inactive": pgettext_lazy("record status", "inactive"),
    "resolved": pgettext_lazy("record status", "resolved"),
    "remission": pgettext_lazy("record status", "remission"),
    "recurrence": pgettext_lazy("record status", "recurrence"),
    "relapse": pgettext_lazy("record status", "relapse"),
    "confirmed": pgettext_lazy("record status", "confirmed"),
    "unconfirmed": pgettext_lazy("record status", "unconfirmed"),
    "provisional": pgettext_lazy("record status", "provisional"),
    "differential": pgettext_lazy("record status", "differential"),
    "completed": pgettext_lazy("record status", "completed"),
    "stopped": pgettext_lazy("record status", "stopped"),
    "cancelled": pgettext_lazy("record status", "cancelled"),
    "on hold": pgettext_lazy("record status", "on hold"),
    "intended": pgettext_lazy("record status", "intended"),
    "draft": pgettext_lazy("record status", "draft"),
    "not done": pgettext_lazy("record status", "not done"),
    "not taken": pgettext_lazy("record status", "not taken"),
    "registered": pgettext_lazy("record status", "registered"),
    "preliminary": pgettext_lazy("record status", "preliminary"),
    "amended": pgettext_lazy("record status", "amended"),
    "corrected": pgettext_lazy("record status", "corrected"),
    "unknown": pgettext_lazy("record status", "unknown"),
}


def name(entry: fhir.Entry) -> str:
    if entry.name in _STAND_INS:
        return str(_STAND_INS[entry.name])
    return display.lab_name(entry.name)


def result(listed: Listed) -> str:
    """The result with its unit."""
    entry = listed.entry
    if entry.value is not None:
        text = entry.comparator + numbers.written(entry.value, ".12g")
    elif entry.text in _STAND_INS:
        text = str(_STAND_INS[entry.text])
    else:
        text = shown(entry.text)
    return numbers.with_unit(text, entry.unit)


def flag(entry: fhir.Entry) -> str:
    words = {
        flags.LOW: wording.flagged("", "below"),
        flags.HIGH: wording.flagged("", "above"),
        flags.CRITICAL_LOW: "▼▼ " + gettext("critically low"),
        flags.CRITICAL_HIGH: "▲▲ " + gettext("critically high"),
        flags.ABNORMAL: "◆ " + pgettext("lab result", "abnormal"),
    }
    return words.get(entry.flag, "")


def range_note(listed: Listed) -> str:
    """Why a result that has a range was not compared with it, if it was not."""
    if not listed.range_note:
        return ""
    if listed.entry.low is None and listed.entry.high is None:
        return gettext("range not understood")
    return gettext("not compared with its range")


def status(entry: fhir.Entry) -> str:
    return ", ".join(str(_STATUSES.get(code, code)) for code in entry.status.split(", "))


def source(listed: Listed) -> str:
    if listed.is_typed:
        return pgettext("source of a lab result", "Typed in")
    return listed.source


def shown(text: str) -> str:
    """A stored result or range, such as 3.5-5.1 or "negative", as the reader writes it."""
    text = labs.with_readers_numbers(text)
    return _with_last_word(text, {english: str(word) for english, word in _FLAGGING_WORDS.items()})


def stored(typed: str) -> str:
    """A typed result or range as `ingest.fhir` reads it. Refuses a number that could be read in two ways."""
    # A form that corrects a result starts with what `shown` wrote.
    typed = typed.replace("\N{NO-BREAK SPACE}%", " %")
    text = _with_last_word(typed, {str(word): english for english, word in _FLAGGING_WORDS.items()})
    ungrouped = labs.NUMBER.sub(_without_thousands, text)
    if written.amount(ungrouped) or written.range_of(ungrouped):
        return ungrouped
    return text


def _without_thousands(match: re.Match[str]) -> str:
    try:
        value = NumberField().to_python(match[0])
    except forms.ValidationError as error:
        # It may be a date.
        if error.code == "invalid":
            return match[0]
        raise
    if written.number(match[0]) is None:
        return f"{value:.12g}"
    return match[0]


def _with_last_word(text: str, translations: dict[str, str]) -> str:
    """Translates a word that stands alone, or after a number."""
    before, space, last = text.rpartition(" ")
    translation = translations.get(last.casefold(), last)
    if translation == last.casefold() or (before and not written.amount(before)):
        return text
    return before + space + translation
