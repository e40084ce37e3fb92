"""A scale's readings do not pass for the phone's syncing."""

import pytest

from accounts.models import Grant, Person
from tests.support import bodies, factories
from tests.support.alerts import relative, set_up_mail, watch
from tests.support.clients import Phone
from tests.support.console import logged_in, words
from tests.support.days import scheduled
from tests.support.server import USER


def weigh(scale):
    bodies.deliver(scale, bodies.READINGS, {"type": "weight", "value": 72.5, "unit": "kg"})


def carers_home(person):
    grant = Grant.objects.create(login=factories.LoginFactory(), person=person, carer=True)
    return words(logged_in(grant.login).get("/admin/"))


def summary(console, mailbox, person):
    set_up_mail(console, mailbox)
    relative(mailbox, "one@example.net", person, weekly=person.pk)
    watch()
    return " ".join(mailbox.received[-1].get_body(["plain"]).get_content().split())


def test_the_summary_and_a_carers_home_say_that_the_phone_is_silent(console, mailbox, person, phone, later):
    phone.send(factories.quantity(1))
    later(days=6, hours=1)
    weigh(Phone(person))
    said = summary(console, mailbox, person)
    assert "The phone is not syncing, so recent days are missing." in said
    assert "To watch: No new data from the phone. It last synced on" in said
    assert "No new data from the phone for 6 days" in carers_home(person)


def test_a_scale_alone_is_not_called_a_phone(console, mailbox, person):
    weigh(Phone(person))
    assert "No phone has synced. Other data last arrived" in summary(console, mailbox, person)
    home = carers_home(person)
    assert "No phone has synced yet. Other data last arrived" in home and "No new data" not in home


def test_another_app_on_the_phone_is_syncing(console, mailbox, person, phone):
    bodies.deliver(phone, bodies.AUTO_EXPORT, bodies.EVERYTHING[bodies.AUTO_EXPORT])
    assert "The phone is syncing." in summary(console, mailbox, person)


@pytest.mark.parametrize("tokens", ["one device token", "PULS_TOKEN", "PULS_TOKEN and a scale's own"])
def test_a_silent_phone_alerts_whichever_token_the_scale_has(channel, hook, settings, later, tokens):
    settings.PULS_TOKEN = "shared-sync"
    person = factories.PersonFactory(uuid=USER)
    phone = Phone(person) if tokens == "one device token" else Phone(secret="shared-sync")
    phone.send(factories.quantity(1))
    later(days=6)
    weigh(Phone(person) if "own" in tokens else phone)
    watch()
    assert Person.objects.count() == 1
    assert [subject.endswith("phone is silent") for subject in hook.subjects()] == [True]


def test_a_medicine_has_not_stopped_because_the_phone_is_silent(person, phone, later):
    phone.send(*(scheduled("taken", age) for age in range(1, 20)))
    later(days=6)
    weigh(Phone(person))
    assert "No entries of a regular medicine" not in carers_home(person)
