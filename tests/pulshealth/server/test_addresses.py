import re

import pytest
import requests

from tests.support.engines import any_engine
from tests.support.server import PASSWORD

pytestmark = any_engine


@pytest.mark.parametrize(
    "host", ["localhost:8080", "192.168.1.9", "[fd00::1]:80", "100.64.1.1", "NAS.local."]
)
def test_home_addresses_are_answered(db, client, host):
    assert client.get("/admin/login/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["health.example.net", "local.example.net", "192.168.1.9.example.net"])
def test_other_names_are_refused_with_the_remedy(db, client, host):
    response = client.get("/healthz", headers={"Host": host})
    assert response.status_code == 400
    assert "PULS_PUBLIC_URL" in response.json()["error"]


def log_in(server, path, host, origin):
    """As a browser at `origin` would, through a proxy that sends `host`."""
    form = requests.get(server.url + path, headers={"Host": host})
    token = form.cookies["csrftoken"]
    return form, requests.post(
        server.url + path,
        {"username": "root", "password": PASSWORD, "csrfmiddlewaretoken": token},
        headers={"Host": host, "Origin": origin, "Cookie": f"csrftoken={token}"},
        allow_redirects=False,
    )


def test_login_works_on_the_lan_and_behind_https_under_a_prefix(server):
    server.env |= {
        "PULS_PUBLIC_URL": "https://health.example.net/puls/",
        "DJANGO_SUPERUSER_PASSWORD": PASSWORD,
    }
    server.command("createsuperuser", "--noinput", "--username", "root", "--email", "")
    server.start()
    for path, host, origin in [
        ("/puls/admin/login/", "health.example.net", "https://health.example.net"),
        ("/admin/login/", "health.example.net", "https://health.example.net"),
        ("/admin/login/", "127.0.0.1:8080", "https://health.example.net"),
        ("/admin/login/", "nas.local", "https://nas.local"),
        ("/admin/login/", "192.168.1.9:8080", "http://192.168.1.9:8080"),
    ]:
        form, answer = log_in(server, path, host, origin)
        assert (answer.status_code, answer.headers["Location"]) == (302, "/puls/admin/")
        assert ("Secure" in answer.headers["Set-Cookie"]) == origin.startswith("https")
        stylesheet = re.search(r'href="(/puls/static/[^"]+)"', form.text)[1]
        assert requests.get(server.url + stylesheet).ok
    assert log_in(server, "/admin/login/", "nas.local", "https://evil.example")[1].status_code == 403
