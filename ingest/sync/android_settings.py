"""The page that an Android phone opens from its pairing code."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import translation
from django.views.decorators.http import require_safe


@require_safe
def android_settings(request: HttpRequest) -> HttpResponse:
    """The same page for everyone, in the browser's language.

    The token is in the link's fragment, which a browser never sends.
    The page is under /v1/ and loads no other file, because a proxy may publish nothing else.
    """
    with translation.override(translation.get_language_from_request(request)):
        page = render_to_string("api/android_settings.html")
    return HttpResponse(page, headers={"Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex"})
