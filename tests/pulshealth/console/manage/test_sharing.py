"""Views of another person, and the one-use links that make logins."""

import html
import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from accounts import invitations, tokens
from accounts.models import Grant, HistoryEntry, Invitation, Person, TargetRange
from ingest.models import Workout
from ingest.store import erase
from tests.support import factories as f
from tests.support.console import logged_in, type_path, words

PASSWORDS = {"password1": "made-up pass phrase", "password2": "made-up pass phrase"}


def link_in(response):
    return html.unescape(re.search(r'id="secret">([^<]+)', response.text)[1])


@pytest.fixture
def own_login(person):
    person.login = f.LoginFactory(username="mother")
    person.save()
    return person.login


def test_a_person_shares_a_view_and_takes_it_back(person, own_login, phone):
    phone.send(*f.one_of_everything())
    mother, sister = logged_in(own_login), logged_in(f.LoginFactory(username="Sister"))
    sharing, workout = f"/admin/people/{person.pk}/sharing/", f"/admin/workouts/{Workout.objects.get().pk}/"
    assert "Nobody's data is shared with this login" in words(sister.get("/admin/"))
    assert "Sister" not in mother.get(sharing).text
    link = link_in(mother.post(sharing, {"recipient": "My sister"}))
    assert f"A view of {person}, for My sister" in words(mother.get(sharing))

    assert f"You can now see {person}" in words(sister.post(link, {"add": ""}, follow=True))
    assert "Sister Can only look, without routes" in words(mother.get(sharing))
    assert str(person) in words(sister.get("/admin/")) and "polyline" not in sister.get(workout).text
    mother.post(sharing, {"change": Grant.objects.get().pk, "routes": "on"})
    assert "polyline" in sister.get(workout).text

    mother.post(sharing, {"take_back": Grant.objects.get().pk})
    assert sister.get(workout).status_code == sister.get(f"/admin/people/{person.pk}/").status_code == 404
    assert HistoryEntry.objects.first().what == "Took back the view of Sister."


def test_changing_a_view_keeps_what_was_not_changed(person, console):
    grant = Grant.objects.create(login=f.LoginFactory(), person=person, records=True, carer=True)
    sharing = f"/admin/people/{person.pk}/sharing/"
    boxes = re.findall(r'<input type="checkbox"[^>]*id="view_[^>]*>', console.get(sharing).text)
    assert ["checked" in box.split() or "checked>" in box for box in boxes] == [False, True, False, True]

    # This tab was opened before someone else took the records away.
    Grant.objects.update(records=False)
    shown = {"initial-records": "True", "records": "on", "initial-carer": "True", "carer": "on"}
    console.post(sharing, {"change": grant.pk, "intimate": "on", **shown})
    assert Grant.objects.get().options == {"routes": False, "records": False, "intimate": True, "carer": True}

    console.post(sharing, {"change": grant.pk, "initial-intimate": "True"})
    assert not Grant.objects.get().intimate
    assert "has no view yet" in words(console.post(sharing, {"login": grant.login_id}))
    assert Grant.objects.get().carer


def test_a_second_link_adds_to_a_view(person):
    grant = Grant.objects.create(login=f.LoginFactory(), person=person, records=True, carer=True)
    logged_in(grant.login).post(invitations.invite_viewer(person, "Again", routes=True), {"add": ""})
    assert Grant.objects.get().options == {"routes": True, "records": True, "intimate": False, "carer": True}


def test_a_viewer_pins_but_sets_no_target_and_shares_nothing(person, phone):
    phone.send(f.quantity(60, type=f.PULSE))
    own = f.PersonFactory(login=f.LoginFactory())
    grant = Grant.objects.create(login=own.login, person=person)
    viewer, path = logged_in(own.login), type_path(person, f.PULSE)
    assert "Unpin" in words(viewer.post(path, {"pin": "yes"}, follow=True))
    assert viewer.post(path, {"target": "", "low": 1, "high": 2}).status_code == 403
    viewer.post(f"/admin/people/{person.pk}/sharing/", {"login": f.LoginFactory().pk})
    viewer.post(f"/admin/people/{own.pk}/sharing/", {"take_back": grant.pk})
    viewer.post("/admin/accounts/token/add/", {"person": person.pk, "label": "Mine"})
    assert viewer.post(f"/admin/people/{person.pk}/sharing/", {"recipient": "Friend"}).status_code == 404
    assert (list(Grant.objects.all()), TargetRange.objects.count(), person.tokens.count()) == ([grant], 0, 1)
    assert "Heart Rate" not in viewer.get("/admin/ingest/sample/").text


def test_an_invited_viewer_has_no_data_of_their_own(console, person):
    link = link_in(
        console.post(f"/admin/people/{person.pk}/sharing/", {"recipient": "Sister", "routes": "on"})
    )
    home = words(Client().post(link, PASSWORDS | {"username": "sister"}, follow=True))
    assert str(person) in home and "Get started" not in home and "Pair" not in home
    grant = Grant.objects.get()
    assert (grant.login.username, grant.routes, grant.login.is_superuser) == ("sister", True, False)
    assert Person.objects.get().login is None


