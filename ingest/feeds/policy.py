"""What the store must know about a feed."""

from dataclasses import dataclass
from typing import Any

from ingest.instants import SECOND


@dataclass(frozen=True, eq=False, kw_only=True)
class Feed:
    """One way in which rows arrive. Each has one module in this package, which makes its only instance."""

    # It is stored, and written into takeouts, so it never changes.
    number: int
    # In English, since it is also stored as the name of a source. `feeds.shown_name` translates it.
    label: str
    # Of a reading that several feeds have, the copy with the lowest rank is shown.
    rank: int
    # How far its times can be from the true ones, in microseconds.
    precision: int = SECOND
    # Its values are rounded as people write them, perhaps in another unit than they were measured in.
    rounds_values: bool = False

    # Its rows come in files that are imported, and a later file may repeat an earlier one's.
    comes_in_files: bool = False
    # Each of its files has all records as they stood, so a newer one has the edits of an older one's.
    has_edits: bool = False
    # An app on a phone sends it by itself, so its silence means that the phone has stopped syncing.
    is_phone_app: bool = False
    # It passes on what a phone holds, so its copy of a deleted or left-out sample is hidden too.
    mirrors_a_phone: bool = False
    # No phone or app ever has its rows, so they are in nobody's totals, and count on top of those.
    is_only_here: bool = False

    # Its buckets are totals over several sources, and name them all.
    merges_sources: bool = False
    # A night's time in bed may come without its stages, and then revises none of them.
    sends_time_in_bed_alone: bool = False
    # Its total of the current hour or day ends when it is sent, and grows with each delivery.
    has_growing_totals: bool = False
    # One source may hold the records of several devices, and a whole day's total as one more record.
    mixes_devices: bool = False
    # It sends the distance of every sport as walking.
    has_one_distance: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        """A feed that a parser's process hands over is that same instance here."""
        from ingest.feeds import by_number

        return by_number, (self.number,)
