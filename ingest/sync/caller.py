"""What every sync route checks first: the token, the protocol version and the user."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from msgspec.json import encode

from accounts import tokens
from accounts.authentication import authenticate_device
from accounts.models import Person, Token
from accounts.people import parse_uuid
from accounts.refusals import EXPECTED_ERRORS, Refusal, refusal_for
from database.deadline import read_deadline
from ingest.wire.errors import PROTOCOL_VERSION, UnsupportedVersion


@dataclass
class Caller:
    """Filled in step by step, so that a refusal can be logged with what was known by then."""

    token: Token | None = None
    user: UUID | None = None
    # None for the sync protocol.
    sender: int | None = None

    def identify(self, request: HttpRequest) -> UUID:
        self.token = authenticate_device(request)
        if (request.headers.get("X-Puls-Protocol") or "").strip() not in ("", str(PROTOCOL_VERSION)):
            raise UnsupportedVersion
        named = uuid_header(request, "X-User-ID")
        own = self.token.person.uuid if self.token and self.token.person else None
        if own and named and named != own:
            raise Refusal(403, "X-User-ID names another user than this token's; pair the phone again")
        self.user = own or named or settings.PROTOCOL_DEFAULT_USER
        return self.user

    def person(self) -> Person | None:
        if self.token:
            return self.token.person
        return Person.objects.filter(uuid=self.user).first() if self.user else None


def uuid_header(request: HttpRequest, name: str) -> UUID | None:
    text = request.headers.get(name, "").strip()
    uuid = parse_uuid(text)
    if text and not uuid:
        raise Refusal(400, f"{name} is not a UUID")
    return uuid


def json_response(content: object) -> HttpResponse:
    return HttpResponse(encode(content), content_type="application/json")


def wrong_method(allowed: str) -> HttpResponse:
    response = Refusal(405, f"this route takes {allowed}").response()
    response["Allow"] = allowed
    return response


def read_route(
    answer: Callable[[HttpRequest, Person | None], object],
) -> Callable[[HttpRequest], HttpResponse]:
    """Make a view of a function that gets the request and the person, or None if they never synced."""

    @csrf_exempt
    @wraps(answer)
    def view(request: HttpRequest) -> HttpResponse:
        if request.method not in ("GET", "HEAD"):
            return wrong_method("GET, HEAD")
        caller = Caller()
        try:
            caller.identify(request)
            tokens.mark_seen(caller.token)
            with read_deadline():
                return json_response(answer(request, caller.person()))
        except EXPECTED_ERRORS as error:
            return refusal_for(error, can_narrow=False).response()

    return view
