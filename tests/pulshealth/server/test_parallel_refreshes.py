"""An assistant refreshes its tokens several times at once, across gunicorn's workers."""

import base64
import hashlib
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from urllib.parse import parse_qsl, urlencode, urlsplit

import requests

from tests.support import factories
from tests.support.clients import ndjson, upload
from tests.support.server import bearer

BACK, VERIFIER, AT_ONCE = "https://assistant.example/back", "v" * 43, 6


def allow(server, session, client_id):
    """Give consent, and return the code."""
    challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
    asked = {"client_id": client_id, "response_type": "code"}
    asked |= {"code_challenge": challenge, "code_challenge_method": "S256"}
    person_id = server.query("SELECT id FROM accounts_person")[0][0]
    form = {"decision": "allow", "people": person_id, "csrfmiddlewaretoken": session.cookies["csrftoken"]}
    sent_back = session.post(f"{server.url}/admin/authorize/?{urlencode(asked)}", form, allow_redirects=False)
    return dict(parse_qsl(urlsplit(sent_back.headers["Location"]).query))["code"]


def test_every_answer_is_usable(server):
    session = server.start().admin_session()
    assert upload(server, "shared-sync", ndjson(factories.quantity(1))).ok
    client_id = requests.post(f"{server.url}/oauth/register", json={"redirect_uris": [BACK]}).json()[
        "client_id"
    ]
    together = Barrier(AT_ONCE)

    def ask(**form):
        answer = requests.post(f"{server.url}/oauth/token", {"client_id": client_id, **form})
        assert answer.status_code == 200, answer.text
        return answer.json()

    def refresh(pair):
        together.wait(60)
        return ask(grant_type="refresh_token", refresh_token=pair["refresh_token"])

    first = ask(
        grant_type="authorization_code", code=allow(server, session, client_id), code_verifier=VERIFIER
    )
    with ThreadPoolExecutor(AT_ONCE) as pool:
        from_the_same = list(pool.map(refresh, [first] * AT_ONCE))
        from_each = list(pool.map(refresh, from_the_same))

    access_tokens = {pair["access_token"] for pair in from_the_same + from_each}
    assert len(access_tokens) == 2 * AT_ONCE
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    for access_token in access_tokens:
        headers = bearer(access_token) | {"MCP-Protocol-Version": "2025-06-18"}
        assert requests.post(f"{server.url}/mcp", json=message, headers=headers).json()["result"]["tools"]
