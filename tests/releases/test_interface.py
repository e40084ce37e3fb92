"""A program written against a release still finds everything that it used."""

import json
import subprocess
import sys
from functools import reduce
from importlib import import_module

import pytest

from benchmarks.server import ROOT
from database import bulk
from ingest.models import Job, SampleType
from pulshealth import compat
from tests.releases import interface
from tests.releases.pinned import RELEASES, unpacked

# Internal tables of mechanisms that are gone. Functions and classes are never listed here.
DROPPED_CONSTANTS = {"ingest.jobs.RETRY_FAILED_AFTER", "pulshealth.server.worker.TRANSFER_PATHS"}


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def released(request):
    return json.loads(unpacked(request.param, "interface.json"))


def accepts_the_same_calls(then, now):
    """Parameters keep their names and places, optional ones stay optional, and new ones are optional."""
    if now is None:
        return False
    positional = [[p.rstrip("=") for p in listed if not p.startswith(("*", ":"))] for listed in (then, now)]
    old, new = ({p.strip(":="): p.endswith("=") or "*" in p for p in listed} for listed in (then, now))
    return (
        positional[1][: len(positional[0])] == positional[0]
        and all(name in new and new[name] >= optional for name, optional in old.items())
        and all(optional for name, optional in new.items() if name not in old)
    )


@pytest.mark.parametrize(
    ("now", "verdict"),
    [
        (["a", "b=", "c=", ":d="], True),
        (["a=", "b="], True),
        (["z", "b="], False),
        (["b=", "a="], False),
        (["a", "b"], False),
        (["a", "b=", ":c"], False),
        (["a", ":b="], False),
        (None, False),
    ],
)
def test_the_comparison_of_signatures(now, verdict):
    assert accepts_the_same_calls(["a", "b="], now) is verdict


def test_modules_names_and_parameters(released):
    assert sum(map(len, released["modules"].values())) > 1000
    broken = []
    for module, members in released["modules"].items():
        for name, then in members.items():
            if f"{module}.{name}" in DROPPED_CONSTANTS:
                continue
            try:
                target = reduce(getattr, name.split("."), import_module(module))
            except AttributeError:
                broken.append(f"{module}.{name} is gone")
                continue
            if then is not None and not accepts_the_same_calls(then, now := interface.parameters(target)):
                broken.append(f"{module}.{name} took {then} and now takes {now}")
        import_module(module)
    assert broken == []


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


def test_old_paths_names_and_parameters_are_the_current_objects(db):
    from accounts.db.bulk import select_among

    from ingest.apple import errors, units
    from ingest.store.writing import count_rows

    assert select_among is bulk.select_in
    assert Job.Kind.RECUT == "recut"
    with pytest.raises(errors.Skip):
        units.converted(1, "kg", "m")
    count_rows(kept=(steps := SampleType()), origin="synced", starts=[7, 5])
    count_rows(sample_type=steps, origin="synced", starts=[9])
    assert (steps.synced_rows, steps.synced_first, steps.synced_last) == (3, 5, 9)


def test_an_old_path_works_before_django_is_set_up():
    script = "import accounts.db.waiting as old, database.waiting as new; assert old is new"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_the_project_uses_no_old_path():
    sources = [path for package in interface.PACKAGES for path in (ROOT / package).rglob("*.py")]
    assert len(sources) > 200
    users = {path.name for path in sources for old in compat.MODULES if old in path.read_text()}
    assert users == {"compat.py"}
