"""The pages on which an admin adds, tests, changes and removes a channel."""

from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from django import forms
from django.contrib import messages
from django.core.validators import RegexValidator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from unfold import widgets

from accounts.admin.history import record
from accounts.admin.scope import page, require_admin
from pulshealth.alerts import delivery, raising, sending
from pulshealth.models import Channel


def _text(label: str, help_text: str = "", secret: bool = False, **options: Any) -> forms.CharField:
    widget = (
        widgets.UnfoldAdminPasswordWidget(attrs={"autocomplete": "new-password"})
        if secret
        else widgets.UnfoldAdminTextInputWidget()
    )
    return forms.CharField(label=label, help_text=help_text, max_length=2000, widget=widget, **options)


class ChannelForm(forms.ModelForm):
    """Edits a channel. Its URL cannot be changed, since it is never shown again."""

    class Meta:
        model = Channel
        fields = ["name", "household", "with_readings"]
        widgets = {
            "name": widgets.UnfoldAdminTextInputWidget,
            **dict.fromkeys(["household", "with_readings"], widgets.UnfoldBooleanWidget),
        }
        help_texts = {
            "name": "Everyone with a login sees this name beside their rules.",
            "household": "It gets the alerts of every rule that has no channel of its own.",
            "with_readings": "Values and the names of medications then pass through this service.",
        }


class NewChannelForm(ChannelForm):
    def apprise_url(self, **values: Any) -> str:
        raise NotImplementedError

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            self.instance.url = self.apprise_url(**self.cleaned_data)
            try:
                sending.parse(self.instance.url)
            except sending.NotSent as error:
                self.add_error(None, str(error))
        return self.cleaned_data


class UrlForm(NewChannelForm):
    address = _text("Apprise URL", "Such as pover://user@token. It is not shown again.", secret=True)

    def apprise_url(self, **values: Any) -> str:
        return str(values["address"])


class EmailForm(NewChannelForm):
    to = forms.EmailField(widget=widgets.UnfoldAdminEmailInputWidget)
    sender = forms.EmailField(label="From", widget=widgets.UnfoldAdminEmailInputWidget)
    host = _text("SMTP server", validators=[RegexValidator(r"^[\w.-]+\Z", "Give only a host name.")])
    port = forms.IntegerField(
        initial=587, min_value=1, max_value=65535, widget=widgets.UnfoldAdminIntegerFieldWidget
    )
    mode = forms.ChoiceField(
        label="Encryption",
        choices=[
            ("starttls", "STARTTLS, usual on port 587"),
            ("ssl", "TLS, usual on port 465"),
            ("insecure", "None"),
        ],
        widget=widgets.UnfoldAdminSelectWidget,
    )
    user = _text("User name", required=False)
    password = _text("Password", secret=True, required=False, strip=False)

    def apprise_url(self, **values: Any) -> str:
        names = {"to": "to", "from": "sender", "smtp": "host", "mode": "mode"}
        query = urlencode({name: values[field] for name, field in names.items()}, quote_via=quote)
        login = f"{quote(values['user'], '')}:{quote(values['password'], '')}@" if values["user"] else ""
        scheme = "mailto" if values["mode"] == "insecure" else "mailtos"
        return f"{scheme}://{login}{values['host']}:{values['port']}?{query}"


class NtfyForm(NewChannelForm):
    server = _text(
        "Server",
        initial="https://ntfy.sh",
        validators=[
            RegexValidator(r"^https?://[\w.-]+(:\d{1,5})?/?\Z", "Give an address such as https://ntfy.sh.")
        ],
    )
    topic = _text(
        "Topic",
        "On a public server, whoever guesses it can read the messages. It is not shown again.",
        validators=[RegexValidator(r"^[A-Za-z0-9_-]{1,64}\Z", "Use up to 64 letters, digits, - and _.")],
    )
    token = _text("Access token", secret=True, required=False)

    def apprise_url(self, **values: Any) -> str:
        server = urlsplit(values["server"])
        login = f"&auth=token&token={quote(values['token'], '')}" if values["token"] else ""
        scheme = "ntfys" if server.scheme == "https" else "ntfy"
        return f"{scheme}://{server.netloc}/{values['topic']}?mode=private&image=no{login}"


_FORMS: dict[str, tuple[str, type[NewChannelForm]]] = {
    "email": ("Add an e-mail channel", EmailForm),
    "ntfy": ("Add an ntfy channel", NtfyForm),
    "url": ("Add a channel by its Apprise URL", UrlForm),
}


def add(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    title, form_class = _FORMS.get(request.GET.get("by", ""), _FORMS["url"])
    form = form_class(
        request.POST or None, instance=Channel(origin=f"{request.scheme}://{request.get_host()}")
    )
    if not form.is_valid():
        return page(request, "channel", title, form=form)
    with transaction.atomic():
        # A double click would otherwise send every message twice.
        channel = (
            Channel.objects.filter(url=form.instance.url, name=form.instance.name).first() or form.save()
        )
        record(request, [channel], "Added the channel.")
    messages.success(request, "Added. Send a test to see that it works.")
    return redirect("admin:channel", channel.pk)


def edit(request: HttpRequest, channel_pk: int) -> HttpResponse:
    require_admin(request)
    channel = Channel.objects.filter(pk=channel_pk).first()
    if channel is None:
        messages.info(request, "That channel has been removed.")
        return redirect("admin:alerts")
    if "test" in request.POST:
        _send_test(request, channel)
        return redirect(request.path)
    if "remove" in request.POST and channel.url:
        with transaction.atomic():
            record(request, [channel], "Removed the channel.")
            raising.remove_channel(channel)
        return redirect("admin:alerts")
    title, form = str(channel), ChannelForm(request.POST or None, instance=channel)
    if not form.is_valid():
        return page(request, "channel", title, form=form, channel=channel)
    with transaction.atomic():
        record(request, [form.save()], "Changed the channel.")
    return redirect("admin:alerts")


def _send_test(request: HttpRequest, channel: Channel) -> None:
    link = delivery.origin(channel) + reverse("admin:alerts")
    body = f"Alerts will arrive here.\n\n{link}\n\n{delivery.CAUTION}"
    try:
        sending.send(channel, "PulsHealth: a test", body)
        with transaction.atomic():
            Channel.objects.filter(pk=channel.pk).update(tested_at=timezone.now())
        messages.success(request, "The test was sent. Check that it arrived.")
    except sending.NotSent as failure:
        messages.error(request, f"The test was not sent. {failure}")
