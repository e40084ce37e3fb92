"""Reads the English that releases 1.1.0 and 1.2.0 stored in an alert, and returns its code and facts."""

import re
from datetime import timedelta
from typing import Any

SYSTOLIC = "HKQuantityTypeIdentifierBloodPressureSystolic"
EVENTS = {
    "Fall": "HKQuantityTypeIdentifierNumberOfTimesFallen",
    "Irregular rhythm notice": "HKCategoryTypeIdentifierIrregularHeartRhythmEvent",
    "ECG: Atrial fibrillation": "HKDataTypeIdentifierElectrocardiogram",
}
DOSES = "HKMedicationDoseEventTypeIdentifierMedicationDoseEvent"
LIMITS = {
    " very high": ("threshold", "above"),
    " very low": ("threshold", "below"),
    " above its limit": ("limit", "above"),
    " below its limit": ("limit", "below"),
    " above its target range": ("target", "above"),
    " below its target range": ("target", "below"),
}
ENDINGS = {
    "This has since been corrected or deleted.": "corrected",
    "It has since been logged as taken.": "loggedTaken",
    "It has since been logged as skipped.": "loggedSkipped",
    "It has since been logged as": "logged",
    "It has had entries again": "entriesAgain",
    "The course has since": "courseEnded",
    "The course had ended": "afterCourse",
    "It has not synced again": "tokenRevoked",
    "No reading has arrived": "noLongerExpected",
    "The phone has stopped trying": "stoppedTrying",
    "They are being restored.": "beingRestored",
    "They were restored.": "restored",
    "They were restored, sent again": "deletionSettled",
    "The time to restore them": "notRestored",
    "The phone has sent them again": "sentAgain",
    "Someone chose Delete now": "deletedForGood",
    "Its rule was switched off": "ruleOff",
    "The rule no longer applies": "ruleChanged",
    "It has grown since.": "grown",
}
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
SECONDS = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": 86400,
    "week": 7 * 86400,
    "month": 31 * 86400,
    "year": 366 * 86400,
}
Coded = tuple[str, dict[str, Any]]


def end_code(outcome: str) -> str:
    for beginning, code in ENDINGS.items():
        if outcome.startswith(beginning):
            return code
    return "over"


def coded(alert: Any) -> Coded:
    """What cannot be read is kept as it was written, so that no alert stops an upgrade."""
    try:
        if alert.key.startswith("reading:"):
            return "reading", _reading(alert)
        return _other(alert)
    except (ValueError, LookupError):
        return "verbatim", {"title": alert.title, "text": alert.text, "detail": alert.reading}


def _reading(alert: Any) -> dict[str, Any]:
    old = alert.facts or _facts_in_key(alert)
    facts = {}
    for name in ("identifier", "sample_id", "start_us", "until_us", "unit", "value", "limit", "excess"):
        if name in old:
            facts[name] = old[name]
    title, words = alert.title, old.get("words", "")

    if old.get("is_lasting"):
        (how,) = _find(r" (up|down|more often|less often)$", title)
        side = "up" if how in ("up", "more often") else "down"
        return facts | {"reason": "trend", "side": side, "is_frequency": how.endswith("often")}
    if title in EVENTS:
        classification = "atrialFibrillation" if title.startswith("ECG") else None
        return facts | {"reason": "event", "classification": classification}
    if title == "Skipped dose":
        return facts | {"reason": "skippedDose", "medicine": words}
    if change := re.search(r" (up|down) within (\d+) days?$", title):
        return facts | {"reason": "change", "side": change[1], "days": int(change[2])}
    for ending, (reason, side) in LIMITS.items():
        if title.endswith(ending):
            facts |= {"reason": reason, "side": side, "includes_limit": old.get("relation") == "at least"}
            if not alert.facts:
                facts["written_value"] = alert.reading
            elif pair := re.fullmatch(r"(\d+|–)/(\d+|–) mmHg", words):
                for half, written in zip(("systolic", "diastolic"), pair.groups(), strict=True):
                    facts[half] = None if written == "–" else float(written)
            return facts
    if alert.rule == "symptom":
        return facts | {"reason": "symptom", "severity": words}
    raise ValueError("an unknown title")


