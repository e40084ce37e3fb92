"""How somebody felt over a range of days."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean
from typing import Annotated

from msgspec import Meta

from accounts.models import Person
from ingest import catalog
from productapi.queries import history, journal, types
from productapi.queries.ranges import Days
from productapi.queries.shapes import Shape

COMMONEST = 3
# HealthKit divides the valence, from -1 to 1, into seven equal bands.
BANDS = (
    "veryUnpleasant",
    "unpleasant",
    "slightlyUnpleasant",
    "neutral",
    "slightlyPleasant",
    "pleasant",
    "veryPleasant",
)


class WordCount(Shape):
    name: str
    count: int


class SummaryMood(Shape):
    """Over each day's mean valence, which runs from -1, very unpleasant, to 1, very pleasant."""

    days: int
    mean_valence: float
    min_valence: float
    max_valence: float
    latest_valence: float
    labels: Annotated[list[WordCount], Meta(description="The three most frequent.")]
    associations: Annotated[list[WordCount], Meta(description="The three most frequent.")]


def band_of(valence: float) -> int:
    """Its place in `BANDS`."""
    return int(min(max((valence + 1) * 3.5, 0), 6))


def within(person: Person, days: Days) -> SummaryMood | None:
    stored = types.stored(person, [catalog.MOODS])
    valences = history.series(person, stored[0], days).values if stored else []
    if not valences:
        return None
    entries = journal.states_of_mind(person, days)
    return SummaryMood(
        days=len(valences),
        mean_valence=fmean(valences),
        min_valence=min(valences),
        max_valence=max(valences),
        latest_valence=valences[-1],
        labels=_commonest(entry.labels for entry in entries),
        associations=_commonest(entry.associations for entry in entries),
    )


def _commonest(words_of_entries: Iterable[list[str]]) -> list[WordCount]:
    # Sorted, so that ties are in the order of the alphabet.
    counts = Counter(sorted(word for words in words_of_entries for word in set(words)))
    return [WordCount(word, count) for word, count in counts.most_common(COMMONEST)]
