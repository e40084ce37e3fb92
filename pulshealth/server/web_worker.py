"""gunicorn's threaded worker, with limits on how long a client can hold a thread.

gunicorn's own `timeout` is only a heartbeat: without these a stalled client keeps its thread for good.
"""

import socket
import struct
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from gunicorn.http.errors import ParseException
from gunicorn.workers.gthread import ThreadWorker

from productapi.transfers import EXTEND_TIME_LIMIT

HEADER_SECONDS = 10
SILENT_SENDER_SECONDS = 20
SILENT_READER_SECONDS = 60
REQUEST_SECONDS = 5 * 60
# For views that are marked with `long_transfer`.
TRANSFER_SECONDS = 30 * 60
DRAIN_SECONDS = 60
DRAIN_SILENCE_SECONDS = 2


class Worker(ThreadWorker):
    def init_process(self) -> None:
        self.deadlines: dict[socket.socket, float] = {}
        super().init_process()

    def load_wsgi(self) -> None:
        super().load_wsgi()
        application: Callable[..., Any] = self.wsgi  # type: ignore[has-type]

        def with_time_limit(environ: dict[str, Any], start_response: Any) -> Any:
            environ[EXTEND_TIME_LIMIT] = partial(self._allow, environ["gunicorn.socket"], TRANSFER_SECONDS)
            return application(environ, start_response)

        self.wsgi = with_time_limit

    def notify(self) -> None:
        """Runs about once a second, in the main loop."""
        super().notify()
        now = time.monotonic()
        for sock, deadline in self.deadlines.copy().items():
            if now > deadline:
                _hang_up(sock)

    def handle(self, conn: Any) -> Any:
        self._allow(conn.sock, HEADER_SECONDS)
        try:
            keep = super().handle(conn)
        finally:
            del self.deadlines[conn.sock]
        if not keep:
            # gunicorn waits in its main loop for the client to close, which a stalled one never does.
            _hang_up(conn.sock)
        return keep

    def handle_request(self, req: Any, conn: Any) -> bool:
        self._allow(conn.sock, REQUEST_SECONDS)
        _limit_silence(conn.sock, socket.SO_RCVTIMEO, SILENT_SENDER_SECONDS)
        _limit_silence(conn.sock, socket.SO_SNDTIMEO, SILENT_READER_SECONDS)
        # The limit above starts again whenever a part of one write has gone out. Linux has an exact one.
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            with suppress(OSError):
                conn.sock.setsockopt(
                    socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, SILENT_READER_SECONDS * 1000
                )
        try:
            keep = super().handle_request(req, conn)
        except (BlockingIOError, TimeoutError):
            self.log.info("dropped a client that stopped reading")
            return False
        return self._drain(req, conn) and keep

    def _drain(self, req: Any, conn: Any) -> bool:
        """Read the rest of the body.

        Closing with unread data resets the connection and loses our response.
        """
        if req.body.failed:
            return False
        self._allow(conn.sock, DRAIN_SECONDS)
        _limit_silence(conn.sock, socket.SO_RCVTIMEO, DRAIN_SILENCE_SECONDS)
        try:
            while req.body.read(256 * 1024):
                pass
        except (OSError, ParseException):
            return False
        _limit_silence(conn.sock, socket.SO_RCVTIMEO, SILENT_SENDER_SECONDS)
        return True

    def _allow(self, sock: socket.socket, seconds: float) -> None:
        self.deadlines[sock] = time.monotonic() + seconds


def _limit_silence(sock: socket.socket, option: int, seconds: int) -> None:
    # Set in the kernel, since gunicorn resets Python's own socket timeout.
    with suppress(OSError):
        sock.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", seconds, 0))


def _hang_up(sock: socket.socket) -> None:
    with suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)
