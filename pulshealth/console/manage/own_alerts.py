"""Messages to me: a login's own e-mail address or ntfy topic, and whom it is told about."""

import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext, ngettext

from accounts import preferences
from accounts.access import Access, allowed_people
from accounts.admin.history import record
from accounts.admin.scope import page
from accounts.models import HistoryEntry, Person, Preferences
from pulshealth.alerts import recipients, sending
from pulshealth.console.manage.channel_forms import valid_topic
from pulshealth.console.manage.channels import origin_of, send_test
from pulshealth.models import Channel, Delivery, Relay, Subscription

CHOICES = ("alerts", "weekly")
# How long after a dose is due a login can be reminded of it.
REMINDER_MINUTES = (0, 15, 30, 45, 60, 90, 120, 180, 240)
# So that no login can have the household's server write to strangers in bulk.
TESTS_AN_HOUR = 10
_ASKED = "Asked for a test message."


def own_alerts(request: HttpRequest) -> HttpResponse:
    people = list(allowed_people(request.user, Access.VIEW))
    channels = list(Channel.objects.filter(login=request.user.pk).select_related("relay"))
    by_relay = {channel.relay_id: channel for channel in channels}
    ways = [(relay, by_relay.get(relay.pk)) for relay in Relay.objects.order_by("kind")]
    confirmed = {channel.relay.kind: channel for channel in channels if channel.relay and channel.tested_at}
    chosen = {row.person_id: row for row in Subscription.objects.filter(login=request.user.pk)}
    ticked = _ticked_boxes(chosen.values(), confirmed)
    if request.method == "POST":
        for relay, channel in ways:
            if request.POST.get("by") == relay.kind:
                _change_address(request, relay, channel)
        if "choose" in request.POST:
            _choose(request, people, confirmed, ticked)
        return redirect(request.path)
    failed = Delivery.objects.filter(channel__login=request.user.pk, attempts__gt=0).last()
    return page(
        request,
        "own_alerts",
        gettext("Messages to me"),
        ways=ways,
        people=[(person, chosen.get(person.pk)) for person in people],
        confirmed=list(confirmed.values()),
        ticked=ticked,
        reminder_choices=[(minutes, _reminder_label(minutes)) for minutes in REMINDER_MINUTES],
        error=sending.cause_for(failed.error, request.user.is_superuser) if failed and failed.error else "",
    )


def _reminder_label(minutes: int) -> str:
    if not minutes:
        return gettext("When a dose is due")
    hours, rest = divmod(minutes, 60)
    if rest:
        label = ngettext(
            "If not logged after %(count)d minute", "If not logged after %(count)d minutes", minutes
        )
        return label % {"count": minutes}
    label = ngettext("If not logged after %(count)d hour", "If not logged after %(count)d hours", hours)
    return label % {"count": hours}


def _ticked_boxes(subscriptions: Iterable[Subscription], confirmed: dict[str, Channel]) -> str:
    """The page's ticked boxes and chosen reminders, such as "alerts:3 reminders:3:30 with_readings:email"."""
    boxes = []
    for subscription in subscriptions:
        boxes += [f"{name}:{subscription.person_id}" for name in CHOICES if getattr(subscription, name)]
        if subscription.reminders:
            boxes.append(f"reminders:{subscription.person_id}:{subscription.remind_after_minutes}")
    boxes += [f"with_readings:{kind}" for kind, channel in confirmed.items() if channel.with_readings]
    return " ".join(boxes)


def _change_address(request: HttpRequest, relay: Relay, channel: Channel | None) -> None:
    code = "".join(request.POST.get("code", "").split())
    if "address" in request.POST:
        _send_code(request, relay)
    elif channel and "remove" in request.POST:
        with transaction.atomic():
            record(request, [channel], "Removed the channel.")
            recipients.remove_channel(channel)
        messages.success(request, gettext("Removed."))
    elif channel and "cancel" in request.POST:
        with transaction.atomic():
            Channel.objects.filter(pk=channel.pk).update(new_address="", code="")
    elif channel and channel.code and constant_time_compare(code, channel.code):
        _confirm(request, channel)
    else:
        messages.error(request, gettext("That is not the code of the latest test."))


