from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from tqdm import tqdm

from accounts.arguments import chosen_person, user_id
from ingest.takeout.archive import takeout
from pulshealth.backups.file import draft_beside, publish


class Command(BaseCommand):
    help = "Write all of one person's health data to the zip FILE, as batches of the sync protocol."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--user", type=user_id, metavar="UUID", help="whose, if there are several people")

    def handle(self, *args: Any, **options: Any) -> None:
        person, path = chosen_person(options["user"]), options["file"].expanduser().resolve()
        if path.exists():
            raise CommandError(f"{path} exists. Give a new file name.")
        try:
            with draft_beside(path) as draft:
                with draft.open("wb") as file:
                    file.writelines(tqdm(takeout(person), "Writing", unit=" batches"))
                publish(draft, path)
        except OSError as error:
            raise CommandError(f"{path} cannot be written: {error.strerror}.") from None
        self.stdout.write(f"Wrote the data of {person} to {path}. The command import_health loads it.")
