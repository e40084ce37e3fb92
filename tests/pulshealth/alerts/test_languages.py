"""A message is in its recipient's language, and what is stored is in nobody's."""

import re
from datetime import UTC, datetime

import pytest
from django.test import Client
from django.utils import timezone

from accounts.models import Grant, HistoryEntry, Person, Preferences
from ingest import catalog
from pulshealth.alerts import recipients
from pulshealth.models import BackupEvent, Channel, Delivery, Rule
from tests.support import factories
from tests.support.alerts import MINE, add_rule, ago, fall, set_up_mail, watch
from tests.support.console import words
from tests.support.forms import form_with
from tests.support.pillbox import list_medicine

GERMAN = {"Accept-Language": "de-DE"}
GERMAN_CAUTION = "Dies ist kein Notrufdienst und kein Medizinprodukt."
SPANISH_CAUTION = "Esto no es un servicio de emergencias ni un producto sanitario."
ADD_NTFY = "/admin/alerts/channels/add/?by=ntfy"


def body(mail):
    return mail.get_body(["plain"]).get_content()


@pytest.fixture
def german_relative(console, mailbox, person, channel):
    """A viewer who has never saved preferences, and has confirmed an address from a German browser."""
    set_up_mail(console, mailbox)
    login = factories.LoginFactory(username="uta")
    Grant.objects.create(login=login, person=person)
    client = Client(headers=GERMAN)
    client.force_login(login)
    client.post(MINE, {"by": "email", "address": "uta@example.net"})
    test = mailbox.received.pop()
    assert test["Subject"] == "PulsHealth: ein Test"
    client.post(MINE, {"by": "email", "code": re.search(r"diesen Code ein: (\d{8})", body(test))[1]})
    return client


def test_each_recipient_of_one_alert_has_their_own_language(german_relative, person, phone, mailbox, hook):
    german_relative.post(MINE, {"choose": "", "alerts": person.pk})
    phone.send(fall(hours=1))
    watch()
    assert GERMAN_CAUTION in body(mailbox.received[0])
    assert "This is not an emergency service" in hook.received[0]["message"]

    Preferences.objects.filter(login__username="uta").update(language="es")
    phone.send(fall(minutes=5))
    watch()
    assert SPANISH_CAUTION in body(mailbox.received[1])


def test_without_a_choice_pages_follow_the_browser_and_messages_the_last_save(
    german_relative, person, mailbox
):
    spanish = {"Accept-Language": "es"}
    assert "Mensajes para mí" in words(german_relative.get(MINE, headers=spanish))
    german_relative.post(MINE, {"choose": "", "weekly": person.pk}, headers=spanish)
    watch()
    assert "Ningún teléfono ha sincronizado." in body(mailbox.received[0])


def test_a_summary_and_a_reminder_are_in_german(german_relative, person, mailbox, monkeypatch):
    Person.objects.update(time_zone="UTC")
    monkeypatch.setattr(timezone, "now", lambda: datetime(2025, 1, 15, 5, tzinfo=UTC))
    list_medicine(Person.objects.get(), "Ramipril")
    german_relative.post(MINE, {"choose": "", "weekly": person.pk, f"reminders-{person.pk}": 0})
    watch()
    monkeypatch.setattr(timezone, "now", lambda: datetime(2025, 1, 15, 8, tzinfo=UTC))
    watch()
    summary, reminder = mailbox.received
    assert "Vom 6. Jan. 2025 bis zum 15. Jan. 2025." in body(summary)
    assert GERMAN_CAUTION in body(reminder)


def test_a_shared_channel_starts_in_the_admins_language_and_its_test_is_in_its_own(console, hook):
    form = form_with(console.get(ADD_NTFY, headers=GERMAN), "language")
    assert form["language"] == ["de"]
    form |= {"name": "Casa", "server": f"http://127.0.0.1:{hook.server_port}", "topic": "casa"}
    path = console.post(ADD_NTFY, form | {"language": "es"}, headers=GERMAN)["Location"]
    page = console.post(path, {"test": ""}, headers=GERMAN, follow=True)
    assert "Der Test wurde gesendet." in words(page)
    assert hook.received[0]["title"] == "PulsHealth: una prueba"
    assert hook.received[0]["message"].startswith("Las alertas llegarán aquí.")
    assert hook.received[0]["message"].endswith(SPANISH_CAUTION)


