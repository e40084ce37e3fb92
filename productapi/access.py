"""Whose data a read token may see."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from accounts import assistants, tokens
from accounts.authentication import authenticate_reader
from accounts.models import Person, Token
from accounts.refusals import Refusal

# No row has this key, so every query for such a person finds nothing.
NOBODY = 0


@dataclass
class Access:
    # None for the shared PULS_API_TOKEN.
    token: Token | None

    @cached_property
    def chosen(self) -> list[Person]:
        """The people of an assistant that has logged in. Only /mcp admits one."""
        if not self.token or self.token.kind != Token.Kind.ASSISTANT:
            return []
        people = assistants.people_of(self.token)
        for person in people:
            person.hides_intimate = not self.token.intimate
        return people

    @property
    def own(self) -> Person | None:
        if self.token and self.chosen:
            return next((one for one in self.chosen if one.login_id == self.token.login_id), None)
        return self.token.person if self.token else None

    @property
    def default(self) -> UUID:
        return self.own.uuid if self.own else settings.PULS_USER_ID

    @property
    def multi_user(self) -> bool:
        return self.token.household if self.token else settings.PULS_MULTI_USER

    @property
    def sees_records(self) -> bool:
        return bool(self.token and self.token.records)

    def require_records(self) -> None:
        if not self.sees_records:
            advice = "allow that on the token's page in the console, or issue one with --records"
            raise Refusal(403, f"this token may not read lab results, clinical records or notes; {advice}")

    def person(self, named: UUID | None) -> Person:
        """The person to read. For one who has never synced, an unsaved Person that has no rows."""
        uuid = named or self.default
        if uuid != self.default and not self.multi_user:
            reason = "this token reads one person only" if self.token else "PULS_MULTI_USER is off"
            raise Refusal(403, f"user names someone else, and {reason}")
        found = self.own or Person.objects.filter(uuid=uuid, being_deleted=False).first()
        return found or Person(id=NOBODY, uuid=uuid, epoch=0)

    def people(self) -> list[Person]:
        """Except for an assistant, the default user is always among them."""
        if self.token and self.token.kind == Token.Kind.ASSISTANT:
            return self.chosen
        others = Person.objects.filter(being_deleted=False).exclude(uuid=self.default)
        default = self.person(None)
        if default.pk == NOBODY:
            default.created_at = MigrationRecorder(connection).migration_qs.earliest("applied").applied
        return [default, *(others if self.multi_user else ())]


class ReadToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Access]:
        token = authenticate_reader(request._request)
        tokens.mark_seen(token)
        return None, Access(token)
