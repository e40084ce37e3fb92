"""The command line: `pulshealth` when installed, `python manage.py` in a checkout."""

import os
import sys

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
    "takeout",
    "demo",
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
        if command in NEED_TABLES and not {"-h", "--help"} & set(sys.argv):
            from pulshealth.upgrade import migrate

            migrate()
        execute_from_command_line(sys.argv)
    except (ImproperlyConfigured, CommandError) as error:
        sys.exit(str(error))
    except DatabaseError as error:
        sys.exit(f"The database failed (see DATABASE_URL and PULS_DATA_DIR): {str(error).splitlines()[0]}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
