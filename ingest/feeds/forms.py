"""What a row stands for, and the figures that a bucket keeps in its metadata."""

from enum import IntEnum

# Keys in a bucket's metadata, for the figures that its value cannot hold.
LOWEST, HIGHEST = "Minimum", "Maximum"
# How many records it was made of. A window can come again with only the late ones in it.
COUNT = "Records"
# Of a category type, in the unit of its daily values.
AMOUNT = "Amount"
# In a sample's metadata: the id of the record that it is one part of.
RECORD_ID = "Record ID"
# In the order of the sleep stages' values.
SLEEP_MINUTES = tuple(
    f"{stage} minutes" for stage in ("In bed", "Unspecified", "Awake", "Core", "Deep", "REM")
)


class Form(IntEnum):
    # One measurement with its true times, like a synced sample.
    SAMPLE = 0
    # A sample that is part of a night or is a workout, which the app may revise.
    SESSION = 1
    # One measurement whose end is unknown.
    POINT = 2
    # A bucket: the total or mean of an interval, over all sources.
    INTERVAL = 3
    # Probably a bucket, but the sender did not say so. It may be shorter, or a single measurement.
    GUESSED = 4
    # A bucket that is the phone's own total of a day.
    DAY_TOTAL = 5


BUCKETS = (Form.INTERVAL, Form.GUESSED, Form.DAY_TOTAL)
# A sample of one of these forms has its true start and end.
WITH_TRUE_TIMES = (Form.SAMPLE, Form.SESSION)
