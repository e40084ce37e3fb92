"""Lasting conditions: their warnings in the console, and a message at their start and their end."""

from datetime import timedelta

from django.test import Client
from django.utils import timezone

from accounts import tokens
from accounts.models import Person, Token
from pulshealth.models import BackupEvent, Channel, Rule
from tests.support import factories as f
from tests.support.alerts import add_rule, ago, watch
from tests.support.clients import Phone, ndjson
from tests.support.console import words


def last_seen(**length):
    Token.objects.update(last_seen=timezone.now() - timedelta(**length), label="Blue")


def test_a_silent_phone_alerts_when_it_starts_and_when_it_ends(console, person, phone, channel, hook):
    for hours, messages in ((47, 0), (49, 1), (70, 1)):
        last_seen(hours=hours)
        watch()
        assert len(hook.received) == messages
        for path in ("/admin/", f"/admin/people/{person.pk}/"):
            assert "Blue has been silent" in words(console.get(path))
    last_seen(hours=0)
    watch()
    watch()
    assert hook.subjects() == [f"{person}: Blue is silent", f"{person}: Blue is silent (ended)"]
    page = words(console.get("/admin/alerts/"))
    assert "To Family: sent at" in page and "Its end to Family: sent at" in page


def test_a_new_phone_in_place_of_a_revoked_one_is_no_warning(console, person, phone):
    phone.send(deviceID="old")
    Phone(person).send(deviceID="new")
    assert "2 devices" in words(console.get("/admin/"))
    tokens.revoke(Token.objects.filter(pk=phone.token.pk))
    assert "2 devices" not in words(console.get("/admin/"))


def test_without_a_phone_home_says_that_none_is_paired(console, phone, channel, hook, later):
    phone.send()
    tokens.revoke(Token.objects.all())
    later(days=3)
    watch()
    page = words(console.get("/admin/"))
    assert "No phone is paired" in page and "silent" not in page and not hook.received


def test_refusals_alert_from_the_third_and_clear_with_a_success(console, person, phone, channel, hook):
    for messages in (0, 0, 1, 1):
        phone.post(b"{}")
        watch()
        assert len(hook.received) == messages
    assert "batchID" in words(console.get("/admin/")) and "batchID" not in str(hook.received)
    phone.send()
    watch()
    assert "refused," not in words(console.get("/admin/"))
    assert hook.subjects()[1:] == [f"{person}: Batches keep being refused (ended)"]


def test_a_stuck_type_is_not_hidden_by_others_that_sync(console, phone, channel, hook, later):
    stuck = f.new_uuid()
    for _ in range(3):
        phone.post(b"{}", {"X-Batch-ID": stuck})
        phone.send()
        later(hours=2)
    watch()
    assert "3 batches were refused" in words(console.get("/admin/")) and len(hook.received) == 1
    phone.post(ndjson(batchID=stuck))
    assert "refused," not in words(console.get("/admin/"))


def test_a_warning_is_dismissed_for_one_login_until_it_has_ended(console, person, phone, channel):
    other = Client()
    other.force_login(f.LoginFactory(is_superuser=True))
    last_seen(hours=20)
    form = {"key": f"silent:{person.pk}:{phone.token.pk}", "next": "//example.net/"}
    assert f'value="{form["key"]}"' in console.get("/admin/").text
    for _ in range(2):
        assert console.post("/admin/dismiss/", form)["Location"] == "/admin/"
    watch()
    assert ["silent" in words(one.get("/admin/")) for one in (console, other)] == [False, True]
    last_seen(hours=0)
    watch()
    last_seen(hours=20)
    assert "silent" in words(console.get("/admin/"))


def test_backups_that_fail_or_are_overdue(console, phone, channel, hook, settings):
    settings.PULS_BACKUP_KEEP = 3
    phone.send(f.quantity(1))
    watch()
    assert not hook.received
    BackupEvent.objects.create(kind="daily", error="The disk is read-only.")
    watch()
    Person.objects.update(created_at=timezone.now() - timedelta(3))
    watch()
    assert hook.subjects() == [f"PulsHealth server: The backup {state}" for state in ("failed", "is overdue")]
    assert "read-only" in hook.received[0]["message"]


def test_a_disk_near_the_limit_alerts_once_and_can_be_switched_off(console, channel, hook, monkeypatch):
    def with_free(gigabytes):
        monkeypatch.setattr("shutil.disk_usage", lambda folder: (100e9, 0, gigabytes * 1e9))
        monkeypatch.setattr(
            "pathlib.Path.stat", lambda path, **options: type("Stat", (), {"st_dev": 1, "st_mode": 0o40700})
        )
        watch()
        return len(hook.received)

    assert list(map(with_free, (5.1, 4.9, 5.1, 4.9, 8))) == [0, 1, 1, 1, 2]
    console.post("/admin/alerts/", {"disk": "off"})
    assert with_free(1) == 2 and "only 1.0 GB free of 100 GB" in words(console.get("/admin/"))


def test_no_reading_for_some_days(console, person, phone, channel, hook):
    phone.send(f.quantity(70, ago(days=4), type=f.WEIGHT))
    for days in (3, 5):
        add_rule(console, person, f.WEIGHT, "missing", days)
    watch()
    assert "no reading of Body Weight for 4 days" in words(console.get("/admin/"))
    phone.send(f.quantity(70, ago(hours=1), type=f.WEIGHT))
    watch()
    title = f"{person}: No reading of Body Weight"
    assert hook.subjects() == [title, f"{title} (ended)"]


def test_a_new_channel_hears_of_present_conditions_but_no_past_readings(person, phone, channel, hook):
    Channel.objects.update(household=False)
    phone.send(*f.a_worrying_day(ago(hours=20)))
    last_seen(days=3)
    watch()
    Channel.objects.update(household=True)
    watch()
    assert hook.subjects() == [f"{person}: Blue is silent"]


def test_an_end_that_is_no_recovery_says_so(console, person, phone, channel, hook, later):
    phone.send(f.quantity(70, ago(days=4), type=f.WEIGHT))
    add_rule(console, person, f.WEIGHT, "missing", 3)
    for _ in range(3):
        phone.post(b"{}")
    last_seen(days=3)
    watch()
    tokens.revoke(Token.objects.all())
    Rule.objects.update(enabled=False)
    Phone(person)
    later(days=4)
    watch()
    ends = hook.received[1]["message"]
    for reason in (
        "its token was revoked",
        "the rule was switched off",
        "nothing has been stored",
        "never connected",
    ):
        assert reason in ends
    assert "No longer the case" not in ends
