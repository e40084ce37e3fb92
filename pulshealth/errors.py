"""Error pages: JSON for programs, a page for the console, and never any detail of a fault."""

import sys
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.utils.text import capfirst
from django.utils.translation import gettext, gettext_noop

from accounts.admin.scope import use_own_language
from accounts.refusals import EXPECTED_ERRORS, Refusal, refusal_for


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _answer(request, Refusal(400, gettext_noop("the request is malformed or too large")))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _answer(request, Refusal(403, gettext_noop("you are not allowed to do that")))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A form's CSRF token was refused. Each login changes it, so the usual cause is an older tab."""
    use_own_language(request)
    message = gettext(
        "This form was opened before the last login, or the browser did not send its cookie. "
        "Open the page again, and send the form once more."
    )
    source = urlsplit(request.headers.get("Referer", ""))
    is_ours = source.netloc == request.get_host() and not source.path.startswith("//")
    again = source._replace(scheme="", netloc="").geturl() if is_ours else request.get_full_path()
    return _page(403, gettext("Nothing was done"), message, again)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if _in_console(request):
        return _not_found_page()
    if _is_lost_browser(request):
        with translation.override(translation.get_language_from_request(request)):
            return _not_found_page()
    return Refusal(404, "not found").response()


def _not_found_page() -> HttpResponse:
    causes = gettext(
        "The address may be mistyped, or what it showed was deleted or is no longer shared with you."
    )
    return _page(404, gettext("Page not found"), causes)


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if isinstance(error, EXPECTED_ERRORS):
        return _answer(request, refusal_for(error))
    return _answer(request, Refusal(500, gettext_noop("internal error")))


def _answer(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    if not _in_console(request):
        return refusal.response()
    title = gettext("Error %(status)s") % {"status": refusal.status}
    return _page(refusal.status, title, capfirst(gettext(refusal.message)) + ".")


def _in_console(request: HttpRequest) -> bool:
    return request.path_info.startswith("/admin/")


def _is_lost_browser(request: HttpRequest) -> bool:
    """Browsers ask for HTML by name. So do some HTTP libraries, so the API's own paths always get JSON."""
    for_programs = request.path_info.split("/")[1:2] in (["v1"], ["mcp"])
    return not for_programs and "text/html" in request.headers.get("Accept", "")


def _page(status: int, title: str, message: str, again: str = "") -> HttpResponse:
    # Without the request, whose context would need the database.
    return render(
        None, "console/error.html", {"title": title, "message": message, "again": again}, status=status
    )
