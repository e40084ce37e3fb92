"""An answer other than success, raised wherever its cause is found."""

from django.http import JsonResponse

from accounts.db.faults import explain
from accounts.models import Token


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


def unavailable(fault: Exception) -> Refusal:
    return Refusal(503, f"{explain(fault)}; try again", retry_after=5)


def too_slow() -> Refusal:
    return Refusal(504, "query took too long; narrow the range")
