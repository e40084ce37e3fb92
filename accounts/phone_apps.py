"""The apps that can send data, and what to enter into each. docs/senders.md gives the reasons."""

import json
import shlex
from typing import Any
from urllib.parse import quote, urlencode

from django.db.models import TextChoices
from django.utils.translation import gettext, gettext_lazy, gettext_noop

from accounts import pairing
from accounts.models import Person


class App(TextChoices):
    PULSHEALTH = "pulshealth", gettext_lazy("PulsHealth, on an iPhone")
    AUTO_EXPORT = "auto_export", gettext_lazy("Health Auto Export, on an iPhone")
    HEALTH_CONNECT = "health_connect", gettext_lazy("HC Webhook or Life Dashboard, on Android")
    READINGS = "readings", gettext_lazy("A Shortcut, a scale or a script")


ROUTES = {
    App.PULSHEALTH: "/v1/batches",
    App.AUTO_EXPORT: "/v1/senders/health-auto-export",
    App.HEALTH_CONNECT: "/v1/senders/health-connect",
    App.READINGS: "/v1/readings",
}
# Name, data type, period, and how often. One automation sends one data type.
# The app gets the English name, since it sends that in a header.
_AUTOMATIONS = (
    (gettext_noop("Measurements"), "healthmetrics", "none", "hours"),
    (gettext_noop("Workouts"), "workouts", "none", "hours"),
    (gettext_noop("Last week's measurements"), "healthmetrics", "previous7Days", "days"),
    (gettext_noop("Last week's workouts"), "workouts", "previous7Days", "days"),
)


def set_up(app: App, address: str, secret: str, person: Person) -> dict[str, Any]:
    """The context of the app's template, templates/console/apps/<app>.html."""
    url, bearer = address + ROUTES[app], f"Bearer {secret}"
    if app == App.PULSHEALTH:
        link = pairing.pairing_link(address, secret, person.uuid)
        return {"link": link, "qr": pairing.qr_svg(link)}
    shown: dict[str, Any] = {"url": url, "bearer": bearer}
    if app == App.AUTO_EXPORT:
        links = {name: _automation_link(url, bearer, name, *settings) for name, *settings in _AUTOMATIONS}
        shown["automations"] = [(gettext(name), link, pairing.qr_svg(link)) for name, link in links.items()]
    if app == App.HEALTH_CONNECT:
        # A browser sends the fragment to no server, and leaves it out of a referrer.
        shown["qr"] = pairing.qr_svg(f"{url}/settings#{secret}")
    if app == App.READINGS:
        example = json.dumps({"type": "weight", "value": 72.5, "unit": "kg"})
        headers = ["-H", f"Authorization: {bearer}", "-H", "Content-Type: application/json"]
        shown["curl"] = shlex.join(["curl", *headers, "-d", example, url])
    return shown


def _automation_link(url: str, bearer: str, name: str, data_type: str, period: str, every: str) -> str:
    settings = {
        "url": url,
        "name": name,
        "headers": f"Authorization,{bearer}",
        "format": "json",
        "datatype": data_type,
        "period": period,
        "interval": "minutes",
        "aggregatedata": "true",
        "aggregatesleep": "false",
        "exportversion": "v2",
        "batchrequests": "true",
        "syncinterval": every,
        "syncquantity": 1,
        "enabled": "true",
    }
    return "com.HealthExport://automation?" + urlencode(settings, quote_via=quote)
