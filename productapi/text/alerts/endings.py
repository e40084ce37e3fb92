"""Why an alert has ended. The values are stored."""

from enum import StrEnum

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _


class Ending(StrEnum):
    OVER = "over"
    CORRECTED = "corrected"
    EARLIER_CORRECTED = "earlierCorrected"
    LOGGED = "logged"
    LOGGED_TAKEN = "loggedTaken"
    LOGGED_SKIPPED = "loggedSkipped"
    ENTRIES_AGAIN = "entriesAgain"
    COURSE_ENDED = "courseEnded"
    TOKEN_REVOKED = "tokenRevoked"
    NO_LONGER_EXPECTED = "noLongerExpected"
    STOPPED_TRYING = "stoppedTrying"
    COMMAND_REMOVED = "commandRemoved"
    BEING_RESTORED = "beingRestored"
    RESTORED = "restored"
    NOT_RESTORED = "notRestored"
    SENT_AGAIN = "sentAgain"
    DELETED_FOR_GOOD = "deletedForGood"
    # Release 1.1.0 did not record which of the five above it was.
    DELETION_SETTLED = "deletionSettled"
    RULE_OFF = "ruleOff"
    RULE_CHANGED = "ruleChanged"
    GROWN = "grown"
    SUPERSEDED = "superseded"
    SAME_READING = "sameReading"
    AFTER_COURSE = "afterCourse"

    @property
    def is_told(self) -> bool:
        """Whether those who got the alert get a message about this end."""
        return self not in _UNTOLD


_UNTOLD = {
    Ending.RULE_OFF,
    Ending.RULE_CHANGED,
    Ending.GROWN,
    Ending.SUPERSEDED,
    Ending.SAME_READING,
    Ending.AFTER_COURSE,
}
_CORRECTED = _("%(title)s (corrected)")
_LOGGED = _("%(title)s (logged since)")
_UNWATCHED = _("%(title)s (no longer watched)")
_ENDED = _("%(title)s (ended)")
# The subject of the message, and the sentence that says why.
_WORDS = {
    Ending.OVER: (_ENDED, ""),
    Ending.CORRECTED: (_CORRECTED, _("This has since been corrected or deleted.")),
    Ending.EARLIER_CORRECTED: (
        _CORRECTED,
        _("This no longer holds: the earlier reading has since been corrected or deleted."),
    ),
    Ending.LOGGED: (_LOGGED, _("It has since been logged.")),
    Ending.LOGGED_TAKEN: (_LOGGED, _("It has since been logged as taken.")),
    Ending.LOGGED_SKIPPED: (_LOGGED, _("It has since been logged as skipped.")),
    Ending.ENTRIES_AGAIN: (_LOGGED, _("It has had entries again since.")),
    Ending.COURSE_ENDED: (_("%(title)s (course ended)"), _("The course has since been marked as ended.")),
    Ending.TOKEN_REVOKED: (_UNWATCHED, _("It has not synced again: its token was revoked.")),
    Ending.NO_LONGER_EXPECTED: (
        _UNWATCHED,
        _("No reading has arrived: the rule was switched off or removed."),
    ),
    Ending.STOPPED_TRYING: (
        _UNWATCHED,
        _("The phone has stopped trying, and nothing has been stored since."),
    ),
    Ending.COMMAND_REMOVED: (
        _UNWATCHED,
        _("PULS_BACKUP_COMMAND was removed, so backups are no longer copied away."),
    ),
    Ending.BEING_RESTORED: (_("%(title)s (being restored)"), _("They are being restored.")),
    Ending.RESTORED: (_("%(title)s (restored)"), _("They were restored.")),
    Ending.NOT_RESTORED: (_("%(title)s (not restored)"), _("The time to restore them has run out.")),
    Ending.SENT_AGAIN: (_("%(title)s (sent again)"), _("The phone has sent them again, or replaced them.")),
    Ending.DELETED_FOR_GOOD: (
        _("%(title)s (deleted for good)"),
        _("Someone chose Delete now, so they are gone for good."),
    ),
    Ending.DELETION_SETTLED: (
        _UNWATCHED,
        _("They were restored, sent again or deleted for good, or the time to restore them has run out."),
    ),
    Ending.RULE_OFF: (_UNWATCHED, _("Its rule was switched off or removed.")),
    Ending.RULE_CHANGED: (_UNWATCHED, _("The rule no longer applies to it.")),
    Ending.GROWN: (_ENDED, _("It has grown since.")),
    Ending.SUPERSEDED: (_CORRECTED, _("The reading was corrected, and a later alert has the new value.")),
    Ending.SAME_READING: (_ENDED, _("Another alert is about the same reading.")),
    Ending.AFTER_COURSE: (_ENDED, _("The course had ended by then.")),
}


def title(ending: Ending, alert_title: str) -> str:
    return _WORDS[ending][0] % {"title": alert_title}


def reason(ending: Ending) -> str:
    """Empty if the condition is simply over."""
    return str(_WORDS[ending][1])


def of_condition(ending: Ending, alert_title: str) -> str:
    """The line of a message about the end of a lasting condition."""
    if ending == Ending.OVER:
        return gettext("No longer the case: %(title)s.") % {"title": alert_title}
    return gettext("%(title)s. %(reason)s") % {"title": alert_title, "reason": reason(ending)}
