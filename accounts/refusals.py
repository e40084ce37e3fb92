"""HTTP error responses. Raise a Refusal anywhere below a view, and the view returns it as JSON.

A message is English. One that the console can show is marked with `gettext_noop`, and its error page
translates it.
"""

from django.http import JsonResponse
from django.utils.translation import gettext_noop

from accounts.models import Token
from database.deadline import TookTooLong
from database.faults import TRANSIENT, explain


class Refusal(Exception):
    def __init__(self, status: int, message: str, *, retry_after: int = 0, token: Token | None = None):
        super().__init__(message)
        self.status = status
        self.message = message
        self.retry_after = retry_after
        self.token = token

    def body(self) -> dict[str, object]:
        return {"error": self.message}

    def response(self) -> JsonResponse:
        response = JsonResponse(self.body(), status=self.status, json_dumps_params={"separators": (",", ":")})
        if self.status == 401:
            response["WWW-Authenticate"] = 'Bearer realm="pulshealth"'
        if self.retry_after:
            response["Retry-After"] = str(self.retry_after)
        return response


class CutOff(Refusal):
    """The upload broke off, as it does whenever iOS takes an app off the screen. The app sends it again."""


# Everything that `refusal_for` has an answer to. Any other exception is a bug, and gets a 500.
EXPECTED_ERRORS = (Refusal, TookTooLong, *TRANSIENT)


def refusal_for(error: Exception, *, can_narrow: bool = True) -> Refusal:
    """The HTTP answer to one of EXPECTED_ERRORS.

    A caller that cannot narrow the range of a slow query, as a phone cannot, is told to retry instead.
    """
    if isinstance(error, Refusal):
        return error
    return too_slow() if can_narrow and isinstance(error, TookTooLong) else unavailable(error)


# What `unavailable` can say, for the catalogs.
gettext_noop("the database is busy or unavailable; try again")
gettext_noop("the server's disk is full or failing; try again")


def unavailable(error: Exception) -> Refusal:
    return Refusal(503, f"{explain(error)}; try again", retry_after=5)


def too_slow() -> Refusal:
    return Refusal(504, gettext_noop("query took too long; narrow the range"))