def _facts_in_key(alert: Any) -> dict[str, Any]:
    """Release 1.1.0 stored none. Its keys are "reading:person:start:what"."""
    _, _, start, what = alert.key.split(":", 3)
    if alert.title in EVENTS:
        identifier = EVENTS[alert.title]
    elif alert.title == "Skipped dose":
        identifier = DOSES
    elif alert.title.startswith("Blood Pressure"):
        identifier = SYSTOLIC
    else:
        identifier = what
    return {"identifier": identifier, "sample_id": 0, "start_us": int(start), "words": alert.reading}


def _other(alert: Any) -> Coded:
    kind, *ids = alert.key.split(":")
    # Django writes lengths of time with a space that does not break.
    text = alert.text.replace("\xa0", " ")
    if kind == "weekly":
        return "weeklySummary", {"monday": ids[1]}
    if kind == "dose":
        (time_us,) = _find(r":(\d{13,})(?::\d+)?$", alert.key)
        return "doseNotLogged", {"medicine": alert.reading, "time_us": int(time_us)}
    if kind == "stopped":
        return "medicineStopped", {"medicine": alert.reading, "last_entry": _dates(text)[0]}
    if kind == "fewer":
        after, before = _find(r"for (\d+) of its (\d+)", text)
        counts = {"doses_per_day": int(after), "doses_per_day_before": int(before)}
        return "fewerDoses", {"medicine": alert.reading, "after": ids[-1], **counts}
    if kind == "silent":
        name = alert.title.removesuffix(" is silent")
        length = re.search(r"has been silent for ([^.]+)\. Open the app", text)
        return "silentPhone", {
            "label": "" if name == "A phone" or len(ids) == 1 else name,
            "silent_seconds": _seconds(length[1]) if length else None,
            "is_unpaired": len(ids) == 1,
        }
    if kind == "refused":
        count, label, ago = _find(r"^(\d+) batches were refused(?: from (.*))?, last (.*)\.$", text)
        return "refusedBatches", {"count": int(count), "label": label or "", "last_us": _before(alert, ago)}
    if kind == "deleted":
        (count,) = _find(r"deleted ([\d,]+) samples", text)
        day, until = _dates(text)
        return "largeDeletion", {
            "samples": int(count.replace(",", "")),
            "day": day,
            "restorable_until": until,
        }
    if kind == "missing" and alert.identifier not in ("", "unknown"):
        (days,) = _find(r"for (\d+) days?\.$", text)
        return "noReading", {"identifier": alert.identifier, "days": int(days)}
    if kind == "disk":
        free, total = (
            float(size.replace(",", "")) * 1e9 for size in _find(r"only (\S+) GB free of (\S+) GB", text)
        )
        return "diskNearlyFull", {"disk": ids[0], "free_bytes": free, "total_bytes": total}
    if alert.key == "backup:failed":
        daily, error = _find(r"^The (daily )?backup failed\. (.*)", alert.text)
        return "backupFailed", {"is_daily": bool(daily), "error": error}
    if alert.key == "backup:not-copied":
        return "backupNotCopied", {"error": alert.reading}
    if alert.key == "backup:overdue":
        if made := re.search(r"was made (.*) ago", text):
            return "backupOverdue", {"made_us": _before(alert, made[1])}
        return "backupOverdue", {"files_are_gone": "are gone" in text}
    raise ValueError("an unknown key")


def _find(pattern: str, text: str) -> tuple[Any, ...]:
    match = re.search(pattern, text, re.DOTALL)
    if not match:
        raise ValueError("an unknown sentence")
    return match.groups()


def _dates(text: str) -> list[str]:
    dates = []
    for day, month, year in re.findall(r"(\d{1,2}) ([A-Z][a-z]{2}) (\d{4})", text):
        dates.append(f"{year}-{MONTHS.index(month) + 1:02}-{int(day):02}")
    return dates


def _seconds(length: str) -> int:
    """Of a length such as "2 days, 3 hours" or "an hour"."""
    total = 0
    for number, unit in re.findall(rf"\b(\d+|an?) ({'|'.join(SECONDS)})", length):
        total += (int(number) if number.isdigit() else 1) * SECONDS[unit]
    return total


def _before(alert: Any, length: str) -> int:
    """The instant that long before the alert was raised, in microseconds."""
    return int((alert.raised_at - timedelta(seconds=_seconds(length))).timestamp() * 1_000_000)
