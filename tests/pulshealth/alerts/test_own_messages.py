"""Each relative's own address."""

import pytest
from django.contrib.auth.models import User

from accounts.models import Grant, Preferences
from ingest import catalog
from pulshealth.models import Channel
from tests.support import factories as f
from tests.support.alerts import MINE, ago, fall, relative, set_up_mail, watch
from tests.support.clients import Phone
from tests.support.console import words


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
