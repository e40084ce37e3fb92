from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError

from accounts import history, second_factor


class Command(BaseCommand):
    help = "Remove the second factor of a login whose owner has lost the app and the recovery codes."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="the user name")

    def handle(self, *args: Any, **options: Any) -> None:
        user = User.objects.filter(username=options["name"]).first()
        if not user:
            known = ", ".join(User.objects.order_by("username").values_list("username", flat=True))
            raise CommandError(f"There is no login {options['name']!r}. This store has: {known or 'none'}.")
        if not second_factor.app_of(user.pk):
            self.stdout.write(f"{user} has no second factor.")
            return
        second_factor.clear(user)
        history.add("The clear_2fa command", user, "Removed the second factor.")
        then = (
            "must set up a new one at the next login"
            if settings.PULS_REQUIRE_2FA
            else "needs only the password"
        )
        self.stdout.write(f"The second factor is removed. {user} {then}.")
