"""The forms in which an alert is said."""

from typing import NamedTuple


class Words(NamedTuple):
    # For a message's subject, without a full stop.
    title: str
    # Whole sentences that any channel may carry.
    text: str
    # A value, a medicine's name or a command's output. Only for channels that include readings.
    detail: str = ""
