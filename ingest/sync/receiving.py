"""What the routes that receive data share: reading the body, the limit on uploads, and logging refusals."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt

from accounts import tokens
from accounts.refusals import EXPECTED_ERRORS, Refusal, refusal_for
from database import faults
from database.transactions import yield_to_writer
from ingest.store.writing import PersonGone
from ingest.sync import formats, refused
from ingest.sync.caller import Caller, json_response, wrong_method
from ingest.wire import body

# For each worker process, so that uploads leave some of its threads free for reads.
_uploads = BoundedSemaphore(12)


class Upload:
    def __init__(self, request: HttpRequest) -> None:
        self.request, self.caller = request, Caller()
        # The start of the body, once it has been read.
        self.head = b""

    def blocks(self) -> Iterator[bytes]:
        encoding = self.request.headers.get("Content-Encoding", "").strip().lower()
        if encoding not in ("", "identity", "gzip"):
            raise Refusal(400, "Content-Encoding must be gzip or identity")
        # Django's own stream is empty without a Content-Length, and proxies do re-chunk uploads.
        blocks = body.read_blocks(self.request.META["wsgi.input"], self.length)
        for block in body.inflate(blocks) if encoding == "gzip" else blocks:
            self.head = self.head or block[: formats.HEAD_BYTES]
            yield_to_writer()
            yield block

    @property
    def length(self) -> int | None:
        length = self.request.META.get("CONTENT_LENGTH")
        return int(length) if length else None


def upload_route(receive: Callable[[Upload], object]) -> Callable[[HttpRequest], HttpResponse]:
    """Make a view of a function that stores an upload and returns the answer."""

    @csrf_exempt
    def view(request: HttpRequest) -> HttpResponse:
        if request.method != "POST":
            return wrong_method("POST")
        upload = Upload(request)
        try:
            answer = receive(upload)
        except EXPECTED_ERRORS as error:
            refusal = formats.explained(refusal_for(error), request, upload.head)
            return refused.answer(request, upload.caller, refusal)
        except PersonGone:
            return Refusal(503, "this user is being deleted", retry_after=60).response()
        faults.note_write_succeeded()
        tokens.mark_seen(upload.caller.token, wait=2)
        return json_response(answer)

    return view


@contextmanager
def upload_slot(wait: float = 0) -> Iterator[None]:
    if not _uploads.acquire(timeout=wait):
        raise busy()
    try:
        yield
    finally:
        _uploads.release()


def busy() -> Refusal:
    return Refusal(503, "too many uploads at once; try again", retry_after=2)
