import re
from importlib import import_module

from django.core.management import get_commands
from django.core.management.base import BaseCommand

from productapi.urls import urlpatterns
from tests.support.server import ROOT, SETTING_NAMES

PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]


def text(name):
    return (ROOT / "docs" / name).read_text()


def options(parser):
    for action in parser._actions:
        yield from action.option_strings
        for name, inner in action.choices.items() if isinstance(action.choices, dict) else ():
            yield from (name, *options(inner))


def test_the_settings_in_the_docs_are_those_in_the_code():
    assert set(re.findall(r"^\| `([A-Z0-9_]+)`", text("operating.md"), re.MULTILINE)) == set(SETTING_NAMES)


def test_every_command_and_option_is_documented():
    built_in = set(options(BaseCommand().create_parser("", "")))
    ours = {name: app for name, app in get_commands().items() if app in ("accounts", "ingest", "pulshealth")}
    assert len(ours) >= 9
    for name, app in ours.items():
        parser = import_module(f"{app}.management.commands.{name}").Command().create_parser("", name)
        rows = " ".join(re.findall(rf"^\| `{name}\b.*", text("operating.md"), re.MULTILINE))
        assert rows, name
        assert not [option for option in set(options(parser)) - built_in if option not in rows]


def test_every_api_route_is_documented():
    for route in urlpatterns:
        assert f"`/{str(route.pattern).replace('<str:uuid>', '{uuid}')}`" in text("api.md")


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
