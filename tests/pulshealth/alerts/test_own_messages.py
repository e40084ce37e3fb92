"""Each relative's own address."""

import re

import pytest
from django.contrib.auth.models import User

from accounts.models import Grant, Preferences
from ingest import catalog
from pulshealth.models import Channel
from tests.support import factories as f
from tests.support.alerts import MINE, ago, fall, relative, set_up_mail, watch
from tests.support.clients import Phone
from tests.support.console import words
from tests.support.forms import form_with


@pytest.fixture(autouse=True)
def mail_server(console, mailbox, channel):
    set_up_mail(console, mailbox)


def test_siblings_are_told_of_their_parent_and_of_nobody_else(phone, person, mailbox, hook):
    other = f.PersonFactory()
    both = [person.pk, other.pk]
    relative(mailbox, "one@example.net", person, alerts=both)
    _, login = relative(mailbox, "two@example.net", person, other, alerts=person.pk, with_readings="on")
    relative(mailbox, "unconfirmed@example.net", person, confirm=False, alerts=both)
    Preferences.objects.filter(login=login).update(glucose="mmol/L")
    phone.send(f.quantity(45, ago(hours=1), type=catalog.GLUCOSE))
    Phone(other).send(fall(hours=1))
    watch()
    assert (mailbox.recipients, len(hook.received)) == (["one@example.net", "two@example.net"], 2)
    first, second = (mail.get_body(["plain"]).get_content() for mail in mailbox.received)
    assert "below" not in first and "2.5 mmol/L (below 3 mmol/L)" in second


@pytest.mark.parametrize(
    "end", [lambda: Grant.objects.all().delete(), lambda: User.objects.update(is_active=False)]
)
def test_it_ends_with_the_grant_or_the_login_even_for_what_is_waiting(phone, person, mailbox, later, end):
    relative(mailbox, "one@example.net", person, alerts=person.pk)
    for minutes in (20, 10):
        phone.send(f.quantity(45, ago(minutes=minutes), type=catalog.GLUCOSE))
        watch()
    end()
    later(hours=2)
    phone.send(fall(minutes=1))
    watch()
    assert len(mailbox.received) == 1


def test_a_login_gives_only_an_address_or_a_topic_and_few_tests(console, person, mailbox, hook):
    console.post("/admin/alerts/servers/?by=ntfy", {"server": f"http://127.0.0.1:{hook.server_port}"})
    client, _ = relative(mailbox, "one@example.net", person)
    for by, address in (("email", "a@example.net&smtp=elsewhere"), ("ntfy", "x?mode=cloud")):
        assert "Nothing was sent" in words(client.post(MINE, {"by": by, "address": address}, follow=True))
    for _ in range(11):
        client.post(MINE, {"by": "ntfy", "address": "own-topic"})
    assert [one["topic"] for one in hook.received] == ["own-topic"] * 9
    own = Channel.objects.exclude(login=None).first()
    assert "one@example.net" not in console.get(f"/admin/alerts/channels/{own.pk}/", follow=True).text


def ask_for_code(client, mailbox, address):
    client.post(MINE, {"by": "email", "address": address})
    mailbox.recipients.pop()
    return re.search(r"\d{8}", mailbox.received.pop().get_body(["plain"]).get_content())[0]


def test_the_old_address_holds_until_the_new_code_is_entered(console, phone, person, mailbox, later):
    client, login = relative(mailbox, "old@example.net", person, alerts=person.pk)
    code = ask_for_code(client, mailbox, "new@example.net")
    for minutes in (20, 10):
        phone.send(f.quantity(45, ago(minutes=minutes), type=catalog.GLUCOSE))
        watch()
    assert mailbox.recipients == ["old@example.net"]
    assert "Messages go to old@example.net until you enter the code" in words(client.get(MINE))

    # The second reading is still waiting for the end of the hour.
    client.post(MINE, {"by": "email", "code": code})
    later(hours=2)
    watch()
    assert mailbox.recipients == ["old@example.net", "new@example.net"]
    assert words(console.get("/admin/alerts/")).count(f"To {login} by e-mail: sent") == 2


def test_a_mistyped_address_can_be_cancelled(phone, person, mailbox):
    client, _ = relative(mailbox, "old@example.net", person, alerts=person.pk)
    code = ask_for_code(client, mailbox, "mistyped@example.net")
    client.post(MINE, {"by": "email", "cancel": ""})
    client.post(MINE, {"by": "email", "code": code})
    phone.send(fall(minutes=1))
    watch()
    assert mailbox.recipients == ["old@example.net"]


def test_the_log_keeps_who_was_told_when_the_channel_is_removed(console, phone, person, mailbox):
    client, login = relative(mailbox, "one@example.net", person, alerts=person.pk)
    phone.send(fall(minutes=1))
    watch()
    client.post(MINE, {"by": "email", "remove": ""})
    assert not Channel.objects.filter(login=login).exists()
    assert f"To {login} by e-mail: sent" in words(console.get("/admin/alerts/"))


def test_each_channel_shows_whether_it_includes_readings(console, phone, person, mailbox, hook, channel):
    channel.delete()
    console.post("/admin/alerts/servers/?by=ntfy", {"server": f"http://127.0.0.1:{hook.server_port}"})
    client, _ = relative(mailbox, "one@example.net", person, alerts=person.pk, with_readings="on")
    client.post(MINE, {"by": "ntfy", "address": "own-topic"})
    client.post(MINE, {"by": "ntfy", "code": re.search(r"\d{8}", hook.received.pop()["message"])[0]})
    form = form_with(client.get(MINE), "choose")
    assert form["with_readings"] == ["email"]

    client.post(MINE, form | {"choose": "", "with_readings": "ntfy"})
    phone.send(f.quantity(45, ago(hours=1), type=catalog.GLUCOSE))
    watch()
    assert "45 mg/dL" in hook.received[0]["message"]
    assert "45 mg/dL" not in mailbox.received[0].get_body(["plain"]).get_content()
