"""The judgement of rows that are made by hand, with no database."""

import sys

import pytest

from ingest import feeds
from ingest.feeds import Feed, Form
from ingest.instants import HOUR, MINUTE, SECOND
from ingest.merge.judge import Judgement
from ingest.merge.rows import Facts, Row
from ingest.verdicts import Verdict

CUFF = Feed(number=99, label="Made-up cuff", rank=15, precision=MINUTE, comes_in_files=True)


def row(row_id, feed, start, value, length=0, **marks):
    return Row(feed, Form.SAMPLE, row_id, row_id.to_bytes(16), 1, start, start + length, value, **marks)


@pytest.mark.parametrize(
    ("exact_feed", "seconds", "value", "copies"),
    [
        (feeds.PHONE, 47, 120, {2}),
        (feeds.PHONE, -20, 120, {2}),
        (feeds.PHONE, 61, 120, set()),
        (feeds.PHONE, 47, 121, set()),
        (feeds.READINGS, 47, 120, {1}),
        (feeds.READINGS, 61, 120, set()),
    ],
)
def test_copies_agree_within_the_coarser_precision(exact_feed, seconds, value, copies):
    rows = [row(1, exact_feed, HOUR + seconds * SECOND, value), row(2, CUFF, HOUR, 120)]
    assert Judgement(rows, Facts("mean", "UTC")).verdicts == dict.fromkeys(copies, Verdict.COPY)


def test_a_coarse_feed_does_not_blur_the_others():
    rows = [row(1, feeds.PHONE, HOUR, 120), row(2, feeds.READINGS, HOUR + 30 * SECOND, 120)]
    assert Judgement([*rows, row(3, CUFF, HOUR, 140)], Facts("mean", "UTC")).verdicts == {}


def test_two_readings_of_one_minute_have_a_copy_each():
    synced = [row(1, feeds.PHONE, HOUR + 5 * SECOND, 120), row(2, feeds.PHONE, HOUR + 50 * SECOND, 120)]
    from_the_cuff = [row(row_id, CUFF, HOUR, 120) for row_id in (3, 4, 5)]
    verdicts = Judgement(synced + from_the_cuff, Facts("mean", "UTC")).verdicts
    assert verdicts == {3: Verdict.COPY, 4: Verdict.COPY}


def calls_to_judge(count):
    """How many functions are called for this many overlapping samples, of which half are deleted."""
    rows = []
    for number in range(count):
        length = HOUR + number * 7919 % 3600 * SECOND
        rows.append(row(number + 1, feeds.PHONE, number * SECOND, 5, length, deletion_id=number % 2 or None))
    calls = 0

    def count_call(frame, event, argument):
        nonlocal calls
        calls += 1

    sys.setprofile(count_call)
    try:
        Judgement(rows, Facts("sum", "UTC", after_ids={1: count}))
    finally:
        sys.setprofile(None)
    return calls


def test_deleting_overlapping_samples_takes_work_in_proportion():
    assert calls_to_judge(800) < 5 * calls_to_judge(200)


def test_a_long_sample_in_a_pile_is_not_weighed_against_only_some_of_its_parts():
    parts = [row(number + 1, feeds.PHONE, number * MINUTE, 10, MINUTE, deletion_id=1) for number in range(30)]
    too_little = row(100, feeds.PHONE, 0, 200, 30 * MINUTE)
    pile = [row(200 + number, feeds.PHONE, 10 * MINUTE, 1, HOUR) for number in range(50)]
    verdicts = Judgement([*parts, too_little, *pile], Facts("sum", "UTC")).verdicts
    assert list(verdicts.values()) == [Verdict.DELETED] * 30
