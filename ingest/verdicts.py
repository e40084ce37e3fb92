from django.db.models import IntegerChoices


class Verdict(IntegerChoices):
    """What `ingest.merge` made of a stored sample. The numbers are stored, and SQL compares them by size."""

    SHOWN = 0, "shown"
    SINGLE = 1, "shown as a single reading, though it came like a bucket"
    PART = 2, "shown; a longer sample that the phone sent later covers it"
    COVERED = 3, "a bucket that counts, but is not listed beside the finer rows inside it"
    COPY = 4, "hidden: a copy of a row that is shown"
    REVISED = 5, "hidden: its app has sent a later version"
    LEFT_OUT = 6, "hidden: its source is left out"
    DELETED_COPY = 7, "hidden: a copy of a deleted sample"
    DELETED = 8, "deleted"
    REPLACED = 9, "deleted, and replaced by the phone"


# The verdicts of the rows that readers see, and of those that count toward totals and means.
LISTED = frozenset({Verdict.SHOWN, Verdict.SINGLE, Verdict.PART})
COUNTED = LISTED | {Verdict.COVERED}
# The same for SQL. Both sets begin at 0 and have no gaps, so one comparison is enough.
LAST_SHOWN, LAST_COUNTED = max(LISTED).value, max(COUNTED).value
