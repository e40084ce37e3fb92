"""The admin site, with the console's own pages and a limit on failed logins."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.response import TemplateResponse
from django.utils.functional import Promise
from django.views.i18n import JavaScriptCatalog
from unfold.sites import UnfoldAdminSite

from accounts import preferences, throttle
from database.deadline import read_deadline


class _Catalog(JavaScriptCatalog):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        """Our date formats are lazy, which Django cannot write as JSON."""
        context = super().get_context_data(**kwargs)
        context["formats"] = {
            k: str(v) if isinstance(v, Promise) else v for k, v in context["formats"].items()
        }
        return context


class Console(UnfoldAdminSite):
    def extra_urls(self) -> list[Any]:
        # The pages import the admin modules, which need this site to exist.
        from pulshealth.console.urls import patterns

        return patterns(self.admin_view)

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Callable[..., Any]:
        """Every page behind the login gets the time limit on queries, and the login's units and formats."""

        @wraps(view)
        def limited(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            with read_deadline(), preferences.activated(preferences.of_request(request)):
                response = view(request, *args, **kwargs)
                # Templates run queries too.
                return response.render() if isinstance(response, TemplateResponse) else response

        return super().admin_view(limited, cacheable)

    def index(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        from pulshealth.console.home import home

        return home(request)

    def i18n_javascript(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return _Catalog.as_view(packages=["django.contrib.admin"])(request)

    def search(self, request: HttpRequest, extra_context: Any = None) -> NoReturn:
        """Switch off the theme's search, which no page offers."""
        raise Http404

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if request.method != "POST":
            return super().login(request, extra_context)
        # Count the attempt first and refund it on success, so that simultaneous guesses cannot all pass.
        # Logins have their own count, so that a revoked phone does not lock its owner out.
        client = f"login {throttle.client_address(request)}"
        if wait := throttle.spend(client):
            message = f"Too many failed logins. Try again in {wait} seconds."
            response = render(
                request, "console/error.html", {"title": "Please wait", "message": message}, status=429
            )
            response["Retry-After"] = str(wait)
            return response
        response = super().login(request, extra_context)
        if response.status_code == 302:
            throttle.refund(client)
        return response
