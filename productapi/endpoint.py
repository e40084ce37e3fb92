"""Turns a plain function into a DRF view, which checks the token and the parameters before calling it.

The function's docstring and return type, and the fields given here, also make its OpenAPI entry.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import msgspec
from django.http import HttpResponseBase
from rest_framework import serializers
from rest_framework.exceptions import MethodNotAllowed
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.refusals import EXPECTED_ERRORS, Refusal, refusal_for
from database.deadline import read_deadline
from productapi.access import ReadToken
from productapi.parameters import Names, Query, Uuid, checked


class JSONRenderer(BaseRenderer):
    """Encodes a whole response in one call, far faster than a serializer would."""

    media_type, format, charset = "application/json", "json", None

    def render(
        self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None
    ) -> bytes:
        return msgspec.json.encode(data)


class AlwaysJSON(BaseContentNegotiation):
    """Ignores the Accept header. DRF's own negotiation would also take over the `format` parameter."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class OpenEndpoint(APIView):
    authentication_classes: Sequence[Any] = ()
    permission_classes = ()
    renderer_classes = (JSONRenderer,)
    content_negotiation_class = AlwaysJSON
    http_method_names = ["get", "head"]

    operation_id: ClassVar[str]
    tag: ClassVar[str]
    answer: ClassVar[Callable[..., Any]]
    # Media types of success besides JSON.
    media_types: ClassVar[Sequence[str]] = ()
    form: ClassVar[type[serializers.Serializer[Any]] | None] = None

    def get(self, request: Request, **path: str) -> HttpResponseBase:
        answer = self.respond(request, path)
        return answer if isinstance(answer, HttpResponseBase) else Response(answer)

    def respond(self, request: Request, path: Mapping[str, str]) -> Any:
        return type(self).answer(request)

    def perform_authentication(self, request: Request) -> None:
        """Do nothing yet, so that a wrong method gets a 405 before the token is checked."""

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, MethodNotAllowed):
            exc = Refusal(405, "this route takes GET")
        if isinstance(exc, EXPECTED_ERRORS):
            return refusal_for(exc).response()
        raise exc


class Endpoint(OpenEndpoint):
    authentication_classes = (ReadToken,)

    def respond(self, request: Request, path: Mapping[str, str]) -> Any:
        access: Any = request.auth
        assert self.form
        values = checked(self.form, {**self._given(request), **path})
        with read_deadline():
            query = Query(access.person(values.get("user")), values, access)
            query.prefer_exact_types(*map(request.query_params.getlist, ("type", "types")))
            return type(self).answer(query)

    def _given(self, request: Request) -> dict[str, str]:
        """The query's values.

        Empty ones count as absent. Repeated lists are joined; otherwise the first wins.
        """
        assert self.form
        given = {}
        for name, field in self.form._declared_fields.items():
            if texts := list(filter(None, map(str.strip, request.query_params.getlist(name)))):
                given[name] = ",".join(texts) if isinstance(field, Names) else texts[0]
        return given


def open_endpoint(operation_id: str, media_types: Sequence[str] = ()) -> Callable[[Any], Any]:
    return _view(OpenEndpoint, operation_id=operation_id, tag="Discovery", media_types=media_types)


def endpoint(
    operation_id: str, tag: str, media_types: Sequence[str] = (), **fields: Any
) -> Callable[[Any], Any]:
    user = Uuid(required=False, help_text="Whose data, if not the token's default. `/v1/users` lists them.")
    form = type(f"{operation_id}Query", (serializers.Serializer,), {"user": user, **fields})
    return _view(Endpoint, operation_id=operation_id, tag=tag, media_types=media_types, form=form)


def _view(base: type[OpenEndpoint], **attributes: Any) -> Callable[[Any], Any]:
    def decorate(answer: Callable[..., Any]) -> Any:
        view: Any = type(answer.__name__, (base,), {"answer": answer, **attributes})
        return view.as_view()

    return decorate
