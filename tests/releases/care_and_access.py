"""What 1.2.0 added, for the household's third person: a care record, a carer, an assistant and more.

Their samples are on 8 and 9 June 2024.
"""

import base64
import hashlib
import json
import re
from contextlib import closing
from urllib.parse import parse_qsl, urlencode, urlsplit

import requests

from ingest.care.entries import key_of
from tests.support import exports, factories
from tests.support.clients import ndjson, upload
from tests.support.clinical import lab
from tests.support.listeners import Hook
from tests.support.pinned import THIRD_PAGES, THIRD_USER, june
from tests.support.server import PASSWORD, post_form, submit
from tests.support.state import wait_for_jobs

MONTH = urlencode({"start": june(0), "end": june(28)})


def fill(server, admin, phone_token):
    """Returns the tokens by role, the requests to record, and what else the tests need to know."""
    pages = server.url + THIRD_PAGES
    _sync(server, phone_token)
    _import_clinical_records(server)
    carer = _add_carer(admin, pages)
    _write_care_record(admin, carer, pages)
    post_form(admin, f"{pages}sources/", source="Made-up cuff", action="leave out")
    post_form(admin, f"{pages}sources/", source="Pocket", action="up")
    wait_for_jobs(server)
    facts = {"assistant": _connect_assistant(server, admin), "relay": _subscribe(server, admin, carer)}

    issued = server.command("token", "issue", "--kind", "read", "--user", THIRD_USER, "--records", "--json")
    tokens = {"third's records": json.loads(issued.stdout)["token"]}
    paths = [
        "/v1/labs?",
        "/v1/notes?",
        f"/v1/medications/adherence?{MONTH}",
        f"/v1/glucose?{MONTH}",
        f"/v1/training/totals?{MONTH}",
        "/v1/training/bests?",
    ]
    return tokens, [("third's records", path) for path in paths], facts


def _sync(server, token):
    lines = [
        factories.quantity(400, june(8, 10), 10 * factories.MINUTE, **factories.WATCH),
        factories.quantity(350, june(8, 10), 10 * factories.MINUTE, **factories.PHONE),
        *factories.pressure(150, 95, june(8, 7), sourceName="Made-up cuff"),
        factories.category("MenstrualFlow", 3, june(8, 6), **factories.PHONE),
        factories.dose("taken", june(8, 9), "Warfarin"),
        factories.dose("skipped", june(9, 9), "Coumadin"),
    ]
    upload(server, token, ndjson(*lines)).raise_for_status()


def _import_clinical_records(server):
    allergy = {"resourceType": "AllergyIntolerance", "id": "2", "code": {"text": "Penicillin"}}
    potassium = lab(referenceRange=[{"low": {"value": 3.5}, "high": {"value": 5.1}}])
    files = {
        "clinical-records/Observation-1.json": json.dumps(potassium),
        "clinical-records/AllergyIntolerance-2.json": json.dumps(allergy),
    }
    index = []
    for name in files:
        index.append(exports.tag("ClinicalRecord", sourceName="Made-up clinic", resourceFilePath=f"/{name}"))
    export = exports.export_zip(server.folder, exports.xml(*index), files=files)
    server.command("import_health", export, "--user", THIRD_USER)


def _add_carer(admin, pages):
    page = post_form(admin, f"{pages}sharing/", recipient="Carer", records="on", carer="on")
    link = re.search(r'id="secret">([^<]+)', page.text)[1]
    return submit(link, username="carer", password1=PASSWORD, password2=PASSWORD)


def _write_care_record(admin, carer, pages):
    post_form(admin, f"{pages}notes/", text="In hospital", first="2024-06-08", last="2024-06-09")
    post_form(carer, f"{pages}notes/", text="Zoë’s tablets were changed", first="2024-06-09")
    typed = {"test": "other", "name": "Ferritin", "unit": "ng/mL", "result": "80", "range": "30-400"}
    assert "Added" in post_form(carer, f"{pages}labs/", date="2024-06-09", **typed).text

    warfarin, coumadin = key_of(None, "Warfarin"), key_of(None, "Coumadin")
    assert "Saved" in post_form(admin, f"{pages}medicines/", key=warfarin, name="Blood thinner").text
    assert "Saved" in post_form(admin, f"{pages}medicines/", key=coumadin, same_as=warfarin).text


def _connect_assistant(server, admin):
    back, verifier = "https://assistant.example/back", "v" * 43
    registration = {"client_name": "Made-up assistant", "redirect_uris": [back]}
    client_id = requests.post(f"{server.url}/oauth/register", json=registration).json()["client_id"]
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    asked = {
        "client_id": client_id,
        "redirect_uri": back,
        "response_type": "code",
        "code_challenge": challenge,
        "code_challenge_method": "S256",
        "resource": f"{server.url}/mcp",
    }
    consent = {"decision": "allow", "people": 3, "csrfmiddlewaretoken": admin.cookies["csrftoken"]}
    sent_back = admin.post(
        f"{server.url}/admin/authorize/?{urlencode(asked)}", consent, allow_redirects=False
    )
    code = dict(parse_qsl(urlsplit(sent_back.headers["Location"]).query))["code"]
    exchange = {"grant_type": "authorization_code", "code": code, "code_verifier": verifier}
    answer = requests.post(f"{server.url}/oauth/token", {"client_id": client_id, **exchange}).json()
    return {"client": client_id, "access": answer["access_token"], "refresh": answer["refresh_token"]}


def _subscribe(server, admin, carer):
    """Gives the carer an ntfy topic, and returns the server's address.

    They follow nobody, so that a pinned store sends nothing unasked.
    """
    with closing(Hook()) as hook:
        address = f"http://127.0.0.1:{hook.server_port}"
        post_form(admin, f"{server.url}/admin/alerts/servers/?by=ntfy", server=address)
        mine = f"{server.url}/admin/alerts/mine/"
        post_form(carer, mine, by="ntfy", address="made-up-topic")
        code = re.search(r"\d{8}", hook.received[0]["message"])[0]
        assert "Confirmed" in post_form(carer, mine, by="ntfy", code=code).text
        post_form(carer, mine, choose="", with_readings="on")
    return address
