"""What is wrong with a catalog: a translation that is missing or stale, or whose placeholders differ."""

import re
from collections import Counter

from babel.messages.catalog import Catalog, Message

# A placeholder, a percent sign, or an HTML tag.
_FIXED_PARTS = re.compile(r"%\(\w+\)[-#0-9.]*[a-z]|%%|%[sdr]|\{\w*\}|</?\w[^>]*>")


def find(catalog: Catalog, marked: Catalog) -> list[str]:
    """One line for each fault. `marked` has the messages that the code uses."""
    wanted = {(message.context, message.id) for message in marked if message.id}
    present = {(message.context, message.id): message for message in catalog if message.id}
    faults = [f"missing: {text!r}" for _context, text in wanted - present.keys()]
    for key, message in present.items():
        if key not in wanted or message.fuzzy:
            faults.append(f"stale: {message.id!r}")
        elif not all(_forms(message.string)) or (
            message.pluralizable and len(_forms(message.string)) != catalog.num_plurals
        ):
            faults.append(f"missing: {message.id!r}")
        # Babel's own check is the one that would stop `make run`.
        elif not _keeps_placeholders(message) or message.check(catalog):
            faults.append(f"placeholders differ: {message.id!r}")
    return sorted(faults)


def _forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return list(text) if isinstance(text, tuple | list) else [text or ""]


def _keeps_placeholders(message: Message) -> bool:
    """A plural's last form has all of its placeholders. The others may instead have those of the singular."""
    originals = [Counter(_FIXED_PARTS.findall(text)) for text in _forms(message.id)]
    translations = [Counter(_FIXED_PARTS.findall(text)) for text in _forms(message.string)]
    if any(_has_stray_percent(text) for text in _forms(message.string)) and any(
        "%" in part for part in originals[-1]
    ):
        return False
    return translations[-1] == originals[-1] and all(parts in originals for parts in translations)


def _has_stray_percent(text: str) -> bool:
    return "%" in _FIXED_PARTS.sub("", text)