def test_a_link_makes_one_login_that_is_no_admin(console, person):
    link = link_in(console.post(f"/admin/people/{person.pk}/invite/"))
    home = words(Client().post(link, PASSWORDS | {"username": "member"}, follow=True))
    assert "Install the PulsHealth app on your iPhone" in home and "Add a person" not in home
    assert Client().post(link, PASSWORDS | {"username": "second"}).status_code == 404
    assert not Person.objects.get().login.is_superuser
    assert Client().get(invitations.invite(None)).status_code == 404


def test_the_second_click_on_create_login_says_that_it_worked(person):
    link, form = invitations.invite(person), PASSWORDS | {"username": "member"}
    assert (browser := Client()).post(link, form).url == browser.post(link, form).url == "/admin/"
    # A browser may drop the first answer, and its cookie.
    assert "The login member is ready" in words(Client().post(link, form, follow=True))
    assert User.objects.count() == 1


def test_a_link_warns_whoever_is_logged_in(console, person):
    link = invitations.invite(person)
    assert "You are logged in as" in words(console.post(link, PASSWORDS | {"username": "member"}))
    assert User.objects.count() == 1
    assert "Create login" in words(console.post(link, {"log_out": ""}, follow=True))


@pytest.mark.parametrize(
    "change", [{"is_active": False}, {"is_superuser": True}, {"password": "other"}, {"username": "other"}]
)
def test_a_link_ends_when_its_login_changes(person, own_login, change):
    link = invitations.invite(person)
    assert Client().get(link).status_code == 200
    User.objects.update(**change)
    assert Client().post(link, PASSWORDS | {"username": "back"}).status_code == 404
    assert User.objects.filter(**change).exists()


def test_a_link_stays_ended_when_its_login_is_active_again(console, person, own_login):
    link, form = invitations.invite(person), {"username": "mother", "person": person.pk}
    console.post(f"/admin/auth/user/{own_login.pk}/change/", form)
    assert "is not active" in words(console.post(f"/admin/people/{person.pk}/invite/", follow=True))
    console.post(f"/admin/auth/user/{own_login.pk}/change/", form | {"is_active": "on"})
    assert User.objects.get(username="mother").is_active and Client().get(link).status_code == 404


def test_a_link_for_a_new_login_ends_when_the_person_gets_one(person):
    link = invitations.invite(person)
    Person.objects.update(login=f.LoginFactory())
    assert Client().get(link).status_code == 404


def test_links_are_listed_and_cancelled(console, person):
    link = invitations.invite_viewer(person, "Sister")
    assert f"A view of {person}, for Sister" in words(console.get("/admin/links/"))
    page = console.post("/admin/links/", {"cancel": Invitation.objects.get().pk}, follow=True)
    assert "No link is waiting" in words(page) and Client().get(link).status_code == 404


def test_a_login_link_has_the_address_that_others_can_use(console, person, settings):
    path = f"/admin/people/{person.pk}/invite/"
    assert "only on this machine" in console.get(path, headers={"Host": "localhost"}).text
    settings.PULS_CONSOLE_URL = "https://health.example.net"
    page = console.post(path, headers={"Host": "localhost"}).text
    assert "https://health.example.net/admin/welcome/?key=" in page and "only on this machine" not in page


def test_without_an_active_admin_the_first_link_works_again(db):
    f.LoginFactory(is_superuser=True, is_active=False)
    assert Client().get(invitations.invite(None)).status_code == 200


def test_an_expired_link_is_refused(person):
    link = invitations.invite(person)
    assert Client().get(link).status_code == 200
    Invitation.objects.update(expires_at=timezone.now())
    assert Client().get(link).status_code == 404


@pytest.mark.parametrize("form", [{"is_active": "on"}, {"is_superuser": "on"}])
def test_the_only_admin_stays_one(console, form):
    path = f"/admin/auth/user/{User.objects.get().pk}/"
    assert "This is the only admin" in words(console.post(f"{path}change/", form | {"username": "admin"}))
    assert console.post(f"{path}delete/", {"post": "yes"}).status_code == 403
    f.LoginFactory(is_superuser=True)
    assert console.post(f"{path}change/", form | {"username": "admin"}).status_code == 302


def test_a_login_is_linked_to_a_person_in_plain_words(console, person):
    other, admin = f.PersonFactory(), User.objects.get()
    path = f"/admin/auth/user/{admin.pk}/change/"
    assert not re.search("Superuser|md5|algorithm", words(console.get(path)))
    console.post(path, {"username": "admin", "is_active": "on", "is_superuser": "on", "person": person.pk})
    console.post("/admin/auth/user/add/", PASSWORDS | {"username": "taker", "person": person.pk})
    console.post("/admin/auth/user/add/", PASSWORDS | {"username": "member", "person": other.pk})
    assert [str(one.login) for one in Person.objects.all()] == ["admin", "member"]
    wrong = words(Client().post("/admin/login/", {"username": "member", "password": "wrong"}))
    assert "The user name or the password is wrong" in wrong and "staff" not in wrong


