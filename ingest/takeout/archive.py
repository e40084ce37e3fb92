"""The takeout's zip, written as a stream."""

import gzip
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain

from django.conf import settings
from msgspec.json import encode

from accounts.models import Person
from ingest.store.batches import PROBE
from ingest.takeout import care, rows
from ingest.wire.writer import Line, write_batch

DEVICE_ID = "takeout"
# Well within the protocol's limits, including those on route and series points.
BATCH_LINES, BATCH_BYTES = 1_000, 2_000_000
README = """All of one person's health data, as batches of the Puls Sync Protocol, version 1.

To load it into a server like the one that wrote it, upload this zip under the person's Settings, Import
in the console, or run:

    pulshealth import_health takeout.zip --user UUID

That loads all of it, gives a report, and can be undone. Loading it twice adds nothing.

Each file is gzipped JSON lines. Notes, the medicine list and clinical records are in the `careRecord`
of the last files' first lines. Any other server that the app can sync to takes the samples, but not
those: post the files in the order of their names, with a device token of the person they are for.

    for batch in *.ndjson.gz; do
      curl --fail-with-body --retry 5 --data-binary "@$batch" -H "Authorization: Bearer $TOKEN" \\
        -H "Content-Type: application/x-ndjson" -H "Content-Encoding: gzip" -H "X-Puls-Protocol: 1" \\
        "$SERVER/v1/batches" || break
    done
"""


class _Sink(list[bytes]):
    """Has no `seek`, which makes zipfile write straight through."""

    def write(self, data: bytes) -> int:
        self.append(bytes(data))
        return len(data)

    def flush(self) -> None:
        pass

    def drain(self) -> bytes:
        data = b"".join(self)
        self.clear()
        return data


def takeout(person: Person) -> Iterator[bytes]:
    sink = _Sink()
    header = {
        "deviceID": DEVICE_ID,
        "clientVersion": f"takeout {settings.VERSION}",
        "timeZoneID": person.zone,
        "sourceOrder": person.source_order,
        "sourcesLeftOut": person.sources_left_out,
    }
    # zipfile tests its file for truth, and would treat an empty list as a closed file.
    sink.append(b"")
    with zipfile.ZipFile(sink, "w") as archive:  # type: ignore[call-overload]
        archive.writestr("README.txt", README)
        batches = chain(
            (
                write_batch(group, type=label, **header)
                for label, lines in rows.everything(person)
                for group in _batches(lines)
            ),
            (write_batch([], type=PROBE, careRecord=piece, **header) for piece in care.pieces(person)),
        )
        for number, batch in enumerate(batches, 1):
            archive.writestr(f"{number:07}.ndjson.gz", gzip.compress(batch, compresslevel=4))
            yield sink.drain()
    yield sink.drain()


def _batches(lines: Iterable[Line]) -> Iterator[list[Line]]:
    group: list[Line] = []
    size = 0
    for line in lines:
        group.append(line)
        size += len(encode(line))
        if len(group) == BATCH_LINES or size > BATCH_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
