from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts.models import Person
from ingest.progress import progress_bar
from pulshealth.demo import household


class Command(BaseCommand):
    help = "Fill an empty store with a made-up household of four."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--days", type=int, default=365, help="how much history (default: 365)")

    def handle(self, *args: Any, **options: Any) -> None:
        if not 1 <= options["days"] <= 10_000:
            raise CommandError("--days must be from 1 to 10000.")
        if Person.objects.exists():
            raise CommandError(
                "This store has data, so the demo leaves it alone. Run `make demo`, or set PULS_DATA_DIR "
                "to a new folder."
            )
        with progress_bar("Making up a household") as progress:
            household.fill(options["days"], progress)
        self.stdout.write("Four made-up people are in the store. `serve` shows them.")
