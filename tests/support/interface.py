"""Describes what programs can rely on: modules, names, parameters, commands, routes and settings.

Run as a script it prints the description as JSON. It imports nothing from `tests`, so that it can
describe another commit's code.
"""

import ast
import inspect
import json
from importlib import import_module
from pathlib import Path

import django
from django.conf import settings
from django.core.management import get_commands, load_command_class
from django.urls import URLResolver, get_resolver

PACKAGES = ("database", "accounts", "ingest", "productapi", "pulshealth")


def parameters(target):
    """As in a signature, with `=` after each optional one. None if the target has no signature."""
    try:
        found = inspect.signature(target).parameters.values()
    except (TypeError, ValueError):
        return None
    marks = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    keyword_only = {inspect.Parameter.KEYWORD_ONLY: ":"}
    return [
        (marks | keyword_only).get(p.kind, "") + p.name + ("" if p.default is p.empty else "=") for p in found
    ]


def _public_names(statements):
    for node in statements:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names = [node.name]
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names = [part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)]
        else:
            continue
        yield from ((name, node) for name in names if not name.startswith("_"))


def _members(owner, statements):
    found = {}
    for name, node in _public_names(statements):
        if hasattr(owner, name):
            is_defined = isinstance(node, ast.FunctionDef | ast.ClassDef)
            found[name] = parameters(getattr(owner, name)) if is_defined else None
            if isinstance(node, ast.ClassDef):
                inner = _members(getattr(owner, name), node.body)
                found |= {f"{name}.{member}": value for member, value in inner.items()}
    return found


def modules():
    found = {}
    for package in PACKAGES:
        for path in sorted((settings.BASE_DIR / package).rglob("*.py")):
            parts = path.relative_to(settings.BASE_DIR).with_suffix("").parts
            name = ".".join(parts).removesuffix(".__init__")
            found[name] = _members(import_module(name), ast.parse(path.read_text()).body)
    return found


def options(parser):
    for action in parser._actions:
        yield from action.option_strings
        for name, inner in action.choices.items() if isinstance(action.choices, dict) else ():
            yield from (name, *(f"{name} {option}" for option in options(inner)))


def commands():
    return {
        name: sorted(options(load_command_class(app, name).create_parser("", name)))
        for name, app in sorted(get_commands().items())
        if app in PACKAGES
    }


def routes(patterns=None, prefix=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        # This one lists the installed apps.
        elif entry.name != "app_list":
            yield prefix + str(entry.pattern)


def api_parameters():
    paths = import_module("productapi.schema").document()["paths"]
    return {
        f"{method} {path}": sorted(parameter["name"] for parameter in operation.get("parameters", ()))
        for path, methods in paths.items()
        for method, operation in methods.items()
    }


def setting_names():
    tree = ast.parse(Path(import_module("pulshealth.settings").__file__).read_text())
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    return sorted(call.args[0].value for call in calls if getattr(call.func, "id", "") == "setting")


if __name__ == "__main__":
    django.setup()
    description = {
        "modules": modules(),
        "commands": commands(),
        "routes": sorted(set(routes())),
        "api_parameters": api_parameters(),
        "settings": setting_names(),
    }
    print(json.dumps(description))
