import re

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts import invitations
from tests.support import factories as f
from tests.support.console import console_routes, totp_code, words

PASSWORD = "made-up pass phrase"
SETTINGS, STEP = "/admin/second-factor/", "/admin/login/code/"


def with_password():
    client = Client()
    client.post("/admin/login/", {"username": "owner", "password": PASSWORD})
    return client


def is_in(client):
    return client.get("/admin/preferences/").status_code == 200


def enrol(client, path=SETTINGS):
    key = re.search(r'id="key">([^<]+)', client.get(path).text)[1]
    return key, re.search(r'id="codes">([^<]+)', client.post(path, {"code": totp_code(key)}).text)[1].split()


@pytest.fixture
def login(db):
    login = f.LoginFactory(username="owner", is_superuser=True)
    login.set_password(PASSWORD)
    login.save()
    return login


def test_a_code_is_needed_and_works_once(login):
    earlier, own = with_password(), with_password()
    key, _ = enrol(own)
    assert is_in(own) and not is_in(earlier)
    asked = earlier.get("/admin/links/", follow=True).redirect_chain[-1][0]
    fresh = totp_code(key, 1)
    assert earlier.post(asked, {"code": f"{fresh[:3]} {fresh[3:]}"}).url == "/admin/links/" and is_in(earlier)
    assert "was used already" in words((again := with_password()).post(STEP, {"code": fresh}))
    assert not is_in(again)


def test_a_wrong_code_does_not_turn_it_on(login):
    (client := with_password()).get(SETTINGS)
    assert "That code is wrong" in words(client.post(SETTINGS, {"code": "12345x"}))
    assert is_in(with_password())


def test_a_recovery_code_works_once(login):
    _, codes = enrol(with_password())
    assert len(set(codes)) == 10
    assert "Recovery codes left: 9" in words(
        with_password().post(STEP, {"code": codes[0].upper()}, follow=True)
    )
    (again := with_password()).post(STEP, {"code": codes[0]})
    assert not is_in(again)


def test_no_page_opens_without_the_code(login):
    enrol(with_password())
    client = with_password()
    paths = [
        "/" + re.sub(r"<[^>]+>", "1", route) for name, route in console_routes() if name and "?P" not in route
    ]
    assert len(paths) > 150
    opened = {path for path in paths if client.get(path).status_code != 302}
    assert opened == {STEP, "/admin/welcome/"}
    assert client.post(SETTINGS, {"remove": ""}).url.startswith("/admin/login/")


def test_a_link_for_a_new_password_does_not_skip_it(login):
    enrol(with_password())
    login.refresh_from_db()
    form = {"username": "owner", "password1": "another made-up one", "password2": "another made-up one"}
    assert "Enter your code" in words(
        (client := Client()).post(invitations.invite_to_reset(login), form, follow=True)
    )
    assert not is_in(client)


def test_wrong_codes_and_wrong_passwords_share_one_limit(login):
    key, _ = enrol(with_password())
    client = with_password()
    for _ in range(5):
        Client().post("/admin/login/", {"username": "owner", "password": "wrong"})
        assert client.post(STEP, {"code": "x"}).status_code == 200
    assert client.post(STEP, {"code": totp_code(key, 1)}).status_code == 429


def test_guesses_from_many_addresses_wait_ever_longer(login):
    key, _ = enrol(with_password())
    (client := with_password()).post(STEP, {"code": totp_code(key, 9)})
    TOTPDevice.objects.update(throttling_failure_count=11)
    page = words(client.post(STEP, {"code": totp_code(key, 1)}, REMOTE_ADDR="10.0.0.9"))
    assert re.search(r"Try again in 10[12]\d s", page) and not is_in(client)


def test_when_it_is_required_a_new_login_enrols_first(person, settings):
    settings.PULS_REQUIRE_2FA = True
    form = {"username": "member", "password1": PASSWORD, "password2": PASSWORD}
    page = (client := Client()).post(invitations.invite(person), form, follow=True)
    assert "Set up a second factor" in words(page) and not is_in(client)
    key, _ = enrol(client, STEP)
    assert is_in(client)
    client.post(SETTINGS, {"remove": "", "code": totp_code(key, 1)})
    assert TOTPDevice.objects.filter(confirmed=True).count() == 1


def test_the_old_app_holds_until_the_new_one_is_confirmed(login):
    old, _ = enrol(client := with_password())
    another = client.post(SETTINGS, {"another": "", "code": totp_code(old, 1)}).url
    assert 'id="key"' in client.get(another).text
    thief = with_password()
    assert not is_in(thief) and 'id="key"' not in thief.get(f"{STEP}?another").text

    new, _ = enrol(client, another)
    assert is_in(client) and TOTPDevice.objects.count() == 1
    thief.post(STEP, {"code": totp_code(new, 1)})
    assert is_in(thief)


def test_two_sessions_never_see_the_same_key(login):
    assert len({re.search(r'id="key">([^<]+)', with_password().get(SETTINGS).text)[1] for _ in range(2)}) == 2


def test_turning_it_off_takes_a_code_or_the_command(login):
    enrol(client := with_password())
    client.post(SETTINGS, {"remove": "", "code": "x"})
    assert not is_in(with_password())
    with pytest.raises(CommandError, match="This store has: owner"):
        call_command("clear_2fa", "other")
    call_command("clear_2fa", "owner")
    assert is_in(with_password())


def test_enrolling_can_be_finished_after_a_login_elsewhere(login):
    key = re.search(r'id="key">([^<]+)', (phone := with_password()).get(SETTINGS).text)[1]
    with_password().get(SETTINGS)
    assert "Your recovery codes" in words(phone.post(SETTINGS, {"code": totp_code(key)}))


def test_a_session_that_passed_with_an_old_app_is_asked_again(login):
    enrol(old := with_password())
    call_command("clear_2fa", "owner")
    enrol(with_password())
    assert not is_in(old)


def test_wrong_codes_on_the_settings_page_are_limited_too(login):
    enrol(client := with_password())
    assert [client.post(SETTINGS, {"code": "x"}).status_code for _ in range(11)][-2:] == [200, 429]


@pytest.mark.parametrize("target", ["https://elsewhere.example/", "//elsewhere.example/"])
def test_the_code_leads_to_no_other_site(login, target):
    key, _ = enrol(with_password())
    assert with_password().post(f"{STEP}?next={target}", {"code": totp_code(key, 1)}).url == "/admin/"
