"""The console can be used without a pointer, and axe-core finds nothing serious on its main pages."""

import io
from itertools import cycle

from django.template.loader import render_to_string
from PIL import Image
from playwright.sync_api import expect

from tests.support import factories as f
from tests.support.accessibility import NARROW, WIDE, violations
from tests.support.clients import ndjson, upload
from tests.support.engines import any_engine
from tests.support.server import PASSWORD

PAGES = [
    "/admin/",
    "/admin/people/1/",
    "/admin/people/1/types/1/",
    "/admin/people/1/days/2024-06-10/",
    "/admin/people/1/report/?from=2024-06-01&to=2024-06-30",
    "/admin/people/1/medicines/",
    "/admin/people/1/workouts/",
    "/admin/people/1/labs/",
    "/admin/workouts/4/",
    "/admin/people/1/alerts/",
    "/admin/alerts/",
    "/admin/alerts/channels/add/?by=email",
    "/admin/accounts/token/",
    "/admin/ingest/sample/",
    "/admin/people/1/import/",
    "/admin/accounts/person/1/change/",
    "/admin/people/1/sharing/",
    "/admin/people/1/readings/?type=HKQuantityTypeIdentifierBodyMass",
    "/admin/people/1/deleted/",
    "/admin/pulshealth/backupevent/",
    "/admin/second-factor/",
    "/admin/preferences/",
]


def tab_to(tab, name):
    """Presses Tab until that button has the focus, which must show."""
    button = tab.get_by_role("button", name=name, exact=True)
    for _ in range(40):
        if button.evaluate("button => button === document.activeElement"):
            expect(button).to_have_css("outline-style", "solid")
            return button
        tab.keyboard.press("Tab")
    raise AssertionError(f"Tab never reached {name}")


def opens_and_closes(tab, name, inside, takes_the_focus=None):
    button = tab_to(tab, name)
    expect(button).to_have_attribute("aria-expanded", "false")
    tab.keyboard.press("Enter")
    expect(button).to_have_attribute("aria-expanded", "true")
    expect(inside).to_be_visible()
    expect(takes_the_focus or button).to_be_focused()
    tab.keyboard.press("Tab")
    expect(inside).to_be_focused()
    tab.keyboard.press("Escape")
    expect(inside).to_be_hidden()
    expect(button).to_be_focused()


def use_the_menus(tab):
    opens_and_closes(tab, "Diagnostics", tab.get_by_role("link", name="Samples", exact=True))
    opens_and_closes(tab, "Account: admin", tab.get_by_role("button", name="Light"))
    tab.keyboard.press("Space")
    dark = tab_to(tab, "Dark")
    tab.keyboard.press("Enter")
    expect(dark).to_have_attribute("aria-pressed", "true")
    expect(tab.locator("html")).to_have_class("dark")
    tab.set_viewport_size(NARROW)
    tab.reload()
    home = tab.get_by_role("navigation", name="Main").get_by_role("link", name="Home")
    opens_and_closes(tab, "Menu", home, tab.get_by_role("button", name="Close the menu"))


@any_engine
def test_the_keyboard_reaches_every_menu_and_axe_finds_nothing_serious(server, page):
    server.admin_session()
    assert upload(server, "shared-sync", ndjson(*f.one_of_everything())).ok
    page.set_viewport_size(WIDE)
    page.goto("/admin/login/?next=/admin/")
    found = violations(page)
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url("/admin/")
    # The pages share their colours, so they take turns.
    for path, theme in zip(PAGES, cycle(["light", "dark"])):
        assert page.goto(path, wait_until="networkidle").ok, path
        page.get_by_role("link", name="Skip to the content").press("Enter")
        expect(page.get_by_role("main")).to_be_focused()
        found += violations(page, [theme])

    page.goto("/admin/")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    use_the_menus(page)
    page.goto("/admin/accounts/token/")
    filters = page.locator("#changelist-filter a[href]")
    opens_and_closes(page, "Filters filter_list", filters.nth(1), filters.first)
    page.get_by_role("button", name="Menu", exact=True).click()
    for name in ("Diagnostics", "Account: admin"):
        page.get_by_role("button", name=name).click()
    found += violations(page)
    assert not found, "\n".join(found)


@any_engine
def test_a_bar_is_filled_only_as_far_as_its_job_has_come(page):
    page.goto("/admin/login/")
    white, accent = (255, 255, 255), (204, 31, 74)
    for percent, expected in [(0, [white, white]), (50, [accent, white])]:
        banner = render_to_string("console/parts/jobs.html", {"jobs": [{"pk": 1, "percent": percent}]})
        page.locator("#page").evaluate("(page, html) => (page.innerHTML = html)", f'<p class="ph">{banner}')
        bar = Image.open(io.BytesIO(page.locator("progress").screenshot())).convert("RGB")
        assert [bar.getpixel((bar.width * n // 4, bar.height // 2)) for n in (1, 3)] == expected
