"""The second factor of a login: an authenticator app, and recovery codes for when that is lost."""

import math
from base64 import b32encode
from contextlib import suppress

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

RECOVERY_CODES = 10
# Somebody may begin on their phone, log in on a laptop, and then finish on the phone.
_UNFINISHED_KEPT = 5
# The session holds the id of the app that it was checked against, so a new app ends other sessions' passes.
_SESSION_KEY = "second_factor"


class WrongCode(Exception):
    """The message is shown on the form."""


def app_of(user_id: int | None) -> TOTPDevice | None:
    return TOTPDevice.objects.filter(user=user_id, confirmed=True).first()


def is_passed(request: HttpRequest) -> bool:
    """Whether this session has given the code that its login needs, if it needs one."""
    if app := app_of(request.user.pk):
        return request.session.get(_SESSION_KEY) == app.pk
    return not settings.PULS_REQUIRE_2FA


def mark_passed(request: HttpRequest, app: TOTPDevice) -> None:
    request.session.cycle_key()
    request.session[_SESSION_KEY] = app.pk


def app_to_enrol(request: HttpRequest) -> TOTPDevice:
    """One for each session, so that nobody else who knows the password has seen its key."""
    with suppress(TOTPDevice.DoesNotExist):
        return TOTPDevice.objects.get(
            user=request.user.pk, pk=request.session.get("enrolling"), confirmed=False
        )
    with transaction.atomic():
        unfinished = TOTPDevice.objects.filter(user=request.user.pk, confirmed=False)
        unfinished.filter(pk__in=unfinished.order_by("-pk").values("pk")[_UNFINISHED_KEPT:]).delete()
        app = TOTPDevice.objects.create(user_id=request.user.pk, name="app", confirmed=False)
    request.session["enrolling"] = app.pk
    return app


def typed_key(app: TOTPDevice) -> str:
    key = b32encode(app.bin_key).decode()
    return " ".join(key[start : start + 4] for start in range(0, len(key), 4))


def check(app: TOTPDevice, typed: str) -> None:
    """Use up a code of the app, or a recovery code. Each wrong one doubles the wait before the next try."""
    code = "".join(typed.split()).replace("-", "").lower()
    is_from_app = len(code) == app.digits or not app.confirmed
    devices = (
        TOTPDevice.objects.filter(pk=app.pk) if is_from_app else StaticDevice.objects.filter(user=app.user_id)
    )
    # The error is raised outside the transaction, which must keep the count of failures.
    with transaction.atomic():
        device = devices.select_for_update().first()
        _, blocked = device.verify_is_allowed() if device else (True, None)
        if device and device.verify_token(code):
            return
    if blocked:
        wait = math.ceil((blocked["locked_until"] - timezone.now()).total_seconds())
        text = gettext("After a wrong code there is a wait. Try again in %(seconds)s s.")
        raise WrongCode(text % {"seconds": max(wait, 1)})
    raise WrongCode(gettext("That code is wrong, or was used already."))


@transaction.atomic
def confirm(app: TOTPDevice) -> list[str]:
    """Make this the login's one app, and return new recovery codes."""
    TOTPDevice.objects.filter(pk=app.pk).update(confirmed=True)
    TOTPDevice.objects.filter(user=app.user_id).exclude(pk=app.pk).delete()
    return new_recovery_codes(app.user_id)


@transaction.atomic
def new_recovery_codes(user_id: int) -> list[str]:
    StaticDevice.objects.filter(user=user_id).delete()
    device = StaticDevice.objects.create(user_id=user_id, name="recovery codes")
    codes = [device.token_set.create(token=StaticToken.random_token()).token for _ in range(RECOVERY_CODES)]
    return [f"{code[:4]}-{code[4:]}" for code in codes]


def recovery_codes_left(user_id: int) -> int:
    return StaticToken.objects.filter(device__user=user_id).count()


@transaction.atomic
def clear(user: User) -> None:
    for model in (TOTPDevice, StaticDevice):
        model.objects.filter(user=user).delete()
