"""What has ended stays ended, and History and the pages say what happened."""

import pytest
from django.contrib.auth.models import User
from django.test import Client

from accounts import invitations, tokens
from accounts.models import HistoryEntry
from accounts.pairing import clean_base_url
from tests.support import factories as f
from tests.support.clients import Reader
from tests.support.console import logged_in, words

ON = {"is_active": "on"}
ADMIN = ON | {"is_superuser": "on"}


def change(client, login, form):
    return client.post(
        f"/admin/auth/user/{login.pk}/change/", form | {"username": login.username}, follow=True
    )


def history():
    return [entry.what for entry in HistoryEntry.objects.order_by("id")]


def test_a_lost_laptop_stays_logged_out_after_reactivation(console):
    laptop = logged_in(login := f.LoginFactory())
    change(console, login, {})
    change(console, login, ON)
    assert laptop.get("/admin/").status_code == 302
    assert history() == ["Deactivated.", "Activated."]


def test_a_demoted_admins_link_stays_ended_after_a_promotion(console, person):
    link = invitations.invite(person, (other := f.LoginFactory(is_superuser=True)).pk)
    change(console, other, ON)
    change(console, other, ADMIN)
    assert Client().get(link).status_code == 404
    assert history() == ["No longer an admin.", "Made an admin."]


def test_history_names_every_new_password(console):
    new = "another made-up phrase"
    form = {"password1": new, "password2": new, "usable_password": "true"}
    console.post(f"/admin/auth/user/{f.LoginFactory().pk}/password/", form)
    form = {"old_password": "made-up pass phrase", "new_password1": new, "new_password2": new}
    console.post("/admin/password_change/", form)
    assert history() == ["Set a new password."] * 2


def test_an_admin_who_demotes_themselves_is_told_that_it_was_saved(console):
    own = User.objects.get()
    f.LoginFactory(is_superuser=True)
    assert "Saved. Your login is no longer an admin." in words(change(console, own, ON))


def test_a_form_from_an_older_tab_says_that_nothing_was_done(db):
    (client := Client(enforce_csrf_checks=True)).force_login(f.LoginFactory())
    page = client.post("/admin/preferences/", headers={"Referer": "http://testserver/admin/preferences/"})
    assert page.status_code == 403 and "Nothing was done" in page.text
    assert 'href="/admin/preferences/"' in page.text and "CSRF" not in page.text


def test_the_logout_page_has_our_words(console):
    assert "Phones go on syncing" in words(console.post("/admin/logout/"))


def test_the_pairing_page_stops_waiting_for_a_revoked_token(console, phone):
    console.post(f"/admin/accounts/token/{phone.token.pk}/revoke/", {"confirmed": "yes"})
    assert "This token is revoked" in console.get(f"/admin/accounts/token/{phone.token.pk}/status/").text


@pytest.mark.parametrize("port", [0, 99999])
def test_a_port_that_cannot_exist_is_refused(port):
    with pytest.raises(ValueError, match="port from 1 to 65535"):
        clean_base_url(f"http://nas.local:{port}")


def test_a_missing_default_person_is_pointed_out(console, person, settings):
    token, secret = tokens.issue("read", None, household=True)
    assert "set PULS_USER_ID" in words(console.get(f"/admin/accounts/token/{token.pk}/change/"))
    assert "set PULS_USER_ID" in Reader(secret=secret).get("/v1/summary").text
    settings.PULS_USER_ID = person.uuid
    assert "PULS_USER_ID" not in Reader(secret=secret).get("/v1/summary").text
