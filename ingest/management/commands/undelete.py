from argparse import ArgumentParser, ArgumentTypeError
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.management import BaseCommand

from accounts import history
from accounts.arguments import chosen_person, user_id
from ingest.instants import from_datetime
from ingest.progress import progress_bar
from ingest.store.deletions import marking, undeleting


def iso_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a time such as 2025-03-01T08:00") from None


class Command(BaseCommand):
    help = (
        "Restore the samples that a person's phones have deleted since a time. The server may keep running."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", type=user_id, metavar="UUID", help="needed if there are several people")
        parser.add_argument(
            "--since",
            type=iso_time,
            required=True,
            metavar="ISO-TIME",
            help="by default in the person's zone",
        )
        parser.add_argument(
            "--replaced-too", action="store_true", help="also those that the phone seems to have replaced"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        person, since = chosen_person(options["user"]), options["since"]
        since = since if since.tzinfo else since.replace(tzinfo=ZoneInfo(person.zone))
        chosen = marking.recent(person.pk).filter(deleted_us__gte=from_datetime(since))
        if not chosen.exists():
            days = settings.PULS_DELETED_KEEP_DAYS
            self.stdout.write(
                f"Nothing that was deleted since {since.isoformat()} is kept ({days} days are)."
            )
            return
        with progress_bar("Restoring") as progress:
            outcome = undeleting.restore(person.pk, chosen, progress, options["replaced_too"])
        history.add("The undelete command", person, f"Restored {outcome.restored:,} deleted samples.")
        others = (
            f" {outcome.not_needed:,} more had been sent again or replaced." if outcome.not_needed else ""
        )
        self.stdout.write(f"Restored {outcome.restored:,} samples.{others}")
