"""Runs axe-core over the page that a browser has open."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
AXE = Axe()


def violations(tab, themes=("dark", "light")):
    """The serious and critical ones of the open page."""
    # A colour that is still changing would be measured halfway.
    tab.add_style_tag(content="* { transition: none !important }")
    found = []
    for theme in themes:
        if tab.evaluate("'Alpine' in window"):
            tab.evaluate("theme => Alpine.$data(document.documentElement).switchTheme(theme)", theme)
            expect(tab.locator("html")).to_have_class(theme)
        else:
            # Today has no switch, and follows the phone's setting.
            tab.emulate_media(color_scheme=theme)
        found += [
            f"{tab.url} ({theme}) {violation['id']}: {node['html'][:200]} {node['failureSummary']}"
            for violation in AXE.run(tab).response["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
    return found
