from typing import Any

from django.core.management import BaseCommand

from pulshealth.backups import encryption


class Command(BaseCommand):
    help = "Print a new private key for encrypted backups. The server does not keep it."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        key_file, public = encryption.new_key()
        self.stdout.write(key_file)
        self.stderr.write(
            "Keep the three lines of the key away from this machine and this house: in a password manager, "
            "and on paper.\nWithout them no backup can be opened. Then set this, and restart the server:\n\n"
            f"PULS_BACKUP_RECIPIENT={public}",
            style_func=str,
        )
