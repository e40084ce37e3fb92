import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.urls import reverse

from accounts import invitations, pairing
from database import location
from database.locks import holding
from pulshealth import config
from pulshealth.server import master, upgrade


class Command(BaseCommand):
    help = "Create or upgrade the store, then serve the sync routes, the API and the console."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--bind", metavar="HOST:PORT", help="where to listen (default: PULS_BIND)")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            bind = settings.PULS_BIND = config.bind(options["bind"] or settings.PULS_BIND)
        except ValueError as error:
            raise CommandError(f"--bind {error}") from None
        check_free(bind)
        upgrade.migrate()
        with holding("serving", shared=True) as free:
            if not free:
                raise CommandError("A restore is in progress. Start the server when it has finished.")
            banner = greeting(bind)
            master.run(bind, on_ready=lambda: print(banner, flush=True))


def check_free(bind: str) -> None:
    host, _, port = bind.rpartition(":")
    family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
    try:
        socket.create_server((host.strip("[]"), int(port)), family=family).close()
    except OSError as error:
        raise CommandError(
            f"Cannot listen on {bind}: {error.strerror}. Change PULS_BIND or --bind."
        ) from None


def greeting(bind: str) -> str:
    phones = pairing.default_base_url(bind)
    here = "http://" + bind.replace("0.0.0.0:", "127.0.0.1:").replace("[::]:", "[::1]:")
    origin = settings.CSRF_TRUSTED_ORIGINS[0] if settings.PULS_CONSOLE_URL else here
    lines = [
        f"PulsHealth server {settings.VERSION}, listening on {bind}",
        f"  Console: {origin}{reverse('admin:index')}",
        f"  Data:    {location.describe()}",
        f"  Phones:  {pairing.address_problem(phones) or phones}",
    ]
    if not invitations.admin_exists():
        lines += ["", "Create the first admin with this link, which works once:"]
        lines += [f"  {origin}{invitations.invite(None)}"]
    return "\n".join(["", *lines, ""])
