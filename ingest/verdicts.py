from django.db.models import IntegerChoices


class Verdict(IntegerChoices):
    """What `ingest.merge` made of a stored sample. The numbers are stored, and compared by size."""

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


# Rows up to the first are listed, and rows up to the second count toward totals and means.
LAST_SHOWN, LAST_COUNTED = Verdict.PART.value, Verdict.COVERED.value
