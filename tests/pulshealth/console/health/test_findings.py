"""Findings on Home, a person's page and a day, and Seen."""

import re
from datetime import timedelta

import pytest

from accounts.models import Grant, SeenFinding
from ingest import catalog
from ingest.store import erase
from tests.support import alerts, factories
from tests.support.clients import Phone, ndjson, upload
from tests.support.console import in_order, logged_in, type_path, words
from tests.support.findings import at, day, dose, give_every_finding, glucose
from tests.support.server import USER


def fall(ago):
    return factories.quantity(1, at(ago), type=catalog.FALLS)


def seen_values(response):
    return re.findall(r'name="findings" value="([^"]+)"', response.text)


def press_seen(client, person, value, **fields):
    return client.post(f"/admin/people/{person.pk}/seen/", {"findings": value, **fields})


def test_home_has_five_lines_and_names_the_rest(console, phone, tmp_path):
    person = give_every_finding(phone, tmp_path)
    steady = Phone(factories.PersonFactory(label="Calm"))
    doses = [dose("Vitamin", ago, "skipped" if ago == 5 else "taken") for ago in range(1, 30)]
    steady.send(glucose(183, 2), glucose(100, 1), *doses)
    home = console.get("/admin/")
    assert len(seen_values(home)) == 5
    in_order(words(home), "Fall Urgent", "192/118", "Also:", "Weight", "Walking", "Steady: Calm.")
    assert words(home).count("Nobody is told") == 1
    assert "Vitamin" not in words(home) and "Headache" not in words(home)
    page = words(console.get(f"/admin/people/{person.pk}/"))
    in_order(page, "Falls", "Potassium", "Weight up 2.5 kg", "Latest", "lesser findings", "Headache")

    viewer = logged_in(Grant.objects.create(login=factories.LoginFactory(), person=person).login)
    for path in ("", f"people/{person.pk}/", f"people/{person.pk}/days/{day(5)}/"):
        assert not re.search("Potassium|Lab results|In hospital", words(viewer.get(f"/admin/{path}")))


def test_seen_is_for_one_login_and_lasts_until_it_recurs(console, phone, person):
    phone.send(fall(3))
    login = Grant.objects.create(login=factories.LoginFactory(), person=person).login
    viewer = logged_in(login)
    [value] = seen_values(viewer.get("/admin/"))
    press_seen(viewer, person, value)
    said = words(viewer.get("/admin/"))
    assert "nothing new beside 1 finding" in said and "Steady" not in said and "Urgent" not in said
    assert "Fall Urgent" in words(console.get("/admin/"))

    press_seen(viewer, person, value, undo="")
    assert "Fall Urgent" in words(viewer.get("/admin/"))

    # The page on which Seen is pressed was loaded before this fall.
    phone.send(fall(1))
    press_seen(viewer, person, value)
    assert "2 falls" in words(viewer.get("/admin/"))
    login.delete()
    assert not SeenFinding.objects.exists()


def test_what_began_after_it_was_seen_is_shown(console, phone, person):
    for ago in range(1, 14):
        phone.send(*factories.pressure(155, 89, at(ago)))
    press_seen(console, person, *seen_values(console.get("/admin/")))
    assert "averages 155/89" not in words(console.get("/admin/"))
    SeenFinding.objects.update(seen_on=day(0) - timedelta(100))
    assert "averages 155/89" in words(console.get("/admin/"))


def test_a_form_for_someone_else_is_refused(console, phone):
    phone.send(fall(3))
    [value] = seen_values(console.get("/admin/"))
    refused = press_seen(console, factories.PersonFactory(), value)
    assert "nothing was changed" in words(console.get(refused.url))
    assert not SeenFinding.objects.exists()


def test_a_day_leads_with_its_findings_and_tables_mark_them(console, phone, person):
    phone.send(*factories.pressure(192, 118, at(2)), glucose(45, 2))
    page = words(console.get(f"/admin/people/{person.pk}/days/{day(2)}/"))
    in_order(page, "very high: 192/118", "192/118 mmHg ▲ very high", "45 mg/dL ▼ very low")
    assert "192/118 mmHg ▲ very high" in words(console.get(type_path(person, catalog.SYSTOLIC)))
    assert "45 mg/dL ▼ very low" in words(console.get(type_path(person, catalog.GLUCOSE)))


def test_seen_changes_no_alert_and_goes_with_the_person(console, phone, person, channel, hook):
    alerts.watch()
    phone.send(alerts.fall(minutes=5))
    press_seen(console, person, *seen_values(console.get("/admin/")))
    assert SeenFinding.objects.count() == 1
    alerts.watch()
    assert len(hook.received) == 1 and "fall" in str(hook.received).lower()

    console.post(f"/admin/people/{person.pk}/delete/", {"name": str(person)})
    erase.erase(person.pk)
    assert not SeenFinding.objects.exists()


def test_seen_goes_with_a_login_that_an_admin_deletes(console, phone, person):
    phone.send(fall(3))
    login = Grant.objects.create(login=factories.LoginFactory(), person=person).login
    viewer = logged_in(login)
    press_seen(viewer, person, *seen_values(viewer.get("/admin/")))
    assert SeenFinding.objects.count() == 1
    assert console.post(f"/admin/auth/user/{login.pk}/delete/", {"post": "yes"}).status_code == 302
    assert not SeenFinding.objects.exists()


@pytest.mark.both_engines
def test_seen_is_kept_in_a_backup(server, tmp_path):
    admin = server.start().admin_session()
    assert upload(server, server.token("device", USER), ndjson(fall(3))).ok
    home = admin.get(f"{server.url}/admin/")
    action = re.search(r'action="([^"]+/seen/)"', home.text)[1]
    form = {"findings": seen_values(home)[0]}
    form["csrfmiddlewaretoken"] = re.search(r'name="csrfmiddlewaretoken" value="([^"]+)"', home.text)[1]
    assert admin.post(server.url + action, form).ok
    server.command("backup", tmp_path / "backup")
    server.stop()
    server.command("restore", tmp_path / "backup", "--force")
    assert "nothing new beside 1 finding" in words(server.start().log_in().get(f"{server.url}/admin/"))


def test_a_symptom_that_is_more_often_has_no_flat_line(console, phone):
    phone.send(*(factories.quantity(8000, at(ago)) for ago in range(1, 120)))
    phone.send(*(factories.category("ShortnessOfBreath", 2, at(ago)) for ago in (1, 2, 4, 6, 9, 10)))
    page = console.get(f"/admin/people/{phone.person.pk}/").text
    (line,) = [item for item in re.findall(r"<li.*?</li>", page, re.DOTALL) if "more often" in item]
    assert "ph-spark" not in line
