"""The pages on which an admin sets up shared channels, and the servers for everyone's own."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy

from accounts.admin.history import record
from accounts.admin.scope import page, require_admin
from pulshealth.alerts import recipients, sending
from pulshealth.alerts.messages import for_test
from pulshealth.console.manage import channel_forms
from pulshealth.models import Channel, Relay

_FORMS: dict[str, tuple[Any, Any]] = {
    "email": (gettext_lazy("Add an e-mail channel"), channel_forms.EmailForm),
    "ntfy": (gettext_lazy("Add an ntfy channel"), channel_forms.NtfyForm),
    "url": (gettext_lazy("Add a channel by its address"), channel_forms.UrlForm),
}
_RELAY_FORMS: dict[str, tuple[Any, type[channel_forms.AddressForm]]] = {
    Relay.Kind.EMAIL: (gettext_lazy("The e-mail server"), channel_forms.MailServerForm),
    Relay.Kind.NTFY: (gettext_lazy("The ntfy server"), channel_forms.NtfyServerForm),
}


def add(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    title, form_class = _FORMS.get(request.GET.get("by", ""), _FORMS["url"])
    form = form_class(request.POST or None)
    if not form.is_valid():
        return page(request, "channel", title, form=form)
    with transaction.atomic():
        # A double click would otherwise send every message twice.
        same = Channel.objects.filter(url=form.url, name=form.cleaned_data["name"]).first()
        channel = same or Channel.objects.create(url=form.url, origin=origin_of(request), **form.settings())
        record(request, [channel], "Added the channel.")
    messages.success(request, gettext("Added. Send a test to see that it works."))
    return redirect("admin:channel", channel.pk)


def edit(request: HttpRequest, channel_pk: int) -> HttpResponse:
    require_admin(request)
    same = Channel.objects.filter(pk=channel_pk, login=None)
    if not (channel := same.first()):
        messages.info(request, gettext("That channel has been removed."))
        return redirect("admin:alerts")
    if "test" in request.POST:
        if send_test(request, channel):
            with transaction.atomic():
                same.update(tested_at=timezone.now())
        return redirect(request.path)
    if "remove" in request.POST and channel.url:
        with transaction.atomic():
            record(request, [channel], "Removed the channel.")
            recipients.remove_channel(channel)
        return redirect("admin:alerts")
    initial = vars(channel) | {"language": channel.language or settings.LANGUAGE_CODE}
    form = channel_forms.ChannelForm(request.POST or None, initial=initial)
    if not form.is_valid():
        return page(request, "channel", channel.label, form=form, channel=channel)
    with transaction.atomic():
        same.update(**form.edits())
        record(request, [channel], "Changed the channel.")
    return redirect("admin:alerts")


def relay(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    if (kind := request.GET.get("by", "email")) not in _RELAY_FORMS:
        raise Http404
    title, form_class = _RELAY_FORMS[kind]
    earlier, form = Relay.objects.filter(kind=kind).first(), form_class(request.POST or None)
    if earlier and "remove" in request.POST:
        with transaction.atomic():
            for channel in Channel.objects.filter(relay=earlier):
                recipients.remove_channel(channel)
            record(request, [earlier], "Removed it.")
            earlier.delete()
        return redirect("admin:alerts")
    if not form.is_valid():
        return page(request, "relay", title, form=form, relay=earlier)
    host = form.cleaned_data.get("host") or form.cleaned_data["server"]
    with transaction.atomic():
        saved, _ = Relay.objects.update_or_create(kind=kind, defaults={"url": form.url, "host": host})
        record(request, [saved], f"Set it to {host}.")
    messages.success(
        request, gettext("Saved. Every login can now give its own address under Messages to me.")
    )
    return redirect("admin:own_alerts")


def send_test(request: HttpRequest, channel: Channel) -> bool:
    try:
        sending.send(channel, for_test(channel))
    except sending.NotSent as failure:
        cause = sending.cause_for(str(failure), request.user.is_superuser)
        messages.error(request, gettext("The test was not sent. %(cause)s") % {"cause": cause})
        return False
    messages.success(request, gettext("The test was sent. Check that it arrived."))
    return True


def origin_of(request: HttpRequest) -> str:
    return f"{request.scheme}://{request.get_host()}"
