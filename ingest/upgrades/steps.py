"""The numbered repairs. To add one, write its function and add an entry here. It needs no migration."""

from collections.abc import Callable
from typing import NamedTuple

from ingest.upgrades import before_1_2, clinical, translated


class Step(NamedTuple):
    # It is stored, so it is never changed or given again. Steps run in its order.
    number: int
    # The first release that stored such rows rightly. A takeout from an earlier one needs the step too.
    fixed_in: tuple[int, ...]
    # Takes a person's id, and commits in slices. After a crash it starts again, and it also meets rows
    # that are right already. All days are recalculated afterwards.
    repair: Callable[[int], None]


STEPS = [
    Step(1, (1, 2), before_1_2.read_workouts_again),
    Step(2, (1, 2), before_1_2.read_ecg_words_again),
    Step(3, (1, 2), before_1_2.convert_units),
    Step(4, (1, 2), before_1_2.mark_large_deletions),
    Step(5, (1, 2), before_1_2.clear_placeholder_names),
    Step(6, (1, 2), before_1_2.remove_recoveries),
    Step(7, (1, 2), before_1_2.add_android_distances),
    Step(8, (1, 3), clinical.read_records_again),
    Step(9, (1, 3), translated.move_entries),
    Step(10, (1, 3), translated.read_statuses_again),
]
