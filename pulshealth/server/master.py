"""Runs gunicorn in this process, and keeps the job worker alive beside it."""

import ctypes
import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

THREADS = 16
# The phone gives up on an upload after a minute.
STOP_SECONDS = 60
RESTART_PAUSE_SECONDS = 2
_M_ARENA_MAX = -8


class Application(BaseApplication):
    def __init__(self, bind: str, on_ready: Callable[[], None]) -> None:
        self.options = {
            "bind": bind,
            "workers": settings.PULS_WORKERS,
            "threads": THREADS,
            "worker_class": "pulshealth.server.web_worker.Worker",
            "preload_app": True,
            "graceful_timeout": STOP_SECONDS,
            "timeout": 120,
            "keepalive": 15,
            # Long enough for fifty type identifiers in one query.
            "limit_request_line": 8190,
            # TRUST_PROXY_HEADERS alone decides whether a proxy is believed.
            "forwarded_allow_ips": "",
            "control_socket_disable": True,
            "umask": 0o077,
            "logconfig_dict": {
                **settings.LOGGING,
                "loggers": {
                    **settings.LOGGING["loggers"],
                    "gunicorn.error": {"level": "WARNING", "handlers": [], "propagate": True},
                    "gunicorn.access": {"level": "ERROR", "handlers": []},
                },
            },
            "when_ready": lambda arbiter: on_ready(),
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from pulshealth.wsgi import application

        # Loaded and frozen before the fork, so that the workers share this memory.
        get_resolver().reverse_dict  # noqa: B018
        connections.close_all()
        gc.freeze()
        # Collect garbage less often: a batch makes thousands of tuples, and none is part of a cycle.
        gc.set_threshold(20_000)
        # A small read would otherwise wait 5 ms for a decoding thread at each of its queries.
        sys.setswitchinterval(0.0005)
        # glibc would give each thread a heap of its own, and each would keep its largest batch's memory.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_ARENA_MAX, 1)
        return application


class Master(Arbiter):
    job_worker: subprocess.Popen[bytes] | None = None
    job_worker_started = float("-inf")

    def manage_workers(self) -> None:
        """Runs about once a second."""
        super().manage_workers()
        running = self.job_worker and self.job_worker.poll() is None
        if running or time.monotonic() - self.job_worker_started < RESTART_PAUSE_SECONDS:
            return
        if self.job_worker:
            self.log.warning("the job worker ended; starting another")
        self.job_worker_started = time.monotonic()
        # -P keeps the current folder off the import path.
        self.job_worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "pulshealth", "run_jobs", "--parent", str(os.getpid())],
            env={
                **os.environ,
                "PULS_BIND": settings.PULS_BIND,
                "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            },
        )

    def stop(self, graceful: bool = True) -> None:
        if self.job_worker:
            # A job commits in slices, and resumes at the next start.
            self.job_worker.terminate()
        super().stop(graceful)
        if self.job_worker:
            self.job_worker.wait()


def run(bind: str, on_ready: Callable[[], None]) -> None:
    Master(Application(bind, on_ready)).run()
