"""Reminders of the doses on a medicine list. The person lives in Berlin, and times here are in UTC."""

from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from accounts.models import Grant, Person
from ingest.care import doses
from ingest.instants import from_datetime
from pulshealth.alerts import delivery
from pulshealth.alerts.sending import NotSent
from pulshealth.models import BackupEvent, Subscription
from tests.support import factories as f
from tests.support.alerts import MINE, relative, set_up_mail, watch
from tests.support.console import words
from tests.support.forms import form_with
from tests.support.pillbox import list_medicine


@pytest.fixture
def at(monkeypatch):
    """Sets the clock, and returns that instant."""

    def at(time, day="2025-01-15"):
        moment = datetime.fromisoformat(f"{day}T{time}").replace(tzinfo=UTC)
        monkeypatch.setattr(timezone, "now", lambda: moment)
        return from_datetime(moment)

    return at


@pytest.fixture(autouse=True)
def household(console, mailbox, channel, person, at):
    set_up_mail(console, mailbox)
    person.time_zone = "Europe/Berlin"
    person.save()
    at("05:00")


def remind(mailbox, person, minutes=0, **choices):
    return relative(mailbox, "one@example.net", person, **{f"reminders-{person.pk}": minutes}, **choices)


def bodies(mailbox):
    return [mail.get_body(["plain"]).get_content() for mail in mailbox.received]


def test_one_message_for_a_time_of_day_on_the_own_channel_only(person, mailbox, hook, console, at):
    list_medicine(person, "Ramipril")
    list_medicine(person, "Metformin")
    remind(mailbox, person)
    relative(mailbox, "alerts-only@example.net", person, alerts=person.pk)
    counts = []
    for time in ("06:59", "07:00", "07:01", "18:59", "19:00"):
        at(time)
        watch()
        counts.append(len(mailbox.received))
    assert counts == [0, 1, 1, 1, 2]
    assert (set(mailbox.recipients), hook.received) == ({"one@example.net"}, [])
    assert mailbox.received[0]["Subject"] == f"{person}: Medicine due"
    assert "8:00" in bodies(mailbox)[0] and "Ramipril" not in mailbox.received[0].as_string()
    for log in ("/admin/alerts/", f"/admin/people/{person.pk}/alerts/"):
        assert "Nothing so far" in words(console.get(log))


def test_the_link_leads_to_today_which_a_viewer_can_open(person, mailbox, at):
    list_medicine(person)
    client, _ = remind(mailbox, person)
    at("07:00")
    watch()
    path = f"/admin/people/{person.pk}/today/"
    assert f"http://testserver{path}" in bodies(mailbox)[0].split()
    assert client.get(path).status_code == 200


def test_a_carer_is_told_after_their_time_of_what_is_still_not_logged(person, mailbox, at):
    ramipril, metformin = list_medicine(person, "Ramipril"), list_medicine(person, "Metformin")
    remind(mailbox, person, 30, with_readings="on")
    doses.log_scheduled(person.pk, [(ramipril, at("07:00"))], "taken", "mum", None)
    at("07:29")
    watch()
    assert not mailbox.received
    at("07:30")
    watch()
    evening = at("19:00")
    doses.log_scheduled(person.pk, [(ramipril, evening), (metformin, evening)], "skipped", "mum", None)
    at("19:30")
    watch()
    (body,) = bodies(mailbox)
    assert "is not logged yet. Not logged: Metformin 5 mg." in body and "Ramipril" not in body


def test_old_ones_do_not_pile_up_while_the_server_is_off(person, mailbox, at):
    list_medicine(person, hours=(8, 12, 12.5))
    remind(mailbox, person)
    at("11:45", "2025-01-18")
    watch()
    (body,) = bodies(mailbox)
    assert body.count("Medicine is due") == 2 and "12:00" in body and "12:30" in body


@pytest.mark.parametrize("change", ["nothing", "logged", "too old", "moved", "grant", "login", "choice"])
def test_a_retry_checks_again(person, mailbox, at, monkeypatch, change):
    def refuse(channel, message):
        raise NotSent("The mail server is down.")

    key = list_medicine(person)
    _, login = remind(mailbox, person)
    due_us = at("07:00")
    with monkeypatch.context() as patch:
        patch.setattr(delivery, "send", refuse)
        watch()
    at("07:05")
    {
        "nothing": lambda: None,
        "logged": lambda: doses.log_scheduled(person.pk, [(key, due_us)], "taken", "mum", None),
        "too old": lambda: at("08:01"),
        "moved": lambda: Person.objects.update(time_zone="America/New_York"),
        "grant": lambda: Grant.objects.all().delete(),
        "login": lambda: User.objects.filter(pk=login.pk).update(is_active=False),
        "choice": lambda: Subscription.objects.update(reminders=False),
    }[change]()
    watch()
    assert len(mailbox.received) == (1 if change == "nothing" else 0)


# In spring 2:30 is skipped, and the dose is due at 3:30. In autumn it comes at 0:30 and 1:30 UTC.
@pytest.mark.parametrize(("day", "expected"), [("2025-03-30", "01:30"), ("2025-10-26", "00:30")])
def test_a_night_when_the_clocks_change_has_one_message(person, mailbox, at, day, expected):
    list_medicine(person, hours=[2.5])
    remind(mailbox, person)
    sent = []
    for time in ("00:00", "00:30", "01:00", "01:30", "02:00", "02:30", "03:30"):
        at(time, day)
        watch()
        sent += [time] * (len(mailbox.received) - len(sent))
    assert sent == [expected]


def test_none_for_a_dose_whose_entry_a_restore_may_have_lost(person, mailbox, at):
    list_medicine(person, hours=(8, 8.5))
    remind(mailbox, person)
    at("07:10")
    BackupEvent.objects.create(kind=BackupEvent.Kind.RESTORE, created_at=timezone.now())
    at("07:30")
    watch()
    (body,) = bodies(mailbox)
    assert "8:30" in body and "8:00" not in body


def test_an_older_tab_or_a_made_up_choice_changes_no_reminder(person, mailbox):
    client, _ = remind(mailbox, person, 30)
    menu, stranger = f"reminders-{person.pk}", f.PersonFactory()
    older = form_with(client.get(MINE), "choose") | {"choose": ""}
    assert older[menu] == ["30"]
    client.post(MINE, older | {menu: "60"})
    client.post(MINE, older)
    client.post(MINE, older | {menu: "-5", f"reminders-{stranger.pk}": "0"})
    assert list(Subscription.objects.values_list("reminders", "remind_after_minutes")) == [(True, 60)]
    client.post(MINE, older | {menu: ""})
    assert not Subscription.objects.get().reminders
