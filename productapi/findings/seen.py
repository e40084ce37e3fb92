"""Tells a finding that has recurred or got worse from the same one, a day later."""

from typing import NamedTuple

from ingest import catalog
from productapi.findings import shapes, trends
from productapi.findings.shapes import LEVELS, SEVERITIES, Finding
from productapi.queries.trends import criteria

# What counts as one step worse.
_SHARE_STEP, _GAIN_STEP_KG, _SILENT_STEP_DAYS = 0.1, 0.5, 7


class Stamp(NamedTuple):
    """How a finding stood. Store it under the finding's `key`: it says nothing about another key."""

    # 0 for a note, 2 for urgent.
    level: int
    # One more is clearly worse.
    gravity: float
    # Rises when it happens again. 0 for something that simply goes on, such as a trend.
    latest: int


def stamp(finding: Finding) -> Stamp:
    return Stamp(len(LEVELS) - 1 - LEVELS.index(finding.level), gravity(finding), _latest(finding))


def is_news(finding: Finding, seen: Stamp) -> bool:
    """Whether it has recurred or got worse since `seen` was stamped."""
    current = stamp(finding)
    return current.level > seen.level or current.latest > seen.latest or current.gravity >= seen.gravity + 1


def gravity(finding: Finding) -> float:
    figures = finding.figures
    match figures:
        case shapes.EventFigures():
            return figures.count
        case shapes.SymptomFigures():
            return SEVERITIES.index(figures.severity) + 1 if figures.severity else 0
        case shapes.ReadingFigures() if figures.share is not None:
            return figures.share / _SHARE_STEP
        case shapes.ReadingFigures():
            step = criteria(figures.worst.identifier).smallest(abs(figures.limit)) or 1
            return abs(figures.worst.value - figures.limit) / step
        case shapes.MeanPressureFigures():
            systolic, diastolic = catalog.entry_of(catalog.SYSTOLIC), catalog.entry_of(catalog.DIASTOLIC)
            return max(
                (figures.systolic - systolic.high_mean) / systolic.notable,
                (figures.diastolic - diastolic.high_mean) / diastolic.notable,
            )
        case shapes.GainFigures():
            return figures.after / _GAIN_STEP_KG
        case shapes.TrendFigures():
            return trends.size(figures.trend)
        case shapes.DoseFigures():
            return figures.skipped + figures.not_logged + figures.days_without_entry
        case shapes.SilenceFigures():
            return figures.days / _SILENT_STEP_DAYS
    return 0


def _latest(finding: Finding) -> int:
    figures = finding.figures
    # What is given as a share happens every day, and is news only when the share grows.
    if isinstance(figures, shapes.ReadingFigures) and figures.share is not None:
        return 0
    if isinstance(figures, shapes.GainFigures):
        return finding.end.toordinal()
    return finding.times[0].time if finding.times else 0
