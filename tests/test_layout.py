"""Tests share code only through tests/support, so that any test file can be moved or deleted."""

import ast
import re

from tests.support.server import ROOT

FORBIDDEN = re.compile(r"benchmarks\b|tests\.(?!support\.)|\.")
# These are the program behind `make pin-release`, and no tests.
PINNING = {ROOT / "tests/releases" / name for name in ("pin.py", "household.py", "every_feed.py")}


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{'.' * node.level}{node.module or ''}.{alias.name}" for alias in node.names)


def test_no_test_imports_a_test_a_conftest_or_a_benchmark():
    files = [path for path in (ROOT / "tests").rglob("*.py") if path not in PINNING]
    assert len(files) > 100
    assert [(path, name) for path in files for name in imported_names(path) if FORBIDDEN.match(name)] == []


def test_readers_find_types_only_through_the_module_that_hides_intimate_ones():
    readers = [*(ROOT / "productapi").rglob("*.py"), *(ROOT / "pulshealth/console").rglob("*.py")]
    assert len(readers) > 100
    direct = [
        path.name for path in readers if re.search(r"SampleType\.objects|\(SampleType\b", path.read_text())
    ]
    assert direct == ["types.py"]
