"""The summary as a short page to paste into a chat."""

import re
from collections.abc import Callable, Iterable, Iterator

from msgspec import UNSET, UnsetType

from ingest import catalog
from ingest.catalog import units
from ingest.catalog.units import hours_and_minutes
from ingest.instants import DAY, HOUR, local_date, to_datetime
from productapi.findings import LEVELS
from productapi.findings.shapes import FindingTime
from productapi.queries.care import VITALS, DoseCount, SummaryDoses
from productapi.queries.pressure import BloodPressure
from productapi.summary import Summary, SummaryStat
from productapi.text import moods as mood_words
from productapi.text.findings import words
from productapi.text.monitor_limits import beyond
from productapi.text.reader import metric_english

MEDICATIONS_LISTED = 10
# With the rest of the page, this fits in a tool's answer.
_FINDINGS_BYTES = 7_000
_LEVEL_TITLES = {"urgent": "Urgent", "watch": "To watch", "note": "Also noted"}
_MARKUP = re.compile(r"[\\`*\[\]<>#|~&]|(?<![^\W_])_|_(?![^\W_])")


def summary_page(summary: Summary, name: str, mark: Callable[[str], str] = str) -> str:
    """`mark` is applied to each piece of text that came from a phone or a person."""

    def text(given: str) -> str:
        return mark(plain(given))

    sections: dict[str, Iterable[str]] = {
        **_findings(summary, text),
        "Vitals": _vitals(summary),
        "Doses": _doses(summary, text),
        "Activity": _activity(summary),
        "Heart": _heart(summary),
        "Sleep": _sleep(summary),
        "Mood": _mood(summary, text),
        "Workouts": _workouts(summary, text),
        "Body": _body(summary),
        "Coverage": _coverage(summary),
    }
    lines = [
        f"# Health summary: {text(name)}",
        "",
        f"The last {summary.days} days, {summary.start_date} to {summary.end_date} (today, so far), "
        f"in {summary.time_zone}.",
    ]
    if summary.hint:
        lines += ["", summary.hint]
    for title, section in sections.items():
        if points := [point for point in section if point]:
            lines += ["", f"## {title}", *(f"- {point}" for point in points)]
    return "\n".join([*lines, ""])


def plain(text: str) -> str:
    """On one line, with nothing that Markdown would act on."""
    one_line = " ".join("".join(c if c.isprintable() else " " for c in text[:200]).split())
    return _MARKUP.sub(r"\\\g<0>", one_line)


def _stat(title: str, stat: SummaryStat | UnsetType, unit: str, digits: int = 0) -> str:
    if not stat:
        return ""
    mean, low, high = (f"{value:,.{digits}f}" for value in (stat.mean, stat.min, stat.max))
    in_all = "" if isinstance(stat.total, UnsetType) else f", {stat.total:,.0f}{unit} in all"
    return f"{title}: daily mean {mean}{unit} ({low} to {high}){in_all}, over {_count(stat.days, 'day')}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _findings(summary: Summary, text: Callable[[str], str]) -> dict[str, list[str]]:
    """Returns the findings' sentences under their levels' titles. The gravest get the room."""
    sections = {}
    size = 0
    for level in LEVELS:
        sentences = []
        unlisted = 0
        for finding in summary.findings or []:
            if finding.level != level:
                continue
            with metric_english():
                sentence = words(finding, summary.time_zone, text).sentence.strip()
            size += len(sentence.encode(errors="replace"))
            if size <= _FINDINGS_BYTES:
                sentences.append(sentence)
            else:
                unlisted += 1
        if unlisted:
            sentences.append(f"Not listed: {_count(unlisted, 'more finding')}")
        sections[_LEVEL_TITLES[level]] = sentences
    return sections


def _activity(summary: Summary) -> Iterator[str]:
    if activity := summary.activity:
        yield _stat("Steps", activity.steps, "")
        yield _stat("Active energy", activity.active_energy, " kcal")
        yield _stat("Exercise", activity.exercise, " min")
        yield _stat("Stand", activity.stand, " hours", 1)


def _heart(summary: Summary) -> Iterator[str]:
    if heart := summary.heart:
        yield _stat("Resting heart rate", heart.resting_heart_rate, " bpm", 1)
        yield _stat("HRV (SDNN)", heart.hrv, " ms", 1)
    # Every other event is a finding.
    for event in summary.events or []:
        if event.classification == "sinusRhythm":
            yield f"{event.name}: {_count(event.count, 'time')}, last on {_time(summary, event.latest)}"


def _sleep(summary: Summary) -> Iterator[str]:
    if sleep := summary.sleep:
        minutes = sleep.mean_asleep_minutes, sleep.min_asleep_minutes, sleep.max_asleep_minutes
        mean, low, high = map(hours_and_minutes, minutes)
        yield f"Asleep: nightly mean {mean} ({low} to {high}), over {_count(sleep.nights, 'night')}"


def _mood(summary: Summary, text: Callable[[str], str]) -> list[str]:
    if not summary.mood:
        return []
    with metric_english():
        return [
            f"{mood_words.average(summary.mood)}. {mood_words.scale()}.",
            f"{mood_words.spread(summary.mood)}.",
            *mood_words.commonest(summary.mood, text),
        ]


