from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from accounts.arguments import chosen_person, user_id
from accounts.models import Person
from ingest.progress import progress_bar
from ingest.store import rebuild


class Command(BaseCommand):
    help = "Recalculate daily values and per-type counts from the stored rows."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", type=user_id, metavar="UUID", help="one person (default: everyone)")

    def handle(self, *args: Any, **options: Any) -> None:
        everyone = Person.objects.filter(being_deleted=False)
        for person in [chosen_person(options["user"])] if options["user"] else everyone:
            with progress_bar(str(person.uuid)) as progress:
                rebuild.recount(person.pk)
                rebuild.recalculate_days(person.pk, progress)
