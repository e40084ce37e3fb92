"""Messages about intimate types reach only those who may see them."""

import pytest

from accounts.models import Grant, TargetRange
from pulshealth.alerts.watcher import Watcher
from pulshealth.models import Alert, Rule
from tests.support import factories, intimate
from tests.support.alerts import add_rule, ago, fall, relative, set_up_mail, watch
from tests.support.console import words


@pytest.fixture
def carer(console, mailbox, channel, person):
    """Two relatives get alerts and summaries with readings. Returns the one who may not see intimate data."""
    set_up_mail(console, mailbox)
    wanted = {"alerts": person.pk, "with_readings": "on"}
    _, partner = relative(mailbox, "partner@example.net", person, **wanted)
    Grant.objects.filter(login=partner).update(intimate=True)
    client, login = relative(mailbox, "carer@example.net", person, **wanted)
    Grant.objects.filter(login=login).update(carer=True)
    return client


def told_of(word, mailbox):
    messages = zip(mailbox.recipients, mailbox.received, strict=True)
    return [address for address, mail in messages if word in mail.get_body(["plain"]).get_content()]


def drinks():
    return factories.quantity(6, ago(hours=1), type=intimate.DRINKS)


@pytest.mark.parametrize("kind", ["above", "outside", "missing"])
def test_an_alert_goes_to_no_shared_channel_and_no_other_relative(
    kind, carer, console, person, phone, mailbox, hook, channel, later
):
    if kind == "outside":
        TargetRange.objects.create(person=person, identifier=intimate.DRINKS, high=2)
        Rule.objects.create(person=person, kind=kind, channel=channel)
    else:
        add_rule(console, person, intimate.DRINKS, kind, 1)
    phone.send(drinks(), fall(hours=1))
    later(hours=30)
    watch()
    assert told_of("Alcoholic", mailbox) == ["partner@example.net"]
    assert sorted(told_of("Fall", mailbox)) == ["carer@example.net", "partner@example.net"]
    assert "Fall" in str(hook.received) and "Alcoholic" not in str(hook.received)
    rules = f"/admin/people/{person.pk}/alerts/"
    assert "Fall:" in words(carer.get(rules)) and "Alcoholic" not in carer.get(rules).text
    assert "To login" in words(console.get(rules)) and "Alcoholic" in words(console.get(rules))


def test_a_waiting_alert_is_dropped_when_the_box_is_unticked(carer, console, person, phone, mailbox):
    add_rule(console, person, intimate.DRINKS, "above", 1)
    phone.send(drinks(), fall(hours=1))
    Watcher().raise_alerts()
    Grant.objects.update(intimate=False)
    watch()
    assert told_of("Alcoholic", mailbox) == [] and len(told_of("Fall", mailbox)) == 2


def test_a_carer_who_saves_the_rules_neither_changes_nor_silences_one(carer, console, person, phone, mailbox):
    add_rule(console, person, intimate.DRINKS, "above", 1)
    phone.send(drinks())
    carer.post(f"/admin/people/{person.pk}/alerts/", {Rule.objects.get().key: "remove", "fall": "off"})
    watch()
    assert Alert.objects.get(identifier=intimate.DRINKS).ended_at is None
    assert told_of("Alcoholic", mailbox) == ["partner@example.net"]


def test_the_weekly_summary_is_written_for_its_reader(carer, person, phone, mailbox):
    person.subscription_set.update(weekly=True)
    phone.send(*intimate.entries())
    watch()
    assert len(told_of("From ", mailbox)) == 2
    assert told_of("Pelvic Pain", mailbox) == told_of("Alcoholic", mailbox) == ["partner@example.net"]


def test_the_weekly_summary_says_what_it_leaves_out(carer, person, phone, mailbox):
    person.subscription_set.update(weekly=True)
    phone.send(factories.category("PelvicPain", 4, ago(hours=1)))
    watch()
    assert told_of("not shared with you", mailbox) == ["carer@example.net"]


def test_the_log_says_why_a_shared_channel_was_not_told(console, person, phone, channel):
    add_rule(console, person, intimate.DRINKS, "above", 1)
    phone.send(drinks())
    watch()
    log = words(console.get(f"/admin/people/{person.pk}/alerts/"))
    assert "Not sent: no shared channel carries intimate data" in log
