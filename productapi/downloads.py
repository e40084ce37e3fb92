"""Streamed downloads, of which two run at once across all workers and hosts.

The server's worker enforces their time limits. It answers an exception in mid-stream by closing
the connection without the last chunk, so a failed download is visibly broken.
"""

from collections.abc import Iterable, Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from accounts.refusals import Refusal
from database.deadline import with_read_deadline
from database.locks import Lock, named_lock
from productapi.datasets import DATASETS
from productapi.formats.tables import FORMATS
from productapi.parameters import Query

SLOTS = 2


class InSlot:
    """A download that holds one of the slots until it is closed.

    It is a class because a generator's clean-up does not run if it is closed before its first chunk.
    """

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self.chunks = chunks
        self.slot: Lock | None = _free_slot()

    def __iter__(self) -> Iterator[bytes]:
        yield from filter(None, with_read_deadline(self.chunks))
        # Before the last chunk goes out, so that the client's next download finds it free.
        self.close()

    def close(self) -> None:
        slot, self.slot = self.slot, None
        if slot:
            slot.close()


def download(chunks: Iterable[bytes], media_type: str, name: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name), "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(InSlot(chunks), content_type=media_type, headers=headers)


def dataset_download(query: Query) -> StreamingHttpResponse:
    dataset = DATASETS[query["dataset"]]
    encode, media_type = FORMATS[query["format"]]
    chunks = encode(dataset.columns, dataset.slices(query.person, query))
    edges = "".join(f"-{query[edge]}" for edge in ("start", "end") if query[edge] is not None)
    name = f"puls-{query['dataset']}{edges}.{query['format']}"
    return download(chunks, media_type, name)


def _free_slot() -> Lock:
    for number in range(SLOTS):
        slot = named_lock(f"export-{number}")
        if slot.take():
            return slot
        slot.close()
    raise Refusal(503, f"{SLOTS} exports are already in progress; try again later", retry_after=60)
