"""A script that turns the XLSX on its input into CSV, with a NUL after each sheet.

It is a process of its own, with limited memory. A tiny workbook with one cell in its far corner makes the
library ask for hundreds of gigabytes, and abort.
"""

import csv
import io
import resource
import sys
from contextlib import suppress
from datetime import date, datetime, time, timedelta

MAX_MEMORY_BYTES = 500 * 10**6
MAX_TEXT_CHARACTERS = 50 * 10**6
_HALF_SECOND = timedelta(milliseconds=500)


def _text(cell: object) -> str:
    # A sheet keeps times as fractions of a day, so 07:05 may come back as 07:04:59.999.
    if isinstance(cell, datetime):
        return (cell + _HALF_SECOND).isoformat(" ", "seconds")
    if isinstance(cell, time):
        return (datetime.combine(date(2000, 1, 1), cell) + _HALF_SECOND).time().isoformat("seconds")
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return str(cell).replace("\0", "")


def main() -> None:
    from python_calamine import CalamineWorkbook

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # macOS has no such limit.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    with io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8", newline="") as output:
        writer, written = csv.writer(output), 0
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name)
            if sheet.height:
                for row in sheet.iter_rows():
                    written += writer.writerow(map(_text, row))
                    if written > MAX_TEXT_CHARACTERS:
                        sys.exit(1)
            output.write("\0")


if __name__ == "__main__":
    main()
