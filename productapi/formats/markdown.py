"""The summary as a short page to paste into a chat."""

import re
from collections.abc import Callable, Iterator

from msgspec import UnsetType

from ingest import catalog
from ingest.catalog import units
from ingest.catalog.units import hours_and_minutes
from ingest.instants import local_date, to_datetime
from productapi.queries.care import VITALS, DoseCount, SummaryDoses
from productapi.summary import Summary, SummaryStat
from productapi.text import trends
from productapi.text.doses import change_text

MEDICATIONS_LISTED = TRENDS_LISTED = 10
_MARKUP = re.compile(r"[\\`*\[\]<>#|~&]|(?<![^\W_])_|_(?![^\W_])")


def summary_page(summary: Summary, name: str, mark: Callable[[str], str] = str) -> str:
    """`mark` is applied to each piece of text that came from a phone or a person."""

    def text(given: str) -> str:
        return mark(plain(given))

    sections = {
        "Trends": _trends(summary, text),
        "Vitals": _vitals(summary),
        "Events": _events(summary),
        "Doses": _doses(summary, text),
        "Activity": _activity(summary),
        "Heart": _heart(summary),
        "Sleep": _sleep(summary),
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


def _trends(summary: Summary, text: Callable[[str], str]) -> Iterator[str]:
    listed = summary.trends or []
    for one in listed[:TRENDS_LISTED]:
        words = f"{trends.heading(one)} {trends.levels(one)}"
        # A type outside the catalog has the name and the unit that a phone gave it.
        words = words if one.identifier in catalog.entries() else text(words)
        yield f"{words}, {trends.when(one, str(one.since))}. {trends.remarks(one, text)}".strip()
    if rest := listed[TRENDS_LISTED:]:
        yield f"Not listed: {_count(len(rest), 'smaller trend')}"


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


def _sleep(summary: Summary) -> Iterator[str]:
    if sleep := summary.sleep:
        minutes = sleep.mean_asleep_minutes, sleep.min_asleep_minutes, sleep.max_asleep_minutes
        mean, low, high = map(hours_and_minutes, minutes)
        yield f"Asleep: nightly mean {mean} ({low} to {high}), over {_count(sleep.nights, 'night')}"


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
    if not (vitals := summary.vitals):
        return
    if both := vitals.blood_pressure:
        latest, low, high = (
            f"{units.pair(one.systolic, one.diastolic)}{unit} on {_time(one.time, summary)}"
            for one, unit in ((both.latest, f" {both.unit}"), (both.lowest, ""), (both.highest, ""))
        )
        diastolic = " to ".join(
            units.Scale("").text(v) for v in (both.lowest_diastolic, both.highest_diastolic)
        )
        yield (
            f"Blood pressure: latest {latest}, lowest systolic {low}, highest systolic {high}, "
            f"diastolic {diastolic}, over {_count(both.readings, 'reading')}"
        )
    for identifier, vital in zip(VITALS, (vitals.glucose, vitals.oxygen, vitals.temperature), strict=True):
        if vital:
            scale = units.display_scale(identifier, vital.unit)
            latest, low, high = (
                f"{scale.text(value)} on {_time(time, summary)}"
                for value, time in (
                    (vital.latest, vital.timestamp),
                    (vital.lowest, vital.lowest_timestamp),
                    (vital.highest, vital.highest_timestamp),
                )
            )
            yield (
                f"{catalog.display_name(identifier).capitalize()}: "
                f"latest {latest}, lowest {low}, highest {high}, over {_count(vital.readings, 'reading')}"
            )


def _events(summary: Summary) -> Iterator[str]:
    for event in summary.events or ():
        yield f"{event.name}: {_count(event.count, 'time')}, last on {_time(event.latest, summary)}"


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
    for stopped in (summary.stopped_medicines or [])[:MEDICATIONS_LISTED]:
        yield f"No entry of {name(stopped.medication)} since {stopped.last_entry}, though the phone syncs"
    for change in (summary.medicine_changes or [])[:MEDICATIONS_LISTED]:
        yield f"{change_text(change, str(change.date))}: {name(change.medication)}"


def _time(milliseconds: int, summary: Summary) -> str:
    return f"{to_datetime(milliseconds * 1000, summary.time_zone):%Y-%m-%d %H:%M}"


def _coverage(summary: Summary) -> Iterator[str]:
    last = summary.coverage.last_sync
    when = _time(last, summary) if last else "never"
    yield (
        f"Last sync: {when}. Data on {summary.coverage.days_with_data} of {summary.days} days. "
        "Daily figures are already deduplicated across devices, so do not add devices up."
    )
