import json
from argparse import ArgumentParser
from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from accounts import pairing, tokens
from accounts.arguments import user_id
from accounts.models import Person, Token
from accounts.people import person_for

LABEL_LENGTH = 100
WHO = "The token command"


class Command(BaseCommand):
    help = "Issue, list and revoke device tokens and read tokens."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        issue = actions.add_parser("issue", help="issue a token, creating the person if needed")
        issue.add_argument("--kind", choices=[Token.Kind.DEVICE.value, Token.Kind.READ.value], required=True)
        scope = issue.add_mutually_exclusive_group(required=True)
        scope.add_argument("--user", type=user_id, metavar="UUID", help="the person it belongs to")
        scope.add_argument("--household", action="store_true", help="a read token for everyone")
        issue.add_argument("--label", default="", metavar="TEXT")
        issue.add_argument(
            "--expires-days", type=int, metavar="N", help="a read token stops working after N days"
        )
        issue.add_argument(
            "--records", action="store_true", help="a read token also sees labs, records and notes"
        )
        issue.add_argument("--json", action="store_true", help="print one object with id, token and user")
        actions.add_parser("list", help="list every token")
        actions.add_parser("revoke", help="revoke a token").add_argument("id", type=int, metavar="ID")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] == "issue":
            self.issue(options)
        elif options["action"] == "revoke":
            self.revoke(options["id"])
        else:
            self.stdout.write(table(list(Token.objects.select_related("person").order_by("id"))))

    def issue(self, options: dict[str, Any]) -> None:
        kind, household = options["kind"], options["household"]
        if household and kind != Token.Kind.READ:
            raise CommandError("--household needs --kind read: a device token belongs to one person.")
        if len(options["label"]) > LABEL_LENGTH:
            raise CommandError(f"--label is longer than {LABEL_LENGTH} characters.")
        if options["records"] and kind != Token.Kind.READ:
            raise CommandError("--records needs --kind read: a device token reads no records.")
        days = options.get("expires_days")
        if days is not None and kind != Token.Kind.READ:
            raise CommandError("--expires-days needs --kind read: a phone would stop syncing unnoticed.")
        if days is not None and not 1 <= days <= tokens.MAX_DAYS:
            raise CommandError(f"--expires-days must be from 1 to {tokens.MAX_DAYS}.")
        person = None if household else person_for(options["user"])
        if person and person.being_deleted:
            raise CommandError(f"{person} is being deleted.")
        token, secret = tokens.issue(
            kind,
            person,
            options["label"],
            household=household,
            records=options["records"],
            expires_days=days,
            by=WHO,
        )
        if options["json"]:
            user = str(person.uuid) if person else None
            self.stdout.write(json.dumps({"id": token.pk, "token": secret, "user": user}))
            return
        self.stdout.write(f"Token {token.pk} for {token.owner}. It is shown only this once:\n\n  {secret}\n")
        if token.expires_at:
            self.stdout.write(f"\nIt expires at {_time(token.expires_at)}.")
        if person and kind == Token.Kind.DEVICE:
            self.show_pairing(person, secret)

    def show_pairing(self, person: Person, secret: str) -> None:
        base_url = pairing.default_base_url(settings.PULS_BIND)
        if problem := pairing.address_problem(base_url):
            self.stdout.write(self.style.WARNING(f"\n{problem} Give this command the same setting."))
        link = pairing.pairing_link(base_url, secret, person.uuid)
        self.stdout.write(f"\nScan this with the PulsHealth app:\n\n{pairing.qr_text(link)}\n  {link}")
        self.stdout.write("\nThen tap Add Database, Apply, and Apply & Start Sync.")

    def revoke(self, token_id: int) -> None:
        token = Token.objects.filter(pk=token_id)
        if not token.exists():
            raise CommandError(f"There is no token {token_id}. `token list` shows them all.")
        self.stdout.write(f"Token {token_id} {'is' if tokens.revoke(token, WHO) else 'was already'} revoked.")


def table(listed: list[Token]) -> str:
    rows = [("ID", "KIND", "USER", "PREFIX", "CREATED", "LAST SEEN", "STATE", "EXPIRES", "LABEL")]
    for token in listed:
        user = str(token.person.uuid) if token.person else token.owner
        state = token.state, _time(token.expires_at)
        times = _time(token.created_at), _time(token.last_seen)
        rows.append((str(token.pk), token.kind, user, token.prefix, *times, *state, repr(token.label)[1:-1]))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _time(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else "never"
