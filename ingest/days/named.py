"""Separates the rows of a day or an hour that cannot be the same entries, going by their sources' names."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ingest import sources
from ingest.merge.rows import Row
from ingest.merge.rules import Reading


@dataclass
class Group:
    """Samples, and an app's buckets and points, that are weighed against each other. Groups add up."""

    sampled: list[Reading] = field(default_factory=list)
    sent: list[Row] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def together(sampled: Mapping[str, list[Reading]], sent: list[Row]) -> Group:
    """Everything as one group. `sampled` is by source name."""
    group = Group(sent=sent)
    for pieces in sampled.values():
        group.sampled += pieces
    return group


def apart(sampled: Mapping[str, list[Reading]], sent: list[Row], labels: Mapping[int, str]) -> list[Group]:
    """One group for each set of sources that buckets name together. `labels` has the rows' sources by id."""
    groups = [Group(list(pieces), [], {name}) for name, pieces in sampled.items()]
    for row in sent:
        label = labels[row.source_id]
        # A row that came without a source has its feed's label.
        if label == row.feed.label or (row.is_bucket and not row.feed.merges_sources):
            # It does not say whose entries it holds, so they may be anybody's.
            return [together(sampled, sent)]
        _join(groups, set(sources.names_in(label))).sent.append(row)
    if "" in sampled:
        return [together(sampled, sent)]
    return groups


def _join(groups: list[Group], names: set[str]) -> Group:
    """Make one group of those that have any of these names, and return it."""
    matches = [group for group in groups if not names.isdisjoint(group.names)]
    if not matches:
        groups.append(Group(names=names))
        return groups[-1]
    joined, *others = matches
    joined.names |= names
    for other in others:
        groups.remove(other)
        joined.sampled += other.sampled
        joined.sent += other.sent
        joined.names |= other.names
    return joined
