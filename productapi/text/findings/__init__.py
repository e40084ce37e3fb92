"""A finding in words. They state readings and changes, and never a diagnosis or advice."""

from collections.abc import Callable
from typing import assert_never

from productapi.findings import Finding, shapes
from productapi.text.doses import medicine_name
from productapi.text.findings import changes, events, medicines, readings, records
from productapi.text.findings.forms import Words

__all__ = ["Words", "words"]


def words(finding: Finding, zone: str, mark: Callable[[str], str] = str, times: int = 3) -> Words:
    """`zone` is the person's. Of several events, the sentence lists the newest `times`."""
    figures = finding.figures
    match figures:
        case shapes.EventFigures():
            return events.event(finding, figures, zone, times)
        case shapes.SymptomFigures():
            return events.symptom(finding, figures, zone, times)
        case shapes.SilenceFigures():
            return events.silence(finding, figures, zone)
        case shapes.ReadingFigures():
            return readings.beyond_limit(finding, figures, zone, mark)
        case shapes.MeanPressureFigures():
            return readings.mean_pressure(finding, figures, zone)
        case shapes.GainFigures():
            return changes.gain(finding, figures, zone)
        case shapes.TrendFigures():
            return changes.trend(figures.trend, zone, mark)
        case shapes.StoppedFigures():
            return medicines.stopped(finding, mark(medicine_name(figures.medication)), zone)
        case shapes.DoseFigures():
            return medicines.not_taken(finding, figures, mark(medicine_name(figures.medication)), zone)
        case shapes.ChangeFigures():
            return medicines.changed(figures.change, mark(medicine_name(figures.medication)), zone)
        case shapes.AmountFigures():
            return medicines.new_amount(finding, figures, zone, mark)
        case shapes.LabFigures():
            return records.lab(finding, figures.result, zone, mark)
        case shapes.NoteFigures():
            return records.note(figures.note, zone, mark)
    assert_never(figures)
