import io
import json
import re
import subprocess
from urllib.parse import parse_qs, urlsplit

import requests
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from tests.support import exports as x
from tests.support import factories as f
from tests.support.clients import ndjson, upload
from tests.support.engines import any_engine
from tests.support.server import PASSWORD

pytestmark = any_engine

MARKUP = '</script><img src=x onerror="console.error(1)">'
expect.set_options(timeout=30_000)


def test_from_the_first_admin_to_a_revoked_phone(server, page, tmp_path):
    page.goto(server.setup_link())
    for name, value in {"username": "admin", "password1": PASSWORD, "password2": PASSWORD}.items():
        page.fill(f"[name={name}]", value)
    page.get_by_role("button", name="Create login").dblclick()
    page.get_by_role("link", name="Add a person").click()
    page.fill("[name=label]", MARKUP)
    page.click("[name=_save]")
    page.fill("#pairing-form [name=label]", "W" * 100)
    page.fill("[name=address]", server.url)
    page.get_by_role("button", name="Show the code").dblclick()

    (code,) = zxingcpp.read_barcodes(Image.open(io.BytesIO(page.locator("#qr").screenshot())))
    assert code.text.startswith("puls://pair?url=http%3A%2F%2F127.0.0.1%3A")
    url, token, user = (parse_qs(urlsplit(code.text).query)[name][0] for name in ("url", "token", "user"))

    def sync():
        headers = {"Authorization": f"Bearer {token}", "X-User-ID": user}
        return requests.post(f"{url}/v1/batches", body, headers=headers).status_code

    lines = f.one_of_everything(MARKUP)
    body = ndjson(*lines[:12], f.series(lines[3], (f.T0, 1), type=MARKUP, unit=MARKUP), *lines[12:])
    assert sync() == 200
    expect(page.locator("#pairing-status")).to_contain_text("its first data is stored")

    page.get_by_role("link", name="Done").click()
    page.get_by_role("link", name="Charts").click()
    steps = page.locator(".ph-chart").filter(has=page.get_by_role("link", name="Steps", exact=True))
    expect(steps).to_contain_text("2,560 a day")
    drawn = steps.locator("canvas").evaluate("canvas => Chart.getChart(canvas).data.datasets[0].data")
    assert drawn[-4:] == [None, 5000, 120, None]
    page.get_by_role("link", name="Running").click()
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    expect(page.locator(".ph-chart[data-drawn]")).to_have_count(2)
    page.goto("/admin/ingest/sample/1/change/")
    expect(page.locator(".ph-facts")).to_contain_text(MARKUP)

    page.goto("/admin/people/1/import/")
    page.set_input_files("[name=file]", x.export_zip(tmp_path, x.xml(x.record(9))))
    page.get_by_role("button", name="Upload and import").click()
    expect(page.locator(".ph")).to_contain_text("1 added")

    page.goto("/admin/accounts/token/")
    expect(page.get_by_role("link", name="Revoke")).to_be_in_viewport()
    page.get_by_role("link", name="Revoke").click()
    page.get_by_role("button", name="Yes, revoke").click()
    expect(page.locator("body")).to_contain_text("1 token revoked")
    assert sync() == 401

    page.goto("/admin/accounts/token/add/")
    page.select_option("[name=person]", "1")
    page.fill("[name=label]", "Assistant")
    page.get_by_role("button", name="Issue the token").click()
    page.context.grant_permissions(["clipboard-read"])
    page.get_by_title("Copy the command").click()
    command = page.evaluate("navigator.clipboard.readText()")
    assert "# Health summary" in subprocess.run(command, shell=True, capture_output=True, text=True).stdout
    assert (
        json.loads(page.locator("#mcp").text_content())["mcpServers"]["pulshealth"]["url"]
        == f"{server.url}/mcp"
    )

    page.goto("/docs")
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".auth-container input").fill("shared-read")
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close").last.click()
    page.get_by_text("Get a profile").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text(re.compile('"biologicalSex": "other"'))


def test_a_chart_leads_to_its_days_and_the_report_prints_what_its_form_shows(server, page):
    server.admin_session()
    assert upload(server, "shared-sync", ndjson(*f.a_worrying_day())).ok
    page.set_viewport_size({"width": 1900, "height": 900})
    page.goto("/admin/login/?next=/admin/people/1/")
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", PASSWORD)
    page.get_by_role("button", name="Log in").click()
    falls = page.locator(".ph-chart[data-drawn]").filter(has_text="Falls")
    ticks = "canvas => Chart.getChart(canvas).scales.y.ticks.map(tick => tick.value)"
    assert falls.locator("canvas").evaluate(ticks) == [0, 1, 2]
    falls.get_by_text("Show as a table").press("Enter")
    falls.get_by_role("link", name="Jun 10").press("Enter")
    expect(page.get_by_role("heading", name="Monday, Jun 10, 2024")).to_be_visible()

    page.goto("/admin/people/1/report/?from=2024-05-12&to=2024-06-10")
    page.evaluate("window.print = () => (window.printed = document.getElementById('report').innerText); null")
    page.get_by_label("Your questions").fill("Is <b>this</b> normal?")
    page.get_by_label("Glucose", exact=True).uncheck()
    page.get_by_role("button", name="Print, or save").click()
    printed = page.wait_for_function("window.printed").json_value()
    assert "Is <b>this</b> normal?" in printed and "192/118" in printed
    assert "mg/dL" not in printed and "not in this report: Glucose" in printed
    for paper in ("A4", "Letter"):
        assert page.pdf(format=paper).count(b"/Type /Page\n") == 1

    page.set_viewport_size({"width": 390, "height": 844})
    overflowing = "[document.documentElement, ...document.querySelectorAll('.ph-table')]"
    for path in (
        "",
        "people/1/report/?from=2024-06-01&to=2024-06-30",
        "people/1/days/2024-06-10/",
        "ingest/sample/",
    ):
        page.goto(f"/admin/{path}")
        assert page.evaluate(f"{overflowing}.every(box => box.scrollWidth <= box.clientWidth)"), path
