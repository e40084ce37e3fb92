"""Messages that were narrowed after a backup stay narrow when the backup is restored."""

import pytest

from tests.support.console import in_order, words
from tests.support.engines import POSTGRES
from tests.support.server import PASSWORD, fresh_server

pytestmark = [pytest.mark.slow, pytest.mark.both_engines]

ADMIN = f'User.objects.create_superuser("admin", password="{PASSWORD}")'
BEFORE = """
mum = Person.objects.create(label="Mum")
for name in ("Kitchen", "Carer", "Neighbour", "Gone"):
    Channel.objects.create(name=name, url=f"json://127.0.0.1/{name}", with_readings=True)
ntfy = Relay.objects.create(kind="ntfy", url="ntfy://127.0.0.1:1/{address}", host="http://127.0.0.1:1")
Relay.objects.create(kind="email", url="mailto://127.0.0.1?to={address}", host="127.0.0.1")
for name in ("quieter", "moved", "keener", "same"):
    login = User.objects.create(username=name)
    Grant.objects.create(login=login, person=mum, intimate=True)
    Subscription.objects.create(login=login, person=mum, alerts=True, weekly=name == "quieter")
    Channel.objects.create(
        name=f"{name} by ntfy", login=login, relay=ntfy, address=name, household=False,
        with_readings=True, tested_at=timezone.now(),
    )
Subscription.objects.filter(login__username__in=["quieter", "same"]).update(reminders=True)
Rule.objects.create(person=mum, kind="above", identifier="HKQuantityTypeIdentifierBodyMass", value=90)
Rule.objects.create(person=mum, kind="trend")
Rule.objects.create(person=mum, kind="rhythm", channel_id=1)
Rule.objects.create(person=mum, kind="deleted", enabled=False)
Token.objects.create(kind="read", person=mum, digest="older")
Token.objects.create(kind="assistant", digest="assistant", records=True)
"""
SINCE = """
mum = Person.objects.get()
Channel.objects.filter(name="Kitchen").update(household=False)
Channel.objects.filter(name__in=["Carer", "quieter by ntfy"]).update(with_readings=False)
Channel.objects.filter(name="Gone").delete()
Channel.objects.filter(address="moved").update(address="elsewhere")
later = Channel.objects.create(name="Later", url="json://127.0.0.1/later", household=False)
Channel.objects.create(name="Household", url="", household=False)
Relay.objects.filter(kind="ntfy").update(url="ntfy://127.0.0.1:2/{address}", host="http://127.0.0.1:2")
Relay.objects.filter(kind="email").delete()
Subscription.objects.filter(login__username="quieter").update(weekly=False, reminders=False)
Subscription.objects.filter(login__username="same").update(remind_after_minutes=60)
Subscription.objects.filter(login__username="keener").update(weekly=True)
Rule.objects.filter(kind="above").delete()
Rule.objects.filter(kind="trend").update(enabled=False)
Rule.objects.filter(kind="rhythm").update(channel=None)
Rule.objects.filter(kind="deleted").update(enabled=True)
Rule.objects.create(person=mum, kind="glucose", channel_id=2)
Rule.objects.create(person=mum, kind="symptom", channel=later)
Rule.objects.create(kind="disk", enabled=False)
User.objects.filter(username="same").update(username="renamed")
Token.objects.create(kind="read", person=mum, digest="newer")
Token.objects.filter(kind="assistant").update(intimate=False)
Grant.objects.filter(login__username="quieter").update(intimate=False)
Token.objects.filter(kind="read").update(revoked_at=timezone.now(), revoked_by="admin")
"""


def run(server, script):
    server.command("shell", "-c", f"from django.utils import timezone\n{script}")


@pytest.fixture(scope="module", params=[[], ["monday", "sunday", "saturday"]], ids=["once", "after others"])
def restored(request, migrated):
    """A server after restoring Monday's backup, and what the command said. No change is in the history."""
    with fresh_server(POSTGRES, migrated) as server:
        run(server, ADMIN)
        server.command("backup", server.folder / "saturday.backup")
        run(server, BEFORE)
        server.command("backup", server.folder / "sunday.backup")
        server.command("backup", server.folder / "monday.backup")
        run(server, SINCE)
        for day in request.param:
            server.command("restore", server.folder / f"{day}.backup", "--force")
        yield server, server.command("restore", server.folder / "monday.backup", "--force").stdout


@pytest.fixture(scope="module")
def admin(restored):
    return restored[0].start().log_in()


def test_channels_stay_narrow(restored):
    server, _ = restored
    assert server.query("SELECT name, household, with_readings FROM pulshealth_channel ORDER BY id") == [
        ("Kitchen", False, True),
        ("Carer", True, False),
        ("Neighbour", True, True),
        ("quieter by ntfy", False, False),
        ("keener by ntfy", False, True),
        ("same by ntfy", False, True),
        ("Household", False, False),
    ]


def test_a_server_that_moved_or_was_removed_gets_nothing(restored):
    server, _ = restored
    assert server.query("SELECT url FROM pulshealth_relay") == [("ntfy://127.0.0.1:2/{address}",)]


def test_a_subscription_has_what_it_had_both_then_and_since(restored):
    server, _ = restored
    assert server.query("SELECT alerts, weekly FROM pulshealth_subscription") == [(True, False)] * 4


def test_reminders_stay_off_or_as_late_as_they_had_become(restored):
    server, _ = restored
    chosen = server.query("SELECT reminders, remind_after_minutes FROM pulshealth_subscription ORDER BY id")
    assert chosen == [(False, 0), (False, 0), (False, 0), (True, 60)]


def test_rules_stay_narrow(restored):
    server, _ = restored
    assert server.query("SELECT kind, enabled, channel_id FROM pulshealth_rule ORDER BY kind") == [
        ("deleted", False, None),
        ("disk", False, None),
        ("glucose", True, 2),
        ("rhythm", True, None),
        ("symptom", False, None),
        ("trend", False, None),
    ]


def test_who_revoked_a_token_is_kept(restored):
    server, _ = restored
    assert server.query("SELECT revoked_by FROM accounts_token WHERE kind = 'read'") == [("admin",)] * 2


def test_intimate_data_that_was_taken_back_stays_hidden(restored):
    server, _ = restored
    assert server.query("SELECT intimate FROM accounts_grant ORDER BY id") == [(False,), *[(True,)] * 3]
    assert server.query("SELECT records, intimate FROM accounts_token WHERE kind = 'assistant'") == [
        (True, False)
    ]


def test_the_command_and_the_review_say_what_is_left_to_do(restored, admin):
    server, said = restored
    assert "set up again for:\nThe shared channel Later\nmoved\nkeener\n\n" in said
    assert "renamed logs in as same again." in said and "Carer: Everyone's alerts, without readings" in said
    in_order(
        words(admin.get(f"{server.url}/admin/restored/")),
        "monday.backup",
        "Messages to set up again",
        "The shared channel Later moved keener Renamed logins renamed logs in as same again.",
        "is off, because it went only to a channel that the backup lacks",
        "Kitchen Only the rules that name it, with readings",
        "quieter by ntfy Messages about Mum, without readings",
    )


def test_the_backup_that_was_restored_is_listed(restored, admin):
    server, _ = restored
    page = words(admin.get(f"{server.url}/admin/pulshealth/backupevent/"))
    in_order(page, "was restored from", "By command Download", "monday.backup")
    assert "There is no backup yet" not in page
