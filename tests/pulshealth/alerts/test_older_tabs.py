"""Saving a page that was opened before someone else's change keeps that change."""

import pytest

from pulshealth.alerts import rules
from pulshealth.models import Channel, Subscription
from tests.support import factories
from tests.support.alerts import MINE, relative, set_up_mail
from tests.support.forms import form_with


def test_an_older_rules_tab_saves_only_its_own_change(console, person, channel):
    path = f"/admin/people/{person.pk}/alerts/"
    older = form_with(console.get(path), "fall")
    console.post(path, older | {"skipped": "household", "fall": channel.pk, "silent": "off"})
    assert console.post(path, older | {"trend": "household"}).status_code == 302
    saved = {rule.key: (rule.enabled, rule.channel_id) for rule in rules.of(person)}
    assert saved["skipped"] == saved["trend"] == (True, None)
    assert (saved["fall"], saved["silent"]) == ((True, channel.pk), (False, None))


def test_an_older_alerts_tab_keeps_the_rules_about_the_server(console, channel):
    console.post("/admin/alerts/", {"disk": "off"})
    older = form_with(console.get("/admin/alerts/"), "disk")
    console.post("/admin/alerts/", older | {"disk": "household"})
    console.post("/admin/alerts/", older | {"backup": "off"})
    assert {rule.key: rule.enabled for rule in rules.of(None)} == {"backup": False, "disk": True}


def test_a_channel_that_was_removed_since_does_not_stop_the_save(console, person, channel):
    path = f"/admin/people/{person.pk}/alerts/"
    console.post(path, {"fall": channel.pk})
    older = form_with(console.get(path), "fall")
    channel.delete()
    assert console.post(path, older | {"trend": "household"}).status_code == 302
    assert {"fall", "trend"} <= {rule.key for rule in rules.of(person) if rule.enabled}


def test_renaming_a_channel_in_an_older_tab_does_not_widen_it(console, channel):
    Channel.objects.update(with_readings=True)
    path = f"/admin/alerts/channels/{channel.pk}/"
    older = form_with(console.get(path), "name")
    unticked = {name: value for name, value in older.items() if name not in ("household", "with_readings")}
    console.post(path, unticked)
    console.post(path, older | {"name": "Kitchen"})
    assert Channel.objects.values_list("name", "household", "with_readings").get() == (
        "Kitchen",
        False,
        False,
    )


@pytest.mark.usefixtures("channel")
def test_an_older_tab_of_messages_to_me_saves_only_its_own_change(console, person, mailbox):
    set_up_mail(console, mailbox)
    other = factories.PersonFactory()
    client, login = relative(mailbox, "one@example.net", person, other, with_readings="on")
    older = form_with(client.get(MINE), "choose") | {"choose": ""}
    client.post(MINE, older | {"alerts": person.pk, "with_readings": []})
    client.post(MINE, older | {"weekly": other.pk})
    chosen = Subscription.objects.order_by("person").values_list("person", "alerts", "weekly")
    assert list(chosen) == [(person.pk, True, False), (other.pk, False, True)]
    assert not Channel.objects.get(login=login).with_readings
