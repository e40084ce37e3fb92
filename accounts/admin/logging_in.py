"""The steps of logging in: the password, then the second factor, under one limit on failures."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext, gettext_lazy, ngettext
from django.views.decorators.cache import never_cache
from django_otp.plugins.otp_totp.models import TOTPDevice
from unfold.widgets import UnfoldAdminTextInputWidget

from accounts import pairing, second_factor, throttle
from accounts.admin.history import record
from accounts.admin.scope import page, use_own_language


class CodeForm(forms.Form):
    code = forms.CharField(
        label=gettext_lazy("Code"),
        max_length=30,
        widget=UnfoldAdminTextInputWidget(
            {"autocomplete": "one-time-code", "autocapitalize": "none", "autofocus": True}
        ),
    )

    def __init__(self, request: HttpRequest, app: TOTPDevice) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.app = app

    def clean_code(self) -> None:
        try:
            second_factor.check(self.app, self.cleaned_data["code"])
        except second_factor.WrongCode as error:
            raise forms.ValidationError(str(error)) from None


def limiting_failures(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """A POST counts as a failure, unless its answer is a redirect."""

    @wraps(view)
    def limited(request: HttpRequest, *args: Any) -> HttpResponse:
        if request.method != "POST":
            return view(request, *args)
        # Count the attempt first and refund it on success, so that simultaneous guesses cannot all pass.
        # Logins have their own count, so that a revoked phone does not lock its owner out.
        client = f"login {throttle.client_address(request)}"
        if wait := throttle.spend(client):
            text = ngettext(
                "Too many failed logins. Try again in %(seconds)s second.",
                "Too many failed logins. Try again in %(seconds)s seconds.",
                wait,
            )
            shown = {"title": gettext("Please wait"), "message": text % {"seconds": wait}}
            response = render(request, "console/error.html", shown, status=429)
            response["Retry-After"] = str(wait)
            return response
        response = view(request, *args)
        if response.status_code == 302:
            throttle.refund(client)
        return response

    return limited


@never_cache
def second_step(request: HttpRequest) -> HttpResponse:
    """Where a session that has given only its password is sent, however it logged in."""
    if not request.user.is_staff:
        return redirect_to_login(_next_page(request), reverse("admin:login"))
    use_own_language(request)
    if "log_out" in request.POST:
        logout(request)
        return redirect("admin:login")
    if second_factor.is_passed(request):
        return redirect(_next_page(request))
    app = second_factor.app_of(request.user.pk)
    return _ask_for_code(request, app) if app else _enrol(request, "second_step")


def own_settings(request: HttpRequest) -> HttpResponse:
    app = second_factor.app_of(request.user.pk)
    is_replacing = app and "another" in request.GET and request.session.get("replacing") == app.pk
    return _change(request, app) if app and not is_replacing else _enrol(request, "second_factor")


@limiting_failures
def _ask_for_code(request: HttpRequest, app: TOTPDevice) -> HttpResponse:
    form, before = CodeForm(request, app), second_factor.recovery_codes_left(app.user_id)
    if not form.is_valid():
        return page(request, "second_step", gettext("Enter your code"), form=form)
    second_factor.mark_passed(request, app)
    if (left := second_factor.recovery_codes_left(app.user_id)) < before:
        record(request, [request.user], "Used a recovery code.")
        text = gettext(
            "Recovery codes left: %(left)s. "
            "To use another app or get new codes, choose Second factor in your account's menu."
        )
        messages.warning(request, text % {"left": left})
    return redirect(_next_page(request))


def _enrol(request: HttpRequest, template: str) -> HttpResponse:
    """Not limited: the key is on the page, so there is nothing to guess."""
    app = second_factor.app_to_enrol(request)
    form = CodeForm(request, app)
    if not form.is_valid():
        qr, key = pairing.qr_svg(app.config_url), second_factor.typed_key(app)
        return page(
            request,
            template,
            gettext("Set up a second factor"),
            form=form,
            qr=qr,
            key=key,
            link=app.config_url,
        )
    codes = second_factor.confirm(app)
    second_factor.mark_passed(request, app)
    record(request, [request.user], "Set up a second factor.")
    return _show_codes(request, codes)


def _show_codes(request: HttpRequest, codes: list[str]) -> HttpResponse:
    """Show the recovery codes, with a link to the page that the login was on its way to."""
    return page(
        request, "second_factor", gettext("Second factor"), codes="\n".join(codes), onward=_next_page(request)
    )


@limiting_failures
def _change(request: HttpRequest, app: TOTPDevice) -> HttpResponse:
    form = CodeForm(request, app)
    if not form.is_valid():
        left = second_factor.recovery_codes_left(app.user_id)
        return page(
            request,
            "second_factor",
            gettext("Second factor"),
            form=form,
            left=left,
            required=settings.PULS_REQUIRE_2FA,
        )
    if "another" in request.POST or ("remove" in request.POST and settings.PULS_REQUIRE_2FA):
        # The present app holds until the new one is confirmed.
        request.session["replacing"] = app.pk
        return redirect(f"{reverse('admin:second_factor')}?another")
    if "remove" not in request.POST:
        record(request, [request.user], "Made new recovery codes.")
        return _show_codes(request, second_factor.new_recovery_codes(app.user_id))
    second_factor.clear(app.user)
    record(request, [request.user], "Removed the second factor.")
    messages.success(request, gettext("The second factor is removed."))
    return redirect("admin:second_factor")


def _next_page(request: HttpRequest) -> str:
    target = request.GET.get("next", "")
    is_ours = target.startswith("/") and url_has_allowed_host_and_scheme(target, None)
    return target if is_ours else reverse("admin:index")
