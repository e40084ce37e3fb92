"""From Python 3.14 on, a class's annotations are evaluated after its body, and see all of its names."""

import ast
import tomllib

import pytest

from tests.support.server import ROOT

PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def members(cls):
    """The names of its fields, attributes and methods. A struct's field has a slot even without a default."""
    for statement in cls.body:
        if isinstance(statement, FUNCTIONS):
            yield statement.name
        elif isinstance(statement, ast.AnnAssign):
            yield ast.unparse(statement.target)
        elif isinstance(statement, ast.Assign):
            yield from map(ast.unparse, statement.targets)


def annotations(cls):
    for statement in cls.body:
        if isinstance(statement, ast.AnnAssign):
            yield statement.annotation
        elif isinstance(statement, FUNCTIONS):
            yield statement.returns
            for node in ast.walk(statement.args):
                if isinstance(node, ast.arg):
                    yield node.annotation


def hidden_names(source):
    hidden = set()
    for cls in ast.walk(ast.parse(source)):
        if isinstance(cls, ast.ClassDef):
            names = set(members(cls))
            for annotation in filter(None, annotations(cls)):
                for node in ast.walk(annotation):
                    if isinstance(node, ast.Name) and node.id in names:
                        hidden.add(f"{cls.name}.{node.id}")
    return hidden


@pytest.mark.parametrize(
    ("body", "hidden"),
    [
        ("date: date", {"A.date"}),
        ("types: list[types.CatalogType]", {"A.types"}),
        ("kind: type[B]\n type: str", {"A.type"}),
        ("date = None\n def since(self, day: date): ...", {"A.date"}),
        ("def list(self) -> list[int]: ...", {"A.list"}),
        ("date: datetime.date", set()),
    ],
)
def test_a_hidden_name_is_noticed(body, hidden):
    assert hidden_names(f"class A:\n {body}") == hidden


def test_no_member_of_a_class_hides_a_name_in_its_annotations():
    files = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    assert len(files) > 200
    faults = []
    for path in files:
        for name in sorted(hidden_names(path.read_text())):
            faults.append(f"{path.relative_to(ROOT)}: {name}")
    assert not faults, "\n".join(faults)
