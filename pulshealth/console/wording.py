"""Durations and names as people write them. Values and dates are in `ingest.display`."""

from ingest import catalog


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    return "-" * (seconds < 0) + (f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}")


def phrase(name: str | None) -> str:
    """From the protocol's snake_case or camelCase."""
    return "HIIT" if name == "hiit" else catalog.words((name or "–")[:100]).replace("_", " ").capitalize()
