"""Takes values out of a resource, whatever shape it turns out to have."""

import re
from typing import Any

from ingest.fhir import written

MAX_TEXT = 2_000
HIDDEN_STATES = {"entered-in-error", "refuted"}
_TIME = re.compile(r"\d{4}(-\d\d(-\d\d(T[\d:.+Z-]{5,30})?)?)?", re.ASCII)


def every(element: Any, paths: str) -> list[Any]:
    """The values at each of these dotted paths. A list on the way stands for its items."""
    values = []
    for path in paths.split():
        level = _as_list(element)
        for name in path.split("."):
            children = []
            for parent in level:
                if isinstance(parent, dict):
                    children += _as_list(parent.get(name))
            level = children
        values += [value for value in level if value is not None]
    return values


def first(element: Any, paths: str) -> Any:
    return next(iter(every(element, paths)), None)


def text(value: Any) -> str:
    """The text on one line, and without what a database cannot store. Empty if it is no text."""
    if not isinstance(value, str):
        return ""
    return " ".join(re.sub("[\0\ud800-\udfff]", "\ufffd", value[:MAX_TEXT]).split())


def number(value: Any) -> float | None:
    """The number, even if it was sent as text."""
    if isinstance(value, str):
        return written.number(text(value))
    if type(value) in (int, float) and abs(value) < 1e100:
        return float(value)
    return None


def unit(quantity: Any) -> str:
    """A quantity's unit. UCUM's code for no unit is 1."""
    name = text(first(quantity, "unit")) or text(first(quantity, "code"))
    if name == "1":
        return ""
    return name


def concept(element: Any) -> str:
    """A coded concept in words."""
    return next(filter(None, map(text, every(element, "text coding.display coding.code"))), "")


def states(resource: dict[str, Any], *fields: str) -> set[str]:
    """The codes in these fields, in lower case. DSTU2 has a plain code where R4 has a concept."""
    paths = " ".join(f"{name} {name}.coding.code {name}.text" for name in fields)
    return {text(state).lower().replace(" ", "-") for state in every(resource, paths)} - {""}


def time(resource: dict[str, Any], fields: str) -> str:
    """The first of these fields that holds a time, as written."""
    for name in fields.split():
        paths = name
        if name.endswith("Period"):
            paths = f"{name}.start {name}.end"
        for value in map(text, every(resource, paths)):
            if _TIME.fullmatch(value):
                return value
    return ""


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value]
