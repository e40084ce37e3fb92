import json
from io import StringIO
from uuid import UUID

import pytest
from django.core.management import CommandError, call_command

from accounts import pairing
from tests.support.clients import Phone

pytestmark = pytest.mark.django_db
USER = "0a000000-0000-4000-8000-000000000001"


def token(*args):
    output = StringIO()
    call_command("token", *args, stdout=output)
    return output.getvalue()


def test_issue_list_and_revoke():
    issued = json.loads(
        token("issue", "--kind", "device", "--user", USER.upper(), "--label", "Blue", "--json")
    )
    phone = Phone(secret=issued["token"])
    assert issued["user"] == USER
    assert phone.get("/v1/stats").status_code == 200
    assert "Blue" in token("list")
    assert issued["token"] not in token("list")

    token("revoke", str(issued["id"]))
    assert phone.get("/v1/stats").status_code == 401
    assert "revoked" in token("list")


def test_device_token_comes_with_its_code_and_link(settings):
    settings.PULS_PUBLIC_URL = "https://health.example.net/puls"
    output = token("issue", "--kind", "device", "--user", USER)
    assert "puls://pair?url=https%3A%2F%2Fhealth.example.net%2Fpuls&token=" in output
    assert "█" in output


def test_unusable_address_is_named_before_the_code():
    output = token("issue", "--kind", "device", "--user", USER)
    assert output.index("A phone cannot use http://127.0.0.1:8080") < output.index("█")


@pytest.mark.parametrize("args", [("issue", "--kind", "device", "--household"), ("revoke", "99")])
def test_impossible_request_is_an_error(args):
    with pytest.raises(CommandError):
        token(*args)


def test_link_percent_encodes_everything_reserved():
    link = pairing.pairing_link("http://[fd00::1]:80/a b", "x+y~", UUID(USER))
    assert link == f"puls://pair?url=http%3A%2F%2F%5Bfd00%3A%3A1%5D%3A80%2Fa%20b&token=x%2By~&user={USER}"


@pytest.mark.parametrize(
    ("url", "usable"),
    [
        ("http://192.168.1.5:8080", True),
        ("http://172.31.0.1", True),
        ("http://[fd00::1]:8080", True),
        ("http://nas.local:8080", True),
        ("https://nas.tail1.ts.net", True),
        ("http://100.64.0.1:8080", False),
        ("http://172.32.0.1", False),
        ("http://nas:8080", False),
        ("http://nas.lan", False),
        ("http://localhost:8080", False),
        ("https://127.0.0.1", False),
    ],
)
def test_addresses_that_a_phone_can_use(url, usable):
    assert (pairing.address_problem(url) is None) == usable
