"""A program written against a release still finds everything that it used."""

import json

import pytest

from tests.support import interface
from tests.support.pinned import RELEASES, unpacked


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def released(request):
    return json.loads(unpacked(request.param, "interface.json"))


@pytest.mark.parametrize(("part", "at_least"), [("commands", 9), ("api_parameters", 24)])
def test_flags_and_query_parameters(released, part, at_least):
    now = getattr(interface, part)()
    assert len(released[part]) >= at_least
    for name, then in released[part].items():
        assert set(then) <= set(now[name]), name


def test_routes_and_settings(released):
    assert len(released["routes"]) > 200 and len(released["settings"]) >= 15
    assert set(released["routes"]) - set(interface.routes()) == set()
    assert set(released["settings"]) - set(interface.setting_names()) == set()
