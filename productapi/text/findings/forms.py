"""The forms in which a finding is said."""

from typing import NamedTuple


class Words(NamedTuple):
    # Short, with its figure and no full stop: "Weight up 2.5 kg in 7 days".
    headline: str
    # A few words to put beside the headline: "23 Dec to 30 Dec".
    when: str
    # One or more whole sentences that need neither of those.
    sentence: str
    # The same without any reading, severity, medicine's name or text from the records.
    discreet: str
