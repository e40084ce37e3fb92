"""How to run this installation's commands, for pages that show one."""

import shlex
import sys

import platformdirs
from django.conf import settings


def command(*words: object) -> str:
    """A shell command that works from any folder, on the machine or in the container of this server."""
    script = settings.BASE_DIR / "manage.py"
    program = [sys.executable, str(script)] if script.exists() else [sys.executable, "-m", "pulshealth"]
    line = shlex.join([*program, *map(str, words)])
    if platformdirs.user_data_path("pulshealth") == settings.PULS_DATA_DIR:
        return line
    return f"PULS_DATA_DIR={shlex.quote(str(settings.PULS_DATA_DIR))} {line}"
