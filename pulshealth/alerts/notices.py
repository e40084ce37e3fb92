from typing import NamedTuple


class Notice(NamedTuple):
    """A condition that holds now. The console shows it, and the watcher raises an alert if it has a rule."""

    text: str
    link: str = ""
    link_text: str = ""
    tone: str = "warn"
    # The same for as long as the condition lasts.
    key: str = ""
    # The `Rule.key` of the rule that sends it, and the subject of that message.
    rule: str = ""
    title: str = ""
    # Text that may quote a reading.
    detail: str = ""

    @property
    def is_minor(self) -> bool:
        """Good news and advice about backups, which Home puts last."""
        return self.tone == "good" or (self.key.startswith("backup:") and not self.rule)
