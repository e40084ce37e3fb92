"""The command line: `pulshealth` when installed, `python manage.py` in a checkout."""

import os
import sys
from contextlib import nullcontext

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line
from django.db import DatabaseError

from pulshealth import __version__

# These work on a store that `serve` has never opened.
NEED_TABLES = {
    "token",
    "createsuperuser",
    "changepassword",
    "import_health",
    "rebuild_days",
    "undelete",
    "clear_2fa",
    "takeout",
    "demo",
    "run_jobs",
}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pulshealth.settings")
    os.umask(0o077)
    command = sys.argv[1] if sys.argv[1:] else ""
    if command in ("version", "--version"):
        print(__version__)
        return
    try:
        django.setup()
        from pulshealth.server import upgrade

        wants_help = {"-h", "--help"} & set(sys.argv)
        if command in NEED_TABLES and not wants_help:
            upgrade.migrate()
        with upgrade.upgrading() if command == "migrate" and not wants_help else nullcontext():
            execute_from_command_line(sys.argv)
    except (ImproperlyConfigured, CommandError) as error:
        sys.exit(str(error))
    except DatabaseError as error:
        sys.exit(f"The database failed (see DATABASE_URL and PULS_DATA_DIR): {str(error).splitlines()[0]}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