@transaction.atomic
def _confirm(request: HttpRequest, channel: Channel) -> None:
    """Make the tested address the channel's. Its waiting messages, its log and its choices stay."""
    now = timezone.now()
    Channel.objects.filter(pk=channel.pk).update(
        address=channel.new_address, new_address="", code="", tested_at=now
    )
    # What the old address refused need not wait for its next try.
    Delivery.objects.filter(channel=channel, next_try__gt=now, attempts__gt=0).update(next_try=now)
    # The messages are written without a browser, whose language has given the units so far.
    # The channel has the language itself, so that the login's pages go on following the browser.
    if not Preferences.objects.filter(login=request.user.pk).exists():
        preferences.for_language(request.headers.get("Accept-Language", ""), request.user.pk).save()
    record(request, [channel], "Confirmed the address.")
    messages.success(request, gettext("Confirmed. Choose below whom you are told about."))


def _send_code(request: HttpRequest, relay: Relay) -> None:
    """Send a test with a code. Until that is entered, messages go where they went before."""
    address, name = request.POST["address"].strip(), request.user.get_username()
    try:
        (validate_email if relay.kind == Relay.Kind.EMAIL else valid_topic)(address)
    except ValidationError as error:
        return messages.error(request, gettext("Nothing was sent. %(cause)s") % {"cause": error.messages[0]})
    asked = HistoryEntry.objects.filter(who=name, what=_ASKED, time__gt=timezone.now() - timedelta(hours=1))
    if asked.count() >= TESTS_AN_HOUR:
        return messages.error(
            request, gettext("Nothing was sent. That was too many tests; try again in an hour.")
        )
    channel = Channel(
        name=f"{name[:80]} by {relay.get_kind_display()}",
        login_id=request.user.pk,
        relay=relay,
        address=address,
        code=f"{secrets.randbelow(10**8):08}",
        household=False,
        language=preferences.current().language,
        origin=origin_of(request),
    )
    with transaction.atomic():
        record(request, [channel], _ASKED)
    if send_test(request, channel):
        with transaction.atomic():
            tested = {
                "name": channel.name,
                "language": channel.language,
                "origin": channel.origin,
                "code": channel.code,
                "new_address": address,
            }
            Channel.objects.update_or_create(
                login_id=request.user.pk,
                relay=relay,
                defaults=tested,
                create_defaults={**tested, "household": False},
            )
    return None


@transaction.atomic
def _choose(request: HttpRequest, people: list[Person], confirmed: dict[str, Channel], ticked: str) -> None:
    """Save the boxes that differ from what the page showed, so that an older tab undoes no change."""
    shown = request.POST.get("ticked", ticked).split()
    for person in people:
        edits = _reminder_edits(request, person, shown)
        for name in CHOICES:
            is_wanted = str(person.pk) in request.POST.getlist(name)
            if is_wanted != (f"{name}:{person.pk}" in shown):
                edits[name] = is_wanted
        if edits:
            Subscription.objects.update_or_create(login_id=request.user.pk, person=person, defaults=edits)
    kinds = request.POST.getlist("with_readings")
    for kind, channel in confirmed.items():
        # A tick that names no kind is for every channel.
        is_wanted = kind in kinds or "on" in kinds
        if is_wanted != (f"with_readings:{kind}" in shown):
            Channel.objects.filter(pk=channel.pk).update(with_readings=is_wanted)
    Channel.objects.filter(login=request.user.pk).update(language=preferences.current().language)
    record(request, [request.user], "Changed which messages they get.")
    messages.success(request, gettext("Saved."))


def _reminder_edits(request: HttpRequest, person: Person, shown: list[str]) -> dict[str, int]:
    """The fields of the person's Subscription to change, if the menu differs from what the page showed."""
    chosen = request.POST.get(f"reminders-{person.pk}")
    prefix = f"reminders:{person.pk}:"
    if chosen == "" and any(choice.startswith(prefix) for choice in shown):
        return {"reminders": False}
    for minutes in REMINDER_MINUTES:
        if chosen == str(minutes) and f"{prefix}{minutes}" not in shown:
            return {"reminders": True, "remind_after_minutes": minutes}
    return {}
