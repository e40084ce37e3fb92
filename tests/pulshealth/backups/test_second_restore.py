"""A restore of an older backup makes the store forget. A newer one after it must not widen access again."""

import pytest

from pulshealth.models import BackupEvent
from tests.support.pinned import THIRD, install_store, unpacked
from tests.support.server import fresh_server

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
    codes = StaticDevice.objects.create(user=login)
    for code in ("used", "unused"):
        codes.token_set.create(token=code)
Token.objects.create(kind="device", person=mum, digest="monday's phone")
Channel.objects.create(name="Kitchen", url="json://127.0.0.1/kitchen", with_readings=True)
"""
TUESDAY = """
Grant.objects.filter(login__username="sister").update(records=False)
Grant.objects.filter(login__username="cousin").delete()
User.objects.filter(username="nurse").update(is_active=False)
User.objects.filter(username="aunt").update(is_superuser=False, password="new")
TOTPDevice.objects.filter(user__username="aunt").update(key="bb")
StaticToken.objects.filter(token="used").delete()
"""
AFTER_THE_FIRST_RESTORE = """
Grant.objects.filter(login__username="brother").update(routes=False)
Rule.objects.create(kind="disk", enabled=False)
for name in ("first newcomer", "second newcomer"):
    Grant.objects.create(login=User.objects.create(username=name), person=Person.objects.get())