def _workouts(summary: Summary, text: Callable[[str], str]) -> Iterator[str]:
    if done := summary.workouts:
        metres, scale = done.total_distance_m, units.KILOMETRES
        distance = f", {metres * scale.factor:,.1f} {scale.unit}" if metres else ""
        yield f"{_count(done.count, 'workout')}, {hours_and_minutes(done.total_minutes)}{distance}"
        frequent = (f"{text(kind.activity_type)} ({kind.count})" for kind in done.by_activity_type)
        yield f"Most frequent: {', '.join(frequent)}"


def _body(summary: Summary) -> Iterator[str]:
    if body := summary.body:
        for title, identifier, reading in (
            ("Weight", catalog.WEIGHT, body.weight),
            ("Body fat", catalog.BODY_FAT, body.body_fat),
        ):
            if reading:
                scale = units.display_scale(identifier, reading.unit)
                value = f"{reading.value * scale.factor:.1f} {scale.unit}".replace(" %", "%")
                yield f"{title}: {value} on {local_date(reading.timestamp * 1000, summary.time_zone)}"


def _vitals(summary: Summary) -> Iterator[str]:
    vitals = summary.vitals
    if not vitals:
        return
    if both := vitals.blood_pressure:
        latest = _pressure(summary, both.latest, both.latest_until, f" {both.unit}")
        lowest = _pressure(summary, both.lowest, both.lowest_until)
        highest = _pressure(summary, both.highest, both.highest_until)
        number = units.Scale("").text
        yield (
            f"Blood pressure: latest {latest}, lowest systolic {lowest}, highest systolic {highest}, "
            f"diastolic {number(both.lowest_diastolic)} to {number(both.highest_diastolic)}, "
            f"over {_count(both.readings, 'reading')}"
        )
    for identifier, vital in zip(VITALS, (vitals.glucose, vitals.oxygen, vitals.temperature), strict=True):
        if not vital:
            continue
        value = units.display_scale(identifier, vital.unit).text
        with metric_english():
            latest = beyond(value(vital.latest), vital.latest_out_of_range)
            lowest = beyond(value(vital.lowest), vital.lowest_out_of_range)
            highest = beyond(value(vital.highest), vital.highest_out_of_range)
        yield (
            f"{catalog.display_name(identifier).capitalize()}: "
            f"latest {latest} on {_time(summary, vital.timestamp, vital.latest_until)}, "
            f"lowest {lowest} on {_time(summary, vital.lowest_timestamp, vital.lowest_until)}, "
            f"highest {highest} on {_time(summary, vital.highest_timestamp, vital.highest_until)}, "
            f"over {_count(vital.readings, 'reading')}"
        )


def _pressure(summary: Summary, reading: BloodPressure, until: int | UnsetType, unit: str = "") -> str:
    value = units.pair(reading.systolic, reading.diastolic) + unit
    if reading.bucket:
        value += " (a mean)"
    return f"{value} on {_time(summary, reading.time, until)}"


def dose_counts(*counts: DoseCount | SummaryDoses) -> str:
    taken, skipped, not_logged, as_needed = (
        sum(getattr(one, name) for one in counts) for name in ("taken", "skipped", "not_logged", "as_needed")
    )
    said = f"{taken:,} taken, {skipped:,} skipped" + f", {not_logged:,} not logged" * bool(not_logged)
    return said + f" ({as_needed:,} of those taken as needed)" * bool(as_needed)


def _doses(summary: Summary, text: Callable[[str], str]) -> Iterator[str]:
    def name(medication: str | None) -> str:
        return text(medication) if medication else "an unnamed medication"

    if doses := summary.doses:
        yield f"In all: {dose_counts(doses)}"
        for one in doses.by_medication[:MEDICATIONS_LISTED]:
            yield f"Of {name(one.medication)}: {dose_counts(one)}"
        if rest := doses.by_medication[MEDICATIONS_LISTED:]:
            yield f"Not listed: {_count(len(rest), 'more medication')}, with {dose_counts(*rest)}"


def _time(summary: Summary, milliseconds: int, until: int | UnsetType = UNSET) -> str:
    """Writes a local time. Of a bucket, which ends at `until`, it writes the hours or only the day."""
    zone = summary.time_zone
    start = f"{to_datetime(milliseconds * 1000, zone):%Y-%m-%d %H:%M}"
    if not until:
        return start
    if (until - milliseconds) * 1000 >= DAY - HOUR:
        return str(FindingTime(milliseconds, until).day(zone))
    return f"{start} to {to_datetime(until * 1000, zone):%H:%M}"


def _coverage(summary: Summary) -> Iterator[str]:
    last = summary.coverage.last_sync
    when = _time(summary, last) if last else "never"
    yield (
        f"Last sync: {when}. Activity, heart, sleep or workout data on "
        f"{summary.coverage.days_with_data} of {summary.days} days. "
        "Daily figures are already deduplicated across devices, so do not add devices up."
    )
