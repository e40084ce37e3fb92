"""Imports a made-up Apple export of so many records, or else another kind of file.

--table is a LibreView table's rows, --fit a number of FIT files with --points each, and --fitbit the days of
a Fitbit Takeout.
"""

from benchmarks.importing import apple, fitbit, tables, workouts
from benchmarks.measure import arguments


def main() -> None:
    options = arguments(__doc__, records=1_000_000, table=0, fit=0, points=300, fitbit=0, rounds=3)
    if options.table:
        tables.measure(options)
    if options.fit:
        workouts.measure(options)
    if options.fitbit:
        fitbit.measure(options)
    if not (options.table or options.fit or options.fitbit):
        apple.measure(options)


if __name__ == "__main__":
    main()
