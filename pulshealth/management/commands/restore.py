from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.utils.timesince import timesince

from accounts.invitations import admin_exists
from accounts.logins import active_logins, role_of
from accounts.management.commands.token import table
from accounts.models import Token
from ingest.progress import progress_bar
from pulshealth.alerts.overview import channels_and_contents
from pulshealth.backups import restoring
from pulshealth.backups.file import BackupFailed


class Command(BaseCommand):
    help = "Make the store what it was when the backup FILE was made, on either engine."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--force", action="store_true", help="replace a store that has data, after backing it up"
        )
        parser.add_argument(
            "--identity", type=Path, metavar="KEYFILE", help="the private key of an encrypted backup"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        path, identity = options["file"].expanduser().resolve(), options.get("identity")
        try:
            with progress_bar("Restoring") as progress:
                done = restoring.restore(path, options["force"], progress, identity and identity.expanduser())
        except BackupFailed as failure:
            raise CommandError(f"{failure} Nothing was changed.") from None
        lines = [
            f"Restored a backup that is {timesince(done.data_from)} old.",
            restoring.restore_advice(done.data_from),
        ]
        if done.aside:
            lines.append(f"The data that was here is kept in {done.aside}.")
        if done.report is None:
            lines.append("That store could not be read, so access that has ended since the backup is back.")
        else:
            lines += _section(
                "These changes since the backup were carried over:", done.report["carried_over"]
            )
            lines += _section("Messages must be set up again for:", done.report["to_set_up_again"])
            lines += _section("These logins had been renamed:", done.report["renamed"])
        lines += ["", "These logins are active. In the console, end any access that should not be:"]
        lines += [f"{login}: {role_of(login)}" for login in active_logins()]
        if not admin_exists():
            lines.append("There is no admin. The server prints a link to create one when it starts.")
        channels = [f"{channel}: {contents}" for channel, contents in channels_and_contents()]
        lines += _section("These channels get messages:", channels)
        live = Token.objects.live().select_related("person").order_by("id")
        lines += [
            "",
            "These tokens are live. Revoke any that should not be, with `token revoke ID`:",
            table(list(live)),
        ]
        self.stdout.write("\n".join(lines).replace("\xa0", " "))


def _section(heading: str, lines: list[str]) -> list[str]:
    return ["", heading, *lines] if lines else []
