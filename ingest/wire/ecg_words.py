"""Turns an ECG file's translated verdict and symptoms into the protocol's names."""

import tomllib
from functools import cache

from django.conf import settings

from ingest.sources import plain_name


@cache
def _words() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads((settings.FIXTURES_DIR / "ecg-words.toml").read_text(encoding="utf-8"))


def classification(verdict: str) -> str:
    text = plain_name(verdict).lower()
    names = (name for name, starts in _words()["verdicts"].items() if text.startswith(tuple(starts)))
    return next(names, "unrecognized" if text else "notSet")


def symptoms_status(symptoms: str) -> str:
    """An unknown word could be a symptom or "none", so it is `notSet`."""
    text, words = plain_name(symptoms).lower(), _words()["symptoms"]
    if text in words["none"]:
        return "none"
    return "present" if any(word in text for word in words["present"]) else "notSet"
