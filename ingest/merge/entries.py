"""Which entries a bucket holds, for types such as water, where the entries of different sources add up."""

from ingest.feeds import forms
from ingest.merge.rows import Facts, Row


def names(row: Row, facts: Facts) -> frozenset[str] | None:
    """The names of the sources whose entries the row holds. None if they may be anybody's."""
    label = facts.source_names.get(row.source_id, "")
    # A bucket or point that came without a source has its feed's label.
    if not label or (label == row.feed.label and row.form not in forms.WITH_TRUE_TIMES):
        return None
    if row.is_bucket and not row.feed.merges_sources:
        return None
    return frozenset(name.strip() for name in label.split("|"))


def may_share(row: Row, other: Row, facts: Facts) -> bool:
    """Whether two rows may hold the same entries, going by the names of their sources."""
    of_row, of_other = names(row, facts), names(other, facts)
    return of_row is None or of_other is None or not of_row.isdisjoint(of_other)
