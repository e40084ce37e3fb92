"""Messages to me: a login's own e-mail address or ntfy topic, and whom it is told about."""

import secrets
from datetime import timedelta

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from accounts import preferences
from accounts.access import Access, allowed_people
from accounts.admin.history import record
from accounts.admin.scope import page
from accounts.models import HistoryEntry, Person
from pulshealth.alerts import recipients
from pulshealth.console.manage.channel_forms import valid_topic
from pulshealth.console.manage.channels import origin_of, send_test
from pulshealth.models import Channel, Delivery, Relay, Subscription

CHOICES = ("alerts", "weekly")
# So that no login can have the household's server write to strangers in bulk.
TESTS_AN_HOUR = 10
_ASKED = "Asked for a test message."


def own_alerts(request: HttpRequest) -> HttpResponse:
    people = list(allowed_people(request.user, Access.VIEW))
    own = {one.relay_id: one for one in Channel.objects.filter(login=request.user.pk)}
    ways = [(relay, own.get(relay.pk)) for relay in Relay.objects.order_by("kind")]
    if request.method == "POST":
        for relay, channel in ways:
            if request.POST.get("by") == relay.kind:
                _change_address(request, relay, channel)
        if "choose" in request.POST:
            _choose(request, people)
        return redirect(request.path)
    chosen = {one.person_id: one for one in Subscription.objects.filter(login=request.user.pk)}
    failed = Delivery.objects.filter(channel__login=request.user.pk, attempts__gt=0).last()
    return page(
        request,
        "own_alerts",
        "Messages to me",
        ways=ways,
        people=[(person, chosen.get(person.pk)) for person in people],
        is_reachable=any(channel.tested_at for channel in own.values()),
        with_readings=any(channel.with_readings for channel in own.values()),
        error=failed.error if failed else "",
    )


def _change_address(request: HttpRequest, relay: Relay, channel: Channel | None) -> None:
    if "address" in request.POST:
        _send_code(request, relay, channel)
    elif channel and "remove" in request.POST:
        recipients.remove_channel(channel)
        messages.success(request, "Removed.")
    elif (
        channel
        and channel.code
        and constant_time_compare("".join(request.POST.get("code", "").split()), channel.code)
    ):
        with transaction.atomic():
            Channel.objects.filter(pk=channel.pk).update(tested_at=timezone.now(), code="")
            # The messages are written without a browser, whose language has given the units so far.
            preferences.current().save()
            record(request, [channel], "Confirmed the address.")
        messages.success(request, "Confirmed. Choose below whom you are told about.")
    else:
        messages.error(request, "That is not the code of the latest test.")


def _send_code(request: HttpRequest, relay: Relay, earlier: Channel | None) -> None:
    """An address is kept only if its test was sent."""
    address, name = request.POST["address"].strip(), request.user.get_username()
    try:
        (validate_email if relay.kind == Relay.Kind.EMAIL else valid_topic)(address)
    except ValidationError as error:
        return messages.error(request, f"Nothing was sent. {error.messages[0]}")
    asked = HistoryEntry.objects.filter(who=name, what=_ASKED, time__gt=timezone.now() - timedelta(hours=1))
    if asked.count() >= TESTS_AN_HOUR:
        return messages.error(request, "Nothing was sent. That was too many tests; try again in an hour.")
    channel = Channel(
        name=f"{name[:80]} by {relay.get_kind_display()}",
        login_id=request.user.pk,
        relay=relay,
        address=address,
        code=f"{secrets.randbelow(10**8):08}",
        household=False,
        origin=origin_of(request),
    )
    with transaction.atomic():
        record(request, [channel], _ASKED)
    if send_test(request, channel, f"To get alerts here, enter this code in the console: {channel.code}"):
        with transaction.atomic():
            if earlier:
                recipients.remove_channel(earlier)
            channel.save()
    return None


@transaction.atomic
def _choose(request: HttpRequest, people: list[Person]) -> None:
    for person in people:
        wanted = {name: str(person.pk) in request.POST.getlist(name) for name in CHOICES}
        Subscription.objects.update_or_create(login_id=request.user.pk, person=person, defaults=wanted)
    Channel.objects.filter(login=request.user.pk).update(with_readings="with_readings" in request.POST)
    messages.success(request, "Saved.")
