from getpass import getuser
from typing import Any

from django.contrib.auth.management.commands import changepassword

from accounts import history


class Command(changepassword.Command):
    def handle(self, *args: Any, **options: Any) -> str | None:
        said = super().handle(*args, **options)
        history.add("The changepassword command", options["username"] or getuser(), "Set a new password.")
        return said
