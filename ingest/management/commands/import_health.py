from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError, transaction

from accounts.arguments import chosen_person, user_id
from accounts.models import Person
from accounts.people import person_for
from accounts.zones import zone_names
from database.faults import explain
from database.locks import holding
from ingest import jobs
from ingest.files import report
from ingest.files.errors import BadExport
from ingest.files.kinds import open_file
from ingest.files.slices import ImportFile
from ingest.files.tables import dates, layouts
from ingest.files.tables.columns import Choices
from ingest.files.tables.file import Tables
from ingest.importing.runner import import_export
from ingest.models import Import
from ingest.progress import progress_bar
from ingest.store import rebuild
from ingest.store.writing import PersonGone

WAIT_SECONDS = 10


class Command(BaseCommand):
    help = "Import an export, a takeout, workouts or a table of readings. The kind is told by the content."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--user", type=user_id, metavar="UUID", help="whose it is, if there are several people"
        )
        parser.add_argument("--time-zone", metavar="ZONE", help="set the person's zone, such as Europe/Paris")
        parser.add_argument(
            "--date-order", choices=dates.ORDERS, help="of a table's dates, where they do not show it"
        )
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="HEADER=TYPE:UNIT",
            help="what a table's column holds, such as Mum=weight:kg. TYPE may also be date, time or skip.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        path, zone = options["file"].expanduser(), options["time_zone"]
        if zone and zone not in zone_names():
            raise CommandError(f"--time-zone must be an IANA time zone such as Europe/Paris, not {zone!r}.")
        try:
            with open_file(path) as export, holding("serving", shared=True) as open_for_writing:
                if not open_for_writing:
                    raise CommandError("A restore is in progress. Import when it has finished.")
                apply_choices(export, options["column"], options["date_order"])
                person = owner(options["user"])
                with jobs.person_lock(person.pk, WAIT_SECONDS) as free:
                    if not free:
                        raise CommandError(
                            f"Another import or job is running for {person}. Try again after it."
                        )
                    self.import_for(person, zone, export, path.name)
        except BadExport as error:
            raise CommandError(f"{path}: {error} Nothing was stored.") from None

    def import_for(self, person: Person, zone: str | None, export: ImportFile, name: str) -> None:
        with transaction.atomic():
            if zone:
                person.time_zone = zone
                person.save(update_fields=["time_zone"])
            file_name = name.encode(errors="replace").decode()[:255]
            run = Import.objects.create(person=person, file_name=file_name, by_admin=True)
        try:
            with progress_bar("Importing") as progress:
                import_export(run, export, progress)
        except (BadExport, DatabaseError, OSError, PersonGone, KeyboardInterrupt) as error:
            self.stdout.write(report.as_text(run.report))
            if isinstance(error, BadExport):
                self.compare_birth_dates(run, person)
                if not run.report:
                    raise CommandError(f"{name}: {run.error} Nothing was stored.") from None
            cause = (
                f"It stopped, since {explain(error)}."
                if isinstance(error, DatabaseError | OSError)
                else run.error
            )
            raise CommandError(
                f"{name}: {cause} Stored so far: {report.totals(run.report)}. "
                "Importing the whole export again adds the rest."
            ) from None
        if run.state == Import.State.UNDOING:
            raise CommandError(f"{name}: The import stopped, because it was undone in the console.")
        self.compare_birth_dates(run, person)
        if run.error:
            self.stdout.write(report.as_text(run.report))
            raise CommandError(f"{name}: {run.error}")
        person.refresh_from_db()
        if person.days_zone != person.zone:
            with progress_bar("Recalculating days") as progress:
                rebuild.recalculate_days(person.pk, progress)
        self.stdout.write(report.as_text(run.report) if run.report else "The export has no records.")
        advice = (
            ""
            if person.time_zone or settings.PULS_TIME_ZONE
            else " until a phone syncs; --time-zone sets it now"
        )
        self.stdout.write(
            f"Imported for {person} ({person.uuid}). Days start at midnight in {person.zone}{advice}."
        )

    def compare_birth_dates(self, run: Import, person: Person) -> None:
        run.refresh_from_db(fields=["profile"])
        if warning := report.birth_warning(run, person):
            self.stderr.write(f"Warning: {warning} That is done on their Import tab in the console.")


def apply_choices(export: ImportFile, columns: list[str], date_order: str | None) -> None:
    """Raises BadExport if a table is still unclear with them."""
    if not isinstance(export, Tables):
        if columns or date_order:
            raise BadExport("--column and --date-order are for tables, and this is another kind of file.")
        return
    export.choices = Choices(date_order=date_order or "")
    for column in columns:
        header, _, meaning = column.rpartition("=")
        name, _, unit = meaning.partition(":")
        if not header or not name:
            raise CommandError(f"--column must be like Weight=weight:kg, not {column!r}.")
        export.choices.columns[layouts.plain(header)] = (name.strip(), unit.strip())
    if problems := export.problems():
        remedy = "Say what is meant with --column HEADER=TYPE:UNIT, or --date-order dmy, mdy or ymd."
        raise BadExport(" ".join([*problems, remedy]))


def owner(uuid: UUID | None) -> Person:
    if uuid in (None, settings.PULS_USER_ID) and not Person.objects.exists():
        return person_for(settings.PULS_USER_ID)
    return chosen_person(uuid)
