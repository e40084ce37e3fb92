"""A restore of an older backup makes the store forget. A newer one after it must not widen access again."""

import pytest

from pulshealth.models import BackupEvent

SUNDAY = """
User.objects.create_superuser("admin")
mum = Person.objects.create(label="Mum")
for name in ("sister", "brother"):
    Grant.objects.create(login=User.objects.create(username=name), person=mum, routes=True)
"""
MONDAY = """
mum = Person.objects.get()
Grant.objects.update(records=True)
for name in ("nurse", "cousin", "aunt"):
    login = User.objects.create(username=name, password="old", is_superuser=name == "aunt")
    Grant.objects.create(login=login, person=mum, intimate=True)
    Subscription.objects.create(login=login, person=mum, alerts=True)
    TOTPDevice.objects.create(user=login, key="aa")
Channel.objects.create(name="Kitchen", url="json://127.0.0.1/kitchen", with_readings=True)
"""
TUESDAY = """
Grant.objects.filter(login__username="sister").update(records=False)
Grant.objects.filter(login__username="cousin").delete()
User.objects.filter(username="nurse").update(is_active=False)
User.objects.filter(username="aunt").update(is_superuser=False, password="new")
TOTPDevice.objects.filter(user__username="aunt").update(key="bb")
"""
AFTER_THE_FIRST_RESTORE = """
Grant.objects.filter(login__username="brother").update(routes=False)
Rule.objects.create(kind="disk", enabled=False)
for name in ("first newcomer", "second newcomer"):
    Grant.objects.create(login=User.objects.create(username=name), person=Person.objects.get())
"""
GRANTS = """SELECT username, routes, records, intimate FROM accounts_grant
    JOIN auth_user ON auth_user.id = login_id WHERE is_active ORDER BY 1"""


def run(server, script):
    server.command("shell", "-c", script)


@pytest.fixture
def back_on_sunday(server, tmp_path):
    """A server whose Sunday backup has been restored on Tuesday."""
    run(server, SUNDAY)
    server.command("backup", tmp_path / "sunday")
    run(server, MONDAY)
    server.command("backup", tmp_path / "monday")
    run(server, TUESDAY)
    server.command("restore", tmp_path / "sunday", "--force")
    return server


@pytest.mark.slow
@pytest.mark.both_engines
def test_what_ended_before_or_after_the_first_restore_stays_ended(back_on_sunday, tmp_path):
    server = back_on_sunday
    run(server, AFTER_THE_FIRST_RESTORE)
    said = server.command("restore", tmp_path / "monday", "--force").stdout
    assert server.query(GRANTS) == [
        ("aunt", False, False, True),
        ("brother", False, True, False),
        ("sister", True, False, False),
    ]
    assert "nurse: Deactivated." in said and "cousin: Took back the view of Mum." in said
    assert server.query(
        "SELECT is_superuser, password, key FROM auth_user"
        " JOIN otp_totp_totpdevice ON user_id = auth_user.id WHERE username = 'aunt'"
    ) == [(False, "new", "bb")]
    assert server.query("SELECT kind, enabled FROM pulshealth_rule") == [("disk", False)]
    assert server.query("SELECT name, with_readings FROM pulshealth_channel") == [("Kitchen", True)]


@pytest.mark.slow
def test_restoring_the_data_that_was_set_aside_takes_nothing_away(back_on_sunday):
    server = back_on_sunday
    (aside,) = server.data.glob("before-restore-*")
    assert "carried over" not in server.command("restore", aside, "--force").stdout
    assert server.query(GRANTS) == [
        ("aunt", False, False, True),
        ("brother", True, True, False),
        ("sister", True, False, False),
    ]


@pytest.mark.slow
def test_a_person_deleted_after_the_first_restore_comes_back_unshared(back_on_sunday, tmp_path):
    server = back_on_sunday
    run(server, "Person.objects.get().delete()")
    server.command("restore", tmp_path / "monday", "--force")
    assert server.query(GRANTS) == []


def test_the_page_of_a_restore_does_not_show_what_it_keeps(console):
    event = BackupEvent.objects.create(kind="restore", report={"forgotten": "json://127.0.0.1/kitchen"})
    response = console.get(f"/admin/pulshealth/backupevent/{event.pk}/change/")
    assert response.status_code == 200 and b"kitchen" not in response.content
