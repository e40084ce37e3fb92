"""The code that gives an Android phone its settings."""

import re

import pytest

from accounts import pairing

SETTINGS = "/v1/senders/health-connect/settings"
TOKEN = "0123456789abcdef" * 4


def test_the_code_has_the_token_only_in_its_fragment(console, person):
    form = {"person": person.pk, "label": "Pixel", "app": "health_connect", "zone": "Europe/Berlin"}
    shown = console.post("/admin/accounts/token/pair/", form | {"address": "https://health.example.net/puls"})
    secret = re.search(r"Bearer ([0-9a-f]{64})", shown.text)[1]
    assert pairing.qr_svg(f"https://health.example.net/puls{SETTINGS}#{secret}") in shown.text


def test_the_page_needs_no_login_and_no_other_file_and_is_not_kept(client, db):
    answer = client.get(SETTINGS)
    assert (answer.status_code, answer["Cache-Control"]) == (200, "no-store")
    assert answer["Referrer-Policy"] == "no-referrer"
    assert re.findall(r'(?:src|href)="([^"]*)', answer.text) == ["data:,"]
    assert not answer.cookies


@pytest.mark.slow
def test_the_phone_copies_its_settings_and_no_link_names_another_server(server, page):
    requests = []
    page.on("request", lambda request: requests.append(f"{request.url} {request.headers}"))
    page.context.grant_permissions(["clipboard-read"])
    page.goto(f"{SETTINGS}?url=https://other.example#{TOKEN}")
    copied = []
    for button in page.get_by_role("button").all():
        button.click()
        copied.append(page.evaluate("navigator.clipboard.readText()"))
    assert copied == [f"{server.url}/v1/senders/health-connect", "Authorization", f"Bearer {TOKEN}"]
    assert page.url == server.url + SETTINGS
    assert len(requests) == 1 and TOKEN not in requests[0]

    page.goto(f"{SETTINGS}#{TOKEN}&url=https://other.example")
    page.get_by_text("Scan the code").wait_for()
    assert "other.example" not in page.content() and TOKEN not in page.content()
