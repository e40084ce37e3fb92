"""Android's rule for steps that several apps recorded: at each instant, the first app in its list counts."""

from collections.abc import Iterable, Iterator

from django.utils.translation import gettext

from ingest import catalog
from ingest.batch import NewSample
from ingest.files.slicer import Slicer
from ingest.merge.intervals import Cover
from ingest.merge.rows import grouped

# Bounds the memory where records overlap without end.
_MAX_TOGETHER = 10_000


def by_priority(steps: Iterable[NewSample], apps: list[str], slicer: Slicer) -> Iterator[NewSample]:
    """The steps that Android counts. They come sorted by start, and `apps` has the best first."""
    if not apps:
        yield from steps
        return
    places = {app: place for place, app in enumerate(apps)}
    overlapping: list[NewSample] = []
    end = 0
    for sample in steps:
        if sample.traits.source_name not in places:
            slicer.skip(catalog.STEPS, gettext("their app is not among Health Connect's data sources"))
            continue
        if sample.start >= end or len(overlapping) >= _MAX_TOGETHER:
            yield from _counted(overlapping, places, slicer)
            overlapping = []
        overlapping.append(sample)
        end = max(end, sample.end)
    yield from _counted(overlapping, places, slicer)


def _counted(overlapping: list[NewSample], places: dict[str, int], slicer: Slicer) -> Iterator[NewSample]:
    taken = Cover([])
    by_place = grouped(overlapping, lambda sample: places[sample.traits.source_name or ""])
    for _, of_app in sorted(by_place.items()):
        for sample in of_app:
            if taken.within(sample.start, sample.end):
                yield from _uncovered_parts(sample, taken, slicer)
            else:
                yield sample
        taken = Cover(taken.intervals + [(sample.start, sample.end) for sample in of_app])


def _uncovered_parts(sample: NewSample, taken: Cover, slicer: Slicer) -> Iterator[NewSample]:
    gaps = list(taken.gaps(sample.start, sample.end))
    if not gaps:
        slicer.skip(catalog.STEPS, gettext("an app with a higher priority has steps for the same time"))
    for start, end in gaps:
        share = (sample.value or 0) * (end - start) / (sample.end - sample.start)
        yield NewSample(next(slicer.uuids), start, end, share, sample.traits, sample.metadata_values)
