from typing import Any, NamedTuple

from ingest.store.deletions.marking import LARGE
from productapi.text.alerts import conditions, facts


class Notice(NamedTuple):
    """A condition that holds now. The console shows it, and the watcher raises an alert if it has a rule."""

    text: str
    link: str = ""
    link_text: str = ""
    tone: str = "warn"
    # The same for as long as the condition lasts.
    key: str = ""
    # The `Rule.key` of the rule that sends it, and what its alert stores.
    rule: str = ""
    condition: facts.Condition | None = None
    # Text that may quote a reading.
    detail: str = ""
    # Text for the console alone.
    cause: str = ""
    # Of a condition that can get worse, such as a deletion.
    size: int = 0

    @classmethod
    def of(cls, condition: facts.Condition, **fields: Any) -> "Notice":
        """The notice of a condition that can alert, in the words that its message would have."""
        words = conditions.words(condition)
        return cls(words.text, condition=condition, detail=words.detail, **fields)

    @property
    def is_minor(self) -> bool:
        """Good news and advice about backups, which Home puts last."""
        return self.tone == "good" or (self.key.startswith("backup:") and not self.rule)

    def has_outgrown(self, size: float) -> bool:
        """Whether it is news again to someone who has heard of it at that size."""
        return 0 < size <= max(self.size / 2, self.size - LARGE)
