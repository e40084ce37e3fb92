"""What a person's phones have recently deleted, in groups. No other query reads it."""

from dataclasses import dataclass, field

from accounts.models import Person, Token
from ingest import catalog
from ingest.instants import DAY, HOUR
from ingest.models import Deletion, SampleType
from ingest.store.deletions import marking


@dataclass
class Group:
    """Deletions of one type by one token, with under an hour between one and the next. Oldest first."""

    sample_type: SampleType
    token: Token | None
    parts: list[Deletion] = field(default_factory=list)

    @property
    def samples(self) -> int:
        return sum(part.samples for part in self.parts)

    @property
    def missing(self) -> int:
        return sum(part.missing for part in self.parts)

    @property
    def is_large(self) -> bool:
        return any(part.large and part.missing for part in self.parts)

    @property
    def last(self) -> Deletion:
        return self.parts[-1]

    @property
    def is_workouts(self) -> bool:
        return self.sample_type.identifier == catalog.WORKOUT

    @property
    def span(self) -> tuple[int, int]:
        return min(part.first_us for part in self.parts), max(part.last_us for part in self.parts)


def groups(person: Person) -> list[Group]:
    """Newest first."""
    found: list[Group] = []
    latest: dict[tuple[int, int | None, bool], Group] = {}
    for deletion in marking.recent(person.pk).prefetch_related("type", "token").order_by("id"):
        key = deletion.type_id, deletion.token_id, deletion.restoring
        if key not in latest or deletion.deleted_us - latest[key].parts[-1].deleted_us > HOUR:
            latest[key] = Group(deletion.type, deletion.token)
            found.append(latest[key])
        latest[key].parts.append(deletion)
    return found[::-1]


@dataclass
class LargeDeletion:
    """The large ones among the deletions of up to 24 hours. Oldest first."""

    # When the first deletion of those hours was made, large or not. It stays as further types become large.
    day_began_us: int
    parts: list[Deletion]


def large_ones(person: Person) -> list[LargeDeletion]:
    """The large deletions that are not being restored."""
    days: list[list[Deletion]] = []
    doubtful = marking.recent(person.pk).filter(unexplained__gt=0, restoring=False)
    for deletion in doubtful.prefetch_related("type").order_by("id"):
        if not days or deletion.deleted_us - days[-1][0].deleted_us > DAY:
            days.append([])
        days[-1].append(deletion)
    large = []
    for day in days:
        if parts := marking.large_among(day):
            large.append(LargeDeletion(day[0].deleted_us, parts))
    return large
