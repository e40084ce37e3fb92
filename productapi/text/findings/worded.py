"""Findings with their words, as the API gives them."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict

from productapi.findings import Finding
from productapi.text.findings import words
from productapi.text.reader import metric_english


class WordedFinding(Finding, frozen=True, kw_only=True):
    headline: Annotated[str, Meta(description="A few words with the main figure. The wording may change.")]
    text: Annotated[str, Meta(description="Whole sentences, in English and metric. The wording may change.")]


def worded(findings: list[Finding], zone: str) -> list[WordedFinding]:
    with_words = []
    with metric_english():
        for finding in findings:
            said = words(finding, zone)
            with_words.append(WordedFinding(**asdict(finding), headline=said.headline, text=said.sentence))
    return with_words