"""
SHARE_WITH_SISTER = """
person = Person.objects.create(label="{person}")
Grant.objects.create(login=User.objects.get(username="sister"), person=person)
"""
ADD_NURSE = 'TOTPDevice.objects.create(user=User.objects.create(username="nurse"), key="aa")'
CONFIRM_SISTERS_ADDRESS = """
sister = User.objects.get(username="sister")
Channel.objects.create(login=sister, relay=Relay.objects.get(), address="{address}", tested_at=timezone.now())
"""
GRANTS = """SELECT username, routes, records, intimate FROM accounts_grant
    JOIN auth_user ON auth_user.id = login_id WHERE is_active ORDER BY 1"""
GRANTS_ON_TUESDAY = [
    ("aunt", False, False, True),
    ("brother", True, True, False),
    ("sister", True, False, False),
]
AUNTS_CODES = """SELECT token FROM otp_static_statictoken
    JOIN otp_static_staticdevice AS device ON device.id = device_id
    JOIN auth_user ON auth_user.id = user_id WHERE username = 'aunt'"""


def run(server, script):
    server.command("shell", "-c", f"from django.utils import timezone\n{script}")


def restore(server, backup):
    return server.command("restore", backup, "--force").stdout


@pytest.fixture
def back_on_sunday(server, tmp_path):
    """A server whose Sunday backup has been restored on Tuesday."""
    run(server, SUNDAY)
    server.command("backup", tmp_path / "sunday")
    run(server, MONDAY)
    server.command("backup", tmp_path / "monday")
    run(server, TUESDAY)
    restore(server, tmp_path / "sunday")
    return server


@pytest.mark.slow
@pytest.mark.both_engines
def test_what_ended_before_or_after_the_first_restore_stays_ended(back_on_sunday, tmp_path):
    server = back_on_sunday
    run(server, AFTER_THE_FIRST_RESTORE)
    said = restore(server, tmp_path / "monday")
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
    assert server.query(AUNTS_CODES) == [("unused",)]
    assert server.query("SELECT kind, enabled FROM pulshealth_rule") == [("disk", False)]
    assert server.query("SELECT name, with_readings FROM pulshealth_channel") == [("Kitchen", True)]


@pytest.mark.slow
def test_restoring_the_data_that_was_set_aside_takes_nothing_away(back_on_sunday):
    server = back_on_sunday
    (aside,) = server.data.glob("before-restore-*")
    assert "carried over" not in restore(server, aside)
    assert server.query(GRANTS) == GRANTS_ON_TUESDAY


@pytest.mark.slow
def test_a_person_deleted_after_the_first_restore_comes_back_unshared(back_on_sunday, tmp_path):
    server = back_on_sunday
    run(server, "Person.objects.get().delete()")
    restore(server, tmp_path / "monday")
    assert server.query(GRANTS) == []
    assert server.query("SELECT digest FROM accounts_token WHERE revoked_at IS NULL") == []


@pytest.mark.slow
def test_any_number_of_restores_in_a_row_ends_where_the_store_was(back_on_sunday, tmp_path):
    server = back_on_sunday
    for day in ("sunday", "monday", "monday", "sunday", "monday"):
        restore(server, tmp_path / day)
    assert server.query(GRANTS) == GRANTS_ON_TUESDAY
    assert server.query(AUNTS_CODES) == [("unused",)]


@pytest.mark.slow
def test_a_backup_from_after_the_restore_is_compared_with_the_store_as_it_is(back_on_sunday, tmp_path):
    server = back_on_sunday
    brother = 'Grant.objects.filter(login__username="brother")'
    run(server, f"{brother}.update(records=True)")
    server.command("backup", tmp_path / "wednesday")
    run(server, f"{brother}.update(records=False)")
    said = restore(server, tmp_path / "wednesday")
    assert server.query(GRANTS) == [("brother", True, False, False), ("sister", True, False, False)]
    assert "Kitchen" not in said
    assert "nurse: Deactivated." in restore(server, tmp_path / "monday")


@pytest.mark.slow
def test_a_backup_takes_the_note_to_a_new_disk(back_on_sunday, tmp_path):
    back_on_sunday.command("backup", tmp_path / "wednesday")
    with fresh_server() as moved:
        restore(moved, tmp_path / "wednesday")
        restore(moved, tmp_path / "monday")
        assert moved.query(GRANTS) == GRANTS_ON_TUESDAY


@pytest.mark.slow
def test_another_household_gets_no_note_and_the_data_set_aside_keeps_it(back_on_sunday, tmp_path):
    server = back_on_sunday
    (tmp_path / "theirs").write_bytes(unpacked(THIRD, "store.backup"))
    assert "carried over" not in restore(server, tmp_path / "theirs")
    assert "kitchen" not in str(server.query("SELECT report FROM pulshealth_backupevent"))
    restore(server, max(server.data.glob("before-restore-*")))
    restore(server, tmp_path / "monday")
    assert server.query(GRANTS) == GRANTS_ON_TUESDAY


@pytest.mark.slow
def test_a_backup_that_the_log_lacks_keeps_a_password_from_between_the_restores(server, tmp_path):
    run(server, SUNDAY)
    server.command("backup", tmp_path / "sunday")
    server.command("backup", tmp_path / "before the upgrade")
    run(server, "BackupEvent.objects.first().delete()")
    restore(server, tmp_path / "sunday")
    run(server, 'User.objects.filter(username="admin").update(password="newer", last_login=timezone.now())')
    assert "admin: Kept the newer password." in restore(server, tmp_path / "before the upgrade")


@pytest.mark.slow
def test_a_store_that_was_left_behind_locks_nobody_out_of_a_newer_backup(server, tmp_path):
    run(server, SUNDAY)
    server.command("backup", tmp_path / "sunday")
    with fresh_server() as moved:
        restore(moved, tmp_path / "sunday")
        run(moved, MONDAY + 'User.objects.filter(username="admin").update(password="newer")')
        moved.command("backup", tmp_path / "monday")
    restore(server, tmp_path / "sunday")
    run(server, 'User.objects.filter(username="admin").update(last_login=timezone.now())')
    assert "Deactivated." not in restore(server, tmp_path / "monday")
    assert server.query("SELECT password FROM auth_user WHERE username = 'admin'") == [("newer",)]


@pytest.mark.slow
@pytest.mark.both_engines
def test_newcomers_are_not_taken_for_a_deleted_login_or_person(server, tmp_path):
    run(server, SUNDAY)
    server.command("backup", tmp_path / "sunday")
    run(server, SHARE_WITH_SISTER.format(person="Dad") + ADD_NURSE)
    server.command("backup", tmp_path / "monday")
    run(server, 'Person.objects.get(label="Dad").delete(); User.objects.get(username="nurse").delete()')
    restore(server, tmp_path / "sunday")
    run(server, SHARE_WITH_SISTER.format(person="Gran") + 'User.objects.create(username="newcomer")')
    server.command("backup", tmp_path / "wednesday")
    assert "sister: Took back the view of Dad." in restore(server, tmp_path / "monday")
    restore(server, tmp_path / "wednesday")
    assert server.query("SELECT key FROM otp_totp_totpdevice") == []


@pytest.mark.slow
def test_a_forgotten_person_who_paired_again_keeps_their_new_rules(server, tmp_path):
    add_dad = 'dad = Person.objects.create(label="Dad", uuid="5ea4d000-0000-4000-8000-000000000002")\n'
    run(server, SUNDAY)
    server.command("backup", tmp_path / "sunday")
    run(server, add_dad)
    restore(server, tmp_path / "sunday")
    run(server, add_dad + 'Rule.objects.create(person=dad, kind="above", identifier="made up", value=90)')
    server.command("backup", tmp_path / "wednesday")
    restore(server, tmp_path / "sunday")
    restore(server, tmp_path / "wednesday")
    assert server.query("SELECT kind, enabled FROM pulshealth_rule") == [("above", True)]


@pytest.mark.slow
def test_an_address_that_was_confirmed_between_the_restores_ends_the_forgotten_one(server, tmp_path):
    run(server, SUNDAY + 'Relay.objects.create(kind="email", url="mailto://127.0.0.1", host="127.0.0.1")')
    server.command("backup", tmp_path / "sunday")
    run(server, CONFIRM_SISTERS_ADDRESS.format(address="old@example.org"))
    server.command("backup", tmp_path / "monday")
    restore(server, tmp_path / "sunday")
    run(server, CONFIRM_SISTERS_ADDRESS.format(address="new@example.org"))
    assert "Messages must be set up again for:\nsister" in restore(server, tmp_path / "monday")
    assert server.query("SELECT address FROM pulshealth_channel") == []


@pytest.mark.slow
@pytest.mark.both_engines
def test_a_store_and_a_backup_of_an_earlier_release_take_part(new_server, tmp_path):
    server = new_server
    install_store(THIRD, server)
    (tmp_path / "pinned").write_bytes(unpacked(THIRD, "store.backup"))
    restore(server, tmp_path / "pinned")
    run(server, ADD_NURSE)
    server.command("backup", tmp_path / "newer")
    run(server, 'User.objects.filter(username="nurse").update(is_active=False)')
    restore(server, tmp_path / "pinned")
    said = restore(server, tmp_path / "newer")
    assert "nurse: Deactivated." in said and "admin: Deactivated." not in said


def test_the_page_of_a_restore_does_not_show_what_it_keeps(console):
    event = BackupEvent.objects.create(kind="restore", report={"forgotten": "json://127.0.0.1/kitchen"})
    response = console.get(f"/admin/pulshealth/backupevent/{event.pk}/change/")
    assert response.status_code == 200 and b"kitchen" not in response.content
