"""The forms that make an Apprise URL: for a shared channel, or for a server that logins use."""

from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode, urlsplit

from django import forms
from django.conf import settings
from django.core.validators import RegexValidator
from django.utils.translation import gettext_lazy, pgettext_lazy
from unfold import widgets

from accounts import preferences
from pulshealth.alerts import sending
from pulshealth.models import Relay

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

valid_topic = RegexValidator(
    r"^[A-Za-z0-9_-]{1,64}\Z", gettext_lazy("Use up to 64 letters, digits, - and _.")
)


def _text(
    label: "StrOrPromise", help_text: "StrOrPromise" = "", secret: bool = False, **options: Any
) -> forms.CharField:
    widget = (
        widgets.UnfoldAdminPasswordWidget(attrs={"autocomplete": "new-password"})
        if secret
        else widgets.UnfoldAdminTextInputWidget()
    )
    return forms.CharField(label=label, help_text=help_text, max_length=2000, widget=widget, **options)


class ChannelForm(forms.Form):
    """Edits a channel. Its URL cannot be changed, since it is never shown again."""

    name = forms.CharField(
        label=gettext_lazy("Name"),
        max_length=100,
        help_text=gettext_lazy("Everyone with a login sees this name beside their rules."),
        show_hidden_initial=True,
        widget=widgets.UnfoldAdminTextInputWidget,
    )
    household = forms.BooleanField(
        label=gettext_lazy("A household channel"),
        help_text=gettext_lazy("It gets the alerts of every rule that has no channel of its own."),
        initial=True,
        show_hidden_initial=True,
        required=False,
        widget=widgets.UnfoldBooleanWidget,
    )
    with_readings = forms.BooleanField(
        label=gettext_lazy("Include readings"),
        help_text=gettext_lazy("Values and the names of medications then pass through this service."),
        show_hidden_initial=True,
        required=False,
        widget=widgets.UnfoldBooleanWidget,
    )
    language = forms.ChoiceField(
        label=gettext_lazy("Language"),
        help_text=gettext_lazy("Its messages are written in this language."),
        choices=lambda: settings.LANGUAGES,
        initial=lambda: preferences.current().language,
        show_hidden_initial=True,
        required=False,
        widget=widgets.UnfoldAdminSelectWidget,
    )

    def settings(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ChannelForm.base_fields}

    def edits(self) -> dict[str, Any]:
        """The settings that differ from what the page showed, so that an older tab undoes no change."""
        edits = {}
        for name, value in self.settings().items():
            if name in self.changed_data or self[name].html_initial_name not in self.data:
                edits[name] = value
        return edits


class AddressForm(forms.Form):
    """Once it is valid, `url` is the Apprise URL."""

    url = ""

    def apprise_url(self, **values: Any) -> str:
        raise NotImplementedError

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            self.url = self.apprise_url(**self.cleaned_data)
            try:
                sending.parse(
                    self.url.replace(Relay.ADDRESS, "a@example.net" if "host" in self.fields else "a")
                )
            except sending.NotSent as error:
                self.add_error(None, sending.translated(str(error)))
        return self.cleaned_data


class UrlForm(ChannelForm, AddressForm):
    field_order = ["name", "household", "with_readings", "language"]
    address = _text(
        gettext_lazy("Apprise URL or webhook"),
        gettext_lazy("Such as pover://user@token, or https://… It is not shown again."),
        secret=True,
    )

    def apprise_url(self, **values: Any) -> str:
        return str(values["address"])


class MailServerForm(AddressForm):
    sender = forms.EmailField(
        label=pgettext_lazy("e-mail", "From"), widget=widgets.UnfoldAdminEmailInputWidget
    )
    host = _text(
        gettext_lazy("SMTP server"),
        validators=[RegexValidator(r"^[\w.-]+\Z", gettext_lazy("Give only a host name."))],
    )
    port = forms.IntegerField(
        label=gettext_lazy("Port"),
        initial=587,
        min_value=1,
        max_value=65535,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
    )
    mode = forms.ChoiceField(
        label=gettext_lazy("Encryption"),
        choices=[
            ("starttls", gettext_lazy("STARTTLS, usual on port 587")),
            ("ssl", gettext_lazy("TLS, usual on port 465")),
            ("insecure", pgettext_lazy("encryption", "None")),
        ],
        widget=widgets.UnfoldAdminSelectWidget,
    )
    user = _text(gettext_lazy("User name"), required=False)
    password = _text(gettext_lazy("Password"), secret=True, required=False, strip=False)

    def apprise_url(self, **values: Any) -> str:
        names = {"from": "sender", "smtp": "host", "mode": "mode"}
        query = urlencode({name: values[field] for name, field in names.items()}, quote_via=quote)
        login = f"{quote(values['user'], '')}:{quote(values['password'], '')}@" if values["user"] else ""
        to = quote(values["to"], "") if "to" in values else Relay.ADDRESS
        scheme = "mailto" if values["mode"] == "insecure" else "mailtos"
        return f"{scheme}://{login}{values['host']}:{values['port']}?{query}&to={to}"


class EmailForm(ChannelForm, MailServerForm):
    to = forms.EmailField(label=pgettext_lazy("e-mail", "To"), widget=widgets.UnfoldAdminEmailInputWidget)
    field_order = ["name", "household", "with_readings", "language", "to"]


class NtfyServerForm(AddressForm):
    server = _text(
        gettext_lazy("Server"),
        initial="https://ntfy.sh",
        validators=[
            RegexValidator(
                r"^https?://[\w.-]+(:\d{1,5})?/?\Z", gettext_lazy("Give an address such as https://ntfy.sh.")
            )
        ],
    )
    token = _text(gettext_lazy("Access token"), secret=True, required=False)

    def apprise_url(self, **values: Any) -> str:
        server = urlsplit(values["server"])
        login = f"&auth=token&token={quote(values['token'], '')}" if values["token"] else ""
        scheme = "ntfys" if server.scheme == "https" else "ntfy"
        return f"{scheme}://{server.netloc}/{values.get('topic', Relay.ADDRESS)}?mode=private&image=no{login}"


class NtfyForm(ChannelForm, NtfyServerForm):
    topic = _text(
        pgettext_lazy("ntfy", "Topic"),
        gettext_lazy("On a public server, whoever guesses it can read the messages. It is not shown again."),
        validators=[valid_topic],
    )
    field_order = ["name", "household", "with_readings", "language", "server", "topic"]