@pytest.mark.parametrize(("page", "form"), [("change", {"username": "mother"}), ("delete", {"post": "yes"})])
def test_ending_a_login_offers_to_revoke_read_tokens(console, person, own_login, phone, page, form):
    logged_in(own_login).post("/admin/accounts/token/add/", {"person": person.pk, "label": "Dashboard"})
    offer = console.post(f"/admin/auth/user/{own_login.pk}/{page}/", form | {"person": person.pk}).url
    assert "Dashboard" in words(console.get(offer))
    console.post(offer, {"confirmed": "yes"})
    assert [token.kind for token in person.tokens.live()] == ["device"]
    assert HistoryEntry.objects.filter(who="mother").count() == 1


def test_deleting_a_person_frees_the_user_name_and_records_the_revocations(console, person, own_login):
    token, _ = tokens.issue("device", person, "Blue")
    console.post(f"/admin/people/{person.pk}/delete/", {"name": str(person)})
    erase.erase(person.pk)
    assert not User.objects.filter(username="mother").exists()
    entry = f"Blue ({token.prefix}…), of {person} Revoked, since its person was deleted."
    assert f"{User.objects.get()} {entry}" in words(console.get("/admin/accounts/historyentry/"))


def test_a_deleted_persons_login_stays_if_it_views_somebody(person, own_login):
    Grant.objects.create(login=own_login, person=(other := f.PersonFactory()))
    erase.begin(person)
    assert logged_in(own_login).get(f"/admin/people/{other.pk}/").status_code == 200


def test_an_ended_admins_links_end_and_their_tokens_are_pointed_out(console, person, phone):
    other = f.LoginFactory(username="other", is_superuser=True)
    link = link_in(logged_in(other).post(f"/admin/people/{person.pk}/sharing/", {"recipient": "Sister"}))
    assert Client().get(link).status_code == 200
    page = console.post(f"/admin/auth/user/{other.pk}/change/", {"username": "other"}, follow=True)
    assert "Any token that other issued still works" in words(page)
    assert Client().get(link).status_code == 404


def test_unlinking_a_person_offers_to_revoke_their_read_tokens(console, person, own_login, reader):
    form = {"username": "mother", "is_active": "on"}
    assert console.post(f"/admin/auth/user/{own_login.pk}/change/", form).url.endswith(f"{person.pk}/revoke/")


def test_a_viewer_who_becomes_an_admin_is_no_longer_listed_as_a_viewer(console, person):
    login = Grant.objects.create(login=f.LoginFactory(), person=person).login
    form = {"username": "sister", "is_active": "on", "is_superuser": "on"}
    console.post(f"/admin/auth/user/{login.pk}/change/", form)
    assert "Can only look" not in words(console.get(f"/admin/people/{person.pk}/sharing/"))


def test_a_login_cannot_take_anothers_name_in_other_case(console, own_login):
    path = f"/admin/auth/user/{f.LoginFactory().pk}/change/"
    assert "Another login has that user name" in words(console.post(path, {"username": "MOTHER"}))


def test_a_member_cancels_only_links_to_their_own_person(person, own_login):
    invitations.invite_viewer(f.PersonFactory(), "Somebody")
    logged_in(own_login).post(f"/admin/people/{person.pk}/sharing/", {"cancel": Invitation.objects.get().pk})
    assert len(invitations.working()) == 1


def test_a_viewer_sees_no_notices(person, own_login, phone):
    phone.post(b"nonsense")
    viewer, path = (
        Grant.objects.create(login=f.LoginFactory(), person=person).login,
        f"/admin/people/{person.pk}/",
    )
    assert "was refused" in words(logged_in(own_login).get(path))
    assert "was refused" not in words(logged_in(viewer).get(path)) + words(logged_in(viewer).get("/admin/"))


def test_an_admin_picks_from_a_list_and_a_member_learns_no_user_name(console, person, own_login):
    path, other = f"/admin/people/{person.pk}/sharing/", f.LoginFactory(username="uncle")
    known, unknown = (logged_in(own_login).post(path, {"login": pk}) for pk in (other.pk, 9999))
    assert words(known) == words(unknown) and "uncle" not in known.text and not Grant.objects.exists()
    assert ">uncle</option>" in console.get(path).text
    console.post(path, {"login": other.pk})
    assert Grant.objects.get().login == other


def test_a_viewer_takes_a_second_persons_link_and_a_login_of_their_own(person):
    login, own = (
        Grant.objects.create(login=f.LoginFactory(), person=f.PersonFactory()).login,
        f.PersonFactory(),
    )
    for link in (invitations.invite_viewer(person, "Sister"), invitations.invite(own)):
        assert logged_in(login).post(link, {"add": ""}).url == "/admin/"
    assert (login.grants.count(), Person.objects.get(login=login), User.objects.count()) == (2, own, 1)


def test_every_unused_link_is_on_the_persons_tab(console, person):
    invitations.invite(person)
    assert f"A login for {person}" in words(console.get(f"/admin/people/{person.pk}/sharing/"))
    Person.objects.update(login=(login := f.LoginFactory(username="mother")))
    invitations.invite_to_reset(login)
    assert "A new password for mother" in words(console.get(f"/admin/people/{person.pk}/sharing/"))
