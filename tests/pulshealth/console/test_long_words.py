"""Translations are longer than English. They break no page at 390 px, and the report still fits."""

import time

import pytest
from playwright.sync_api import expect

from tests.support import factories as f
from tests.support.accessibility import NARROW
from tests.support.clients import ndjson, upload
from tests.support.engines import any_engine
from tests.support.server import PASSWORD

pytestmark = any_engine

PERSON = "/admin/people/4/"
TABS = "today medicines medicines/add labs notes readings workouts report import sources sharing alerts"
PAGES = [
    "/admin/",
    "/admin/preferences/",
    "/admin/alerts/mine/",
    "/admin/accounts/token/",
    "/admin/accounts/token/add/",
    "/admin/people/1/workouts/",
    PERSON,
    *(f"{PERSON}{tab}/" for tab in TABS.split()),
]
# Boxes whose text sticks out of them. Those that scroll, such as wide tables, are meant to.
CUT_OFF = """() => [...document.querySelectorAll("main *, .ph *")]
    .filter(box => box.clientWidth > 1 && box.scrollWidth > box.clientWidth + 1 && !box.children.length)
    .filter(box => !box.matches("input, select, textarea, code, pre, .material-symbols-outlined"))
    .filter(box => !["auto", "scroll"].includes(getComputedStyle(box).overflowX))
    .map(box => box.textContent.trim())"""


def log_in(server, page):
    server.admin_session()
    page.goto("/admin/login/?next=/admin/")
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    page.wait_for_url("/admin/")


def test_german_breaks_no_page_on_a_phone(server, page):
    server.command("demo", "--days", "45")
    log_in(server, page)
    page.set_extra_http_headers({"Accept-Language": "de-DE"})
    page.set_viewport_size(NARROW)
    broken = {}
    for path in PAGES:
        assert page.goto(path).ok, path
        expect(page.locator("html")).to_have_attribute("lang", "de")
        page.locator("details").evaluate_all("folds => folds.forEach(fold => (fold.open = true))")
        if page.evaluate("document.documentElement.scrollWidth") > NARROW["width"]:
            broken[path] = "wider than the screen"
        elif cut_off := page.evaluate(CUT_OFF):
            broken[path] = cut_off
    assert broken == {}


def test_an_axis_writes_numbers_as_the_text_does(server, page):
    log_in(server, page)
    assert upload(server, "shared-sync", ndjson(f.quantity(12_000))).ok
    labels = "canvas => Chart.getChart(canvas).scales.y.ticks.map(tick => tick.label)"
    for language, steps in (("en", "12,000"), ("de", "12.000"), ("es", "12\xa0000")):
        page.set_extra_http_headers({"Accept-Language": language})
        page.goto("/admin/people/1/?period=week&until=2024-06-10")
        chart = page.locator(".ph-chart[data-drawn]").filter(has_text=steps)
        assert steps.replace("12", "5") in chart.locator("canvas").evaluate(labels)


def test_the_warning_of_an_unlikely_reading_is_on_the_screen(server, page):
    log_in(server, page)
    assert upload(server, "shared-sync", ndjson(f.quantity(1))).ok
    page.set_extra_http_headers({"Accept-Language": "es"})
    page.set_viewport_size(NARROW)
    page.goto(f"/admin/people/1/readings/?type={f.WEIGHT}")
    page.fill("[name=value]", "725")

    def late(route):
        time.sleep(0.3)
        route.continue_()

    # As on a slow network, where the page is there before the script that shows it.
    page.route("**/alpine*.js", late)
    page.press("[name=value]", "Enter")
    expect(page.locator("form .ph-warn")).to_be_in_viewport()


@pytest.mark.parametrize(("language", "word"), [("de", "Blutdruck"), ("es", "Tensión arterial")])
def test_a_short_report_still_takes_one_sheet(server, page, language, word):
    log_in(server, page)
    assert upload(server, "shared-sync", ndjson(*f.a_worrying_day())).ok
    page.goto(f"/admin/people/1/report/?from=2024-05-12&to=2024-06-10&language={language}")
    page.get_by_label("Glucose", exact=True).uncheck()
    page.evaluate("window.print = () => (window.printed = document.getElementById('report').innerText); null")
    page.get_by_role("button", name="Print, or save").click()
    assert word in page.wait_for_function("window.printed").json_value()
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 1
