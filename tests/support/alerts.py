"""Rules, readings that alert, and the watcher."""

import re
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from accounts.models import Grant
from ingest import catalog
from pulshealth.alerts import delivery, recipients
from pulshealth.alerts.watcher import Watcher
from tests.support import factories as f


def ago(**length):
    """In epoch milliseconds."""
    return int((timezone.now() - timedelta(**length)).timestamp() * 1000)


def watch():
    """One round of the watcher, in this thread."""
    Watcher().raise_alerts()
    for channel in recipients.all_channels():
        delivery.deliver(channel)


def fall(**length):
    return f.quantity(1, ago(**length), type=catalog.FALLS)


def add_rule(console, person, identifier, kind, value, days=7, **headers):
    form = {"add": "", "identifier": identifier, "kind": kind, "value": value, "days": days}
    form["destination"] = "household"
    return console.post(f"/admin/people/{person.pk}/alerts/", form, headers=headers)


MINE = "/admin/alerts/mine/"


def set_up_mail(console, mailbox):
    form = {"sender": "home@example.net", "host": "127.0.0.1", "port": mailbox.port, "mode": "insecure"}
    assert console.post("/admin/alerts/servers/?by=email", form).status_code == 302


def relative(mailbox, address, *people, confirm=True, **choices):
    """A viewer of these people who has given an address."""
    (client := Client()).force_login(login := f.LoginFactory())
    Grant.objects.bulk_create(Grant(login=login, person=person) for person in people)
    client.post(MINE, {"by": "email", "address": address})
    code = re.search(r"\d{8}", mailbox.received.pop().get_body(["plain"]).get_content())[0]
    client.post(MINE, {"by": "email", "code": code if confirm else "0"})
    client.post(MINE, {"choose": "", **choices})
    mailbox.recipients.clear()
    return client, login
