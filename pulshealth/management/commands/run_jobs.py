import gc
import multiprocessing
import os
import signal
import threading
import time
from argparse import ArgumentParser
from multiprocessing.process import BaseProcess
from typing import Any

from django.core.management import BaseCommand
from django.db import connections

from pulshealth.alerts.watcher import Watcher
from pulshealth.server.job_worker import work_forever


class Command(BaseCommand):
    help = "Run background jobs and send alerts until stopped. `serve` starts this itself."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--parent", type=int, metavar="PID", help="stop when this parent process ends")

    def handle(self, *args: Any, **options: Any) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        # Not a thread, because an import forks, which is unsafe while another thread uses SQLite.
        connections.close_all()
        gc.freeze()
        watcher = multiprocessing.get_context("fork").Process(target=watch, args=[os.getpid()], daemon=True)
        watcher.start()
        threading.Thread(target=stop_after, args=[watcher], daemon=True).start()
        if options["parent"]:
            threading.Thread(target=stop_with, args=[options["parent"]], daemon=True).start()
        work_forever()


def watch(parent: int) -> None:
    threading.Thread(target=stop_with, args=[parent], daemon=True).start()
    Watcher().run_forever()


def stop_after(watcher: BaseProcess) -> None:
    """`serve` then starts both again."""
    watcher.join()
    os.kill(os.getpid(), signal.SIGTERM)


def stop_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGTERM)
