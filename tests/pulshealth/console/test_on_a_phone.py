"""The pages that relatives use, 390 px wide."""

import re

import pytest
from django.template.loader import render_to_string
from playwright.sync_api import expect

from tests.support import factories as f
from tests.support.accessibility import NARROW, violations
from tests.support.clients import ndjson, upload
from tests.support.engines import any_engine
from tests.support.server import PASSWORD

pytestmark = any_engine

PERSON = "/admin/people/1/"
JUNE = "from=2024-06-01&until=2024-06-30"
NOTE = "Dizzy after breakfast, and sat down in the hall for a good while.\nBetter by noon."


@pytest.fixture
def tab(server, page):
    server.admin_session()
    monitor = [
        f.quantity(60 + n % 150, f.T0 - 2 * f.DAY + 5 * n * f.MINUTE, type=f"{f.Q}BloodGlucose")
        for n in range(576)
    ]
    assert upload(server, "shared-sync", ndjson(*f.a_worrying_day(), *monitor)).ok
    page.set_viewport_size(NARROW)
    page.goto(f"/admin/login/?next={PERSON}notes/")
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.fill("[name=text]", NOTE)
    page.fill("[name=first]", "2024-06-10")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Added the note")).to_be_visible()
    return page


def find_glucose(tab):
    """Returns the address of its page, by way of the search."""
    tab.goto(PERSON)
    tab.get_by_text("All types").click()
    listed = tab.locator(".ph-catalog").get_by_role("link")
    tab.get_by_label("Search the types").fill("no such thing")
    expect(tab.get_by_text("No type in this list")).to_be_visible()
    tab.get_by_label("Search the types").fill("GLUC blood")
    expect(listed).to_have_text(["Blood Glucose"])
    return f"{PERSON}{listed.get_attribute('href')}?{JUNE}"


def test_axe_finds_nothing_serious_in_light_or_dark_and_no_page_is_too_wide(tab):
    found = []
    for path in (
        "/admin/",
        PERSON,
        find_glucose(tab),
        f"{PERSON}days/2024-06-10/",
        f"{PERSON}medicines/",
        f"{PERSON}notes/",
        f"{PERSON}today/?type=HKDataTypeIdentifierStateOfMind&search=head",
        f"{PERSON}readings/?type={f.WEIGHT}",
        f"{PERSON}report/?from=2024-06-01&to=2024-06-30",
    ):
        assert tab.goto(path).ok, path
        expect(tab.locator(".ph-chart:not([data-drawn])")).to_have_count(0)
        tab.locator(".ph-fold").evaluate_all("folds => folds.forEach(fold => (fold.open = true))")
        found += violations(tab)
        assert tab.evaluate("document.documentElement.scrollWidth") <= NARROW["width"], path
    assert not found, "\n".join(found)


def test_the_pages_can_be_read_and_keep_their_place(tab):
    assert tab.get_by_role("cell", name="Dizzy").inner_text() == NOTE

    tab.goto(find_glucose(tab))
    profile = tab.get_by_role("img", name="Glucose by time of day")
    assert profile.bounding_box()["height"] > 200
    assert {"70", "180"} <= set(profile.locator("text").all_text_contents())

    tab.goto(f"{PERSON}?{JUNE}")
    periods = tab.get_by_role("navigation", name="Period")
    periods.evaluate("periods => scrollBy(0, periods.getBoundingClientRect().top - 100)")
    periods.get_by_role("link", name="Year").click()
    tab.wait_for_url(re.compile("period=year"))
    tab.wait_for_function(
        "() => Math.abs(document.querySelector('.ph-switch').getBoundingClientRect().top - 100) < 2"
    )

    tab.goto(f"{PERSON}medicines/")
    calendar = tab.locator(".ph-calendar")
    calendar.get_by_role("link", name="Jun 10").press("ArrowUp")
    expect(calendar.get_by_role("link", name="Jun 3")).to_be_focused()
    tab.keyboard.press("Tab")
    expect(tab.get_by_text("This course has ended")).to_be_focused()

    # The server knows no such job, which is how one that has ended looks.
    banner = render_to_string("console/parts/jobs.html", {"jobs": [{"pk": 999, "percent": 50}]})

    def add_banner(route):
        page = route.fetch().text()
        route.fulfill(
            body=page.replace('<div class="ph">', f'<div class="ph">{banner}'), content_type="text/html"
        )

    tab.route("**/notes/", add_banner, times=1)
    tab.goto(f"{PERSON}notes/")
    tab.fill("[name=text]", "Half a thou")
    expect(tab.get_by_text("has ended. Reload")).to_be_visible(timeout=30_000)
    expect(tab.locator("[name=text]")).to_have_value("Half a thou")


def test_today_takes_a_pressure_in_two_taps_and_keeps_it_while_the_server_does_not_answer(tab):
    tab.goto(f"{PERSON}today/")
    pressure = tab.locator("details", has_text="Upper number")
    pressure.get_by_label("Upper number").click()
    tab.keyboard.type("1288264")
    # The request arrives, and its answer is lost.
    tab.evaluate("""() => {
        const real = fetch;
        fetch = async (...given) => { fetch = real; await real(...given); throw new TypeError(); };
    }""")
    pressure.get_by_role("button", name="Save").click()
    expect(pressure).to_contain_text("Not saved yet")
    expect(pressure.get_by_label("Lower number")).to_have_value("82")
    pressure.get_by_role("button", name="Save").click()
    expect(pressure).to_contain_text("Saved, with a pulse of 64.")
    assert tab.evaluate("caches.keys()") == []

    # 200% zoom.
    tab.set_viewport_size({"width": 195, "height": 400})
    assert tab.evaluate("document.documentElement.scrollWidth") <= 195
    tab.goto(f"{PERSON}readings/")
    expect(tab.get_by_text("128/82 mmHg")).to_have_count(1)
