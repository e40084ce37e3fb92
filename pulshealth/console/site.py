"""The admin site, with the console's own pages and its rules for logging in."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import translation
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy
from django.views.i18n import JavaScriptCatalog
from unfold.forms import AuthenticationForm
from unfold.sites import UnfoldAdminSite

from accounts import history, preferences, second_factor
from database.deadline import read_deadline


class _Catalog(JavaScriptCatalog):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        """Our date formats are lazy, which Django cannot write as JSON."""
        context = super().get_context_data(**kwargs)
        context["formats"] = {
            k: str(v) if isinstance(v, Promise) else v for k, v in context["formats"].items()
        }
        return context


class LoginForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": gettext_lazy(
            "The user name or the password is wrong. Capital letters matter in both."
        ),
    }


class Console(UnfoldAdminSite):
    def extra_urls(self) -> list[Any]:
        # The pages import the admin modules, which need this site to exist.
        from pulshealth.console.urls import patterns

        return patterns(self.admin_view)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        own = {"server_version": settings.VERSION, "shown_units": preferences.units_text()}
        return {**super().each_context(request), **own}

    def has_permission(self, request: HttpRequest) -> bool:
        """Every page but those of logging in passes through here, so no path skips the second factor."""
        return super().has_permission(request) and second_factor.is_passed(request)

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Callable[..., Any]:
        """Every page behind the login gets the time limit on queries, and the login's language and units."""

        @wraps(view)
        def limited(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            # The upload page reads its own body, as it arrives.
            posted = {} if getattr(view, "csrf_exempt", False) else request.POST
            chosen = preferences.as_shown(preferences.of_request(request), posted.get("shown_units", ""))
            # Until the middleware ends the request, so that an error's page has this language too.
            translation.activate(chosen.language)
            with read_deadline(), preferences.activated(chosen):
                response = view(request, *args, **kwargs)
                # Templates run queries too.
                return response.render() if isinstance(response, TemplateResponse) else response

        return super().admin_view(limited, cacheable)

    def index(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        from pulshealth.console.health.home import home
        from pulshealth.console.health.today.home_screen import start_page

        if address := start_page(request):
            return redirect(address)
        return home(request)

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        response = super().password_change(request, extra_context)
        if response.status_code == 302:
            history.add(request.user.get_username(), request.user, "Set a new password.")
        return response

    def i18n_javascript(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return _Catalog.as_view(packages=["django.contrib.admin"])(request)

    def search(self, request: HttpRequest, extra_context: Any = None) -> NoReturn:
        """Switch off the theme's search, which no page offers."""
        raise Http404

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        from accounts.admin.logging_in import limiting_failures

        if request.method != "POST" and request.user.is_staff and not self.has_permission(request):
            return redirect(f"{reverse('admin:second_step')}?{request.GET.urlencode()}")
        return limiting_failures(super().login)(request, extra_context)
