"""What surrounds every page: the sidebar, a person's tabs, and error pages."""

import re

from accounts.models import Person
from tests.support import factories as f

BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}


def sidebar(client):
    """The titles of the links in front, under Settings and under Diagnostics."""
    parts = client.get("/admin/").text.split('class="ph-side-group"')
    return [re.findall(r"([^>]+)</a></li>", part) for part in parts]


def test_a_members_sidebar_leads_with_their_own_pages(client, person):
    Person.objects.update(login=(login := f.LoginFactory()))
    client.force_login(login)
    first, settings, stored = sidebar(client)
    assert first == ["Home", "My charts", "Messages to me"]
    assert settings == ["Pair a phone", "Alerts", "Language and units", "Tokens"]
    assert "Batches" in stored
    assert "/admin/ingest/ecg/" in client.get("/admin/ingest/").text
    assert f'<li><a href="/admin/people/{person.pk}/">' in client.get("/admin/").text


def test_an_admin_has_people_and_tokens_in_front_and_the_sync_logs_under_diagnostics(console):
    first, _, stored = sidebar(console)
    assert first == ["Home", "People", "Tokens", "Messages to me"]
    assert (stored[0], stored[-1]) == ("Samples", "All tables")
    assert "Refused batches" in stored and "Held ranges" not in stored
    assert "Held ranges" in console.get("/admin/ingest/").text


def test_settings_keeps_the_persons_tabs(console, person):
    page = console.get(f"/admin/accounts/person/{person.pk}/change/").text
    assert 'aria-current="page">Settings</a>' in page
    assert f'<a href="/admin/people/{person.pk}/report/">Report</a>' in page
    assert "ph-tabs" not in console.get("/admin/accounts/person/add/").text


def test_a_missing_console_page_is_a_page(console):
    for path in ("/admin/nothing/", "/admin/people/999/"):
        response = console.get(path)
        assert response.status_code == 404 and "<h1>Page not found</h1>" in response.text


def test_a_browser_gets_a_page_without_the_database_and_a_program_gets_json(client):
    page = client.get("/nothing", headers=BROWSER)
    assert page.status_code == 404 and "console/frame.css" in page.text
    for path, headers in [("/nothing", {"Accept": "*/*"}), ("/v1/nothing", BROWSER)]:
        response = client.get(path, headers=headers)
        assert (response.status_code, response["Content-Type"]) == (404, "application/json")


def test_the_version_is_shown_only_behind_the_login(console, settings):
    assert f"Version {settings.VERSION}" in console.get("/admin/").text
    console.logout()
    assert f"Version {settings.VERSION}" not in console.get("/admin/login/").text
