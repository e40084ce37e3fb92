"""What an import of tables would store, found by reading them as the import does."""

from collections import Counter
from dataclasses import dataclass, field

from ingest.batch import NewSample
from ingest.files.tables.file import Tables

SHOWN = 9


@dataclass
class Summary:
    """The readings of one type."""

    first: int
    last: int
    lowest: float
    highest: float
    count: int = 0


@dataclass
class Preview:
    first_readings: list[NewSample] = field(default_factory=list)
    by_type: dict[str, Summary] = field(default_factory=dict)
    skipped: Counter[tuple[str, str]] = field(default_factory=Counter)


def preview_of(tables: Tables, zone: str) -> Preview:
    """Raises BadExport."""
    preview = Preview()
    for part in tables.parser(zone, {}).slices():
        preview.skipped += part.skipped
        preview.first_readings += part.samples[: SHOWN - len(preview.first_readings)]
        for sample in part.samples:
            start, value = sample.start, sample.value or 0
            summary = preview.by_type.get(sample.traits.type)
            if summary is None:
                summary = preview.by_type[sample.traits.type] = Summary(start, start, value, value)
            summary.count += 1
            summary.first, summary.last = min(summary.first, start), max(summary.last, start)
            summary.lowest, summary.highest = min(summary.lowest, value), max(summary.highest, value)
    return preview
