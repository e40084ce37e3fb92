import os
import signal
import threading
import time
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from pulshealth.jobs import work_forever


class Command(BaseCommand):
    help = "Run background jobs until stopped. `serve` starts this itself."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--parent", type=int, metavar="PID", help="stop when this parent process ends")

    def handle(self, *args: Any, **options: Any) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        if options["parent"]:
            threading.Thread(target=stop_with, args=[options["parent"]], daemon=True).start()
        work_forever()


def stop_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)
