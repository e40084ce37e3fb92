"""The page on which a login lets an assistant read the people that it manages."""

from typing import Any
from urllib.parse import urlencode, urlsplit

from django import forms
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.utils.translation import gettext, gettext_lazy
from django_mcpz.oauth import views as library
from django_mcpz.oauth.conf import LOCAL_HOSTS
from django_mcpz.oauth.models import SCOPE_MAX_LENGTH, AuthorizationCode
from django_mcpz.oauth.views import AuthorizeError

from accounts import assistants, oauth
from accounts.access import allowed_people
from accounts.admin.scope import page
from accounts.models import INTIMATE_HELP, INTIMATE_LABEL


class ConsentForm(forms.Form):
    people: Any = forms.ModelMultipleChoiceField(
        None,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": gettext_lazy("Choose at least one person.")},
    )
    records = forms.BooleanField(required=False)
    intimate = forms.BooleanField(required=False, label=INTIMATE_LABEL, help_text=INTIMATE_HELP)

    def __init__(self, request: HttpRequest) -> None:
        people = allowed_people(request.user)
        super().__init__(request.POST or None, initial={"people": people if len(people) == 1 else ()})
        self.fields["people"].queryset = people  # type: ignore[attr-defined]


def authorize(request: HttpRequest) -> HttpResponse:
    """It is behind the login and the second factor, so only then is a client's metadata URL fetched."""
    if not oauth.base_url(request):
        raise Http404
    if not allowed_people(request.user).exists():
        return _refused(
            request, 403, gettext("Only an admin, or the person themselves, can connect an assistant.")
        )
    asked = request.GET
    try:
        if any("\0" in value for value in asked.dict().values()):
            raise AuthorizeError("invalid_request", "It holds NUL.")
        client = library.load_client(asked.get("client_id", ""), fetch=True)
        back = library.resolve_redirect_uri(client, asked.get("redirect_uri"))
    except AuthorizeError as error:
        # Not sent back, since the address is not known to be the client's.
        return _refused(request, 400, _explained(error), detail=error.description)
    if problem := _problem(asked, oauth.resource(request)):
        return _send_back(request, back, error=problem[0], error_description=problem[1])
    if request.method == "POST" and request.POST.get("decision") != "allow":
        return _send_back(request, back, error="access_denied")
    form = ConsentForm(request)
    if not form.is_valid():
        is_local = urlsplit(back).hostname in LOCAL_HOSTS
        shown = {"client": client, "back": back, "host": urlsplit(back).hostname, "is_local": is_local}
        response: Any = page(request, "consent", gettext("Connect an assistant"), form=form, **shown)
        response.leads_elsewhere = True
        return response
    assert isinstance(request.user, User)
    code = AuthorizationCode(
        client=client,
        user=request.user,
        redirect_uri=back,
        code_challenge=asked["code_challenge"],
        resource=oauth.resource(request),
        scope=asked.get("scope", ""),
    )
    return _send_back(request, back, code=assistants.connect(code, **form.cleaned_data))


def _explained(error: AuthorizeError) -> str:
    """What went wrong, for the user. The error's own description is English, and meant for a programmer."""
    if error.error == "invalid_client":
        return gettext(
            "This server does not know the assistant, or could not check who it is. "
            "Remove this server in the assistant's settings, and add it again."
        )
    return gettext(
        "The assistant's request is not valid. Start connecting again in the assistant. "
        "If that does not help, remove this server in its settings, and add it again."
    )


def _problem(asked: QueryDict, resource: str) -> tuple[str, str] | None:
    if asked.get("response_type") != "code":
        return "unsupported_response_type", "Use response_type=code."
    is_challenge = library.CODE_CHALLENGE_RE.fullmatch(asked.get("code_challenge", ""))
    if not is_challenge or asked.get("code_challenge_method") != "S256":
        return "invalid_request", "Send a code_challenge, with code_challenge_method=S256."
    if not library.resource_matches(oauth.without_last_slash(asked.get("resource")), resource):
        return "invalid_target", f"The resource is {resource}."
    if len(asked.get("scope", "")) > SCOPE_MAX_LENGTH:
        return "invalid_scope", "The scope is too long."
    return None


def _send_back(request: HttpRequest, address: str, **fields: str) -> HttpResponse:
    state = {"state": request.GET["state"]} if "state" in request.GET else {}
    query = urlencode({**fields, **state, "iss": oauth.issuer(request)})
    return HttpResponseRedirect(f"{address}{'&' if urlsplit(address).query else '?'}{query}")


def _refused(request: HttpRequest, status: int, problem: str, detail: str = "") -> HttpResponse:
    response = page(request, "consent", gettext("Connect an assistant"), problem=problem, detail=detail)
    response.status_code = status
    return response