def test_an_earlier_channel_stays_english_until_another_language_is_chosen(console, channel, hook):
    path = f"/admin/alerts/channels/{channel.pk}/"
    older = form_with(console.get(path, headers=GERMAN), "language")
    assert older["language"] == ["en"]
    console.post(path, older, headers=GERMAN)
    console.post(path, {"test": ""}, headers=GERMAN)
    console.post(path, older | {"language": "es"})
    console.post(path, older | {"name": "Kitchen"})
    console.post(path, {"test": ""})
    assert hook.subjects() == ["PulsHealth: a test", "PulsHealth: una prueba"]


def test_a_webhook_has_the_channels_numbers_and_the_same_fields(phone, person, channel, hook, console):
    Channel.objects.update(language="de", with_readings=True)
    add_rule(console, person, f"{catalog.QUANTITY}BodyMass", "above", "72,5")
    phone.send(factories.quantity(73.4, ago(hours=1), type=f"{catalog.QUANTITY}BodyMass"))
    watch()
    (message,) = hook.received
    assert "73,4 kg" in message["message"] and "72,5 kg" in message["message"]
    assert (message["version"], message["type"]) == ("1.0", "info")


def test_a_subject_that_is_not_ascii_arrives_whole(german_relative, console, person, phone, mailbox, hook):
    name = "Großmutter Müller-Ibáñez aus Überlingen, geborene Núñez de Peñalara y Cañizares"
    Person.objects.update(label=name)
    console.post("/admin/alerts/servers/?by=ntfy", {"server": f"http://127.0.0.1:{hook.server_port}"})
    german_relative.post(MINE, {"by": "ntfy", "address": "uta"})
    german_relative.post(MINE, {"by": "ntfy", "code": re.search(r"\d{8}", hook.received.pop()["message"])[0]})
    german_relative.post(MINE, {"choose": "", "weekly": person.pk})
    watch()
    (by_ntfy,) = hook.subjects()
    assert by_ntfy.startswith(f"{name}: ")
    assert mailbox.received[0]["Subject"] == by_ntfy


def test_a_stored_error_is_english_and_is_shown_in_the_readers_language(console, phone, channel, hook):
    Channel.objects.update(language="es")
    hook.status = 302
    phone.send(fall(hours=1))
    watch()
    assert Delivery.objects.get().error.endswith("Use the address that it leads to.")
    page = console.get("/admin/", headers=GERMAN)
    assert "Der Dienst hat mit einer Weiterleitung geantwortet." in words(page)

    console.post("/admin/dismiss/", {"key": f"channel:{Delivery.objects.get().pk}"}, headers=GERMAN)
    assert "redirect" not in words(console.get("/admin/"))


def test_names_that_the_server_makes_up_are_stored_in_english(german_relative, console, person, settings):
    settings.PULS_ALERT_URL = Channel.objects.get(name="Family").url
    german_relative.post(MINE, {"choose": "", "alerts": person.pk})
    page = words(console.get(f"/admin/people/{person.pk}/alerts/", headers=GERMAN))
    assert "gehen an: Family, Haushalt, uta per E-Mail." in page
    assert [channel.name for channel in recipients.all_channels()] == ["Family", "Household", "uta by e-mail"]


def test_the_history_names_a_restore_in_english(console):
    restore = BackupEvent.objects.create(kind=BackupEvent.Kind.RESTORE, data_from=timezone.now())
    console.post("/admin/restored/", headers=GERMAN)
    entry = HistoryEntry.objects.get(what="Reviewed the restore.")
    assert entry.subject == f"Restore {restore.created_at:%Y-%m-%d}"


@pytest.mark.parametrize("language", ["en", "de"])
def test_a_rules_value_takes_a_comma_or_a_point(console, person, language):
    for typed in ("72,5", "73.5", "1,200"):
        add_rule(console, person, f"{catalog.QUANTITY}BodyMass", "above", typed, accept_language=language)
    assert list(Rule.objects.values_list("value", flat=True)) == [72.5, 73.5]
