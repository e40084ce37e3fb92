"""Lasting conditions, for the console's warnings and for messages."""

from datetime import timedelta
from typing import assert_never

from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext, ngettext

from ingest import display, numbers
from productapi.text import dates
from productapi.text.alerts import facts
from productapi.text.alerts.forms import Words


def words(about: facts.Condition) -> Words:
    match about:
        case facts.SilentPhone():
            return _silent(about)
        case facts.RefusedBatches():
            return _refused(about)
        case facts.LargeDeletion():
            return _deleted(about)
        case facts.NoReading():
            return _no_reading(about)
        case facts.BackupFailed():
            return _failed(about)
        case facts.BackupNotCopied():
            text = gettext(
                "PULS_BACKUP_COMMAND did not copy the backup away. The server tries again every hour."
            )
            return Words(gettext("The backup was not copied"), text, about.error)
        case facts.BackupOverdue():
            return _overdue(about)
        case facts.DiskNearlyFull():
            return _disk(about)
    assert_never(about)


def _silent(about: facts.SilentPhone) -> Words:
    values = {"phone": about.label or gettext("A phone")}
    if about.is_unpaired:
        values["phone"] = gettext("Their phone")
    if about.silent_seconds is None:
        state = gettext("%(phone)s has never connected.")
    else:
        now = timezone.now()
        values["length"] = timesince(now - timedelta(seconds=about.silent_seconds), now, depth=1)
        # Translators: `length` is such as "3 days", and cannot be declined.
        state = gettext("%(phone)s has been silent for %(length)s.")
    remedy = gettext("Open the app on it, on a network that reaches this server.")
    return Words(gettext("%(phone)s is silent") % values, f"{state % values} {remedy}")


def _refused(about: facts.RefusedBatches) -> Words:
    if about.label:
        text = ngettext(
            "A batch was refused from %(phone)s, last %(ago)s.",
            "%(count)d batches were refused from %(phone)s, last %(ago)s.",
            about.count,
        )
    elif about.is_unknown_phone:
        text = ngettext(
            "A batch was refused from an unknown phone, last %(ago)s.",
            "%(count)d batches were refused from an unknown phone, last %(ago)s.",
            about.count,
        )
    else:
        text = ngettext(
            "A batch was refused, last %(ago)s.",
            "%(count)d batches were refused, last %(ago)s.",
            about.count,
        )
    values = {"count": about.count, "phone": about.label, "ago": dates.ago(about.last_us)}
    return Words(gettext("Batches keep being refused"), text % values)


def _deleted(about: facts.LargeDeletion) -> Words:
    text = ngettext(
        "A phone deleted %(count)s sample on %(date)s. It can be restored until %(until)s.",
        "A phone deleted %(count)s samples on %(date)s. They can be restored until %(until)s.",
        about.samples,
    )
    text %= {
        "count": numbers.written(about.samples),
        "date": display.day(about.day),
        "until": display.day(about.restorable_until),
    }
    copies = gettext(
        "Their copies from exports and other apps still count: "
        "if the deletion was meant, choose Delete now to remove those too."
    )
    return Words(gettext("Many samples were deleted"), f"{text} {copies}")


def _no_reading(about: facts.NoReading) -> Words:
    values = {"name": display.type_name(about.identifier), "days": about.days}
    text = ngettext(
        "There has been no reading of %(name)s for %(days)d day.",
        "There has been no reading of %(name)s for %(days)d days.",
        about.days,
    )
    return Words(gettext("No reading of %(name)s") % values, text % values)


def _failed(about: facts.BackupFailed) -> Words:
    text = gettext("The daily backup failed.") if about.is_daily else gettext("The backup failed.")
    return Words(gettext("The backup failed"), f"{text} {about.error}")


def _overdue(about: facts.BackupOverdue) -> Words:
    if about.made_us is not None:
        text = gettext("The last backup was made %(ago)s, which is old.")
        text %= {"ago": dates.ago(about.made_us)}
    elif about.files_are_gone:
        text = gettext("The files of earlier backups are gone.")
    else:
        text = gettext("There is no backup yet.")
    return Words(gettext("The backup is overdue"), text)


def _disk(about: facts.DiskNearlyFull) -> Words:
    if about.disk == "data":
        title = gettext("The data disk is nearly full")
        text = gettext("The data disk has only %(free)s GB free of %(total)s GB.")
    else:
        title = gettext("The backup disk is nearly full")
        text = gettext("The backup disk has only %(free)s GB free of %(total)s GB.")
    sizes = {
        "free": numbers.written(about.free_bytes / 1e9, ".1f"),
        "total": numbers.written(about.total_bytes / 1e9, ",.0f"),
    }
    return Words(title, text % sizes)
