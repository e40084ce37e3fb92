"""A reminder of a dose. It says what the list has and what is logged, and never what to take."""

from collections.abc import Sequence

from django.utils.translation import gettext

from ingest import display
from productapi.text.alerts import facts
from productapi.text.alerts.forms import Words


def words(about: facts.Reminder, zone: str, medicines: Sequence[str] = (), is_late: bool = False) -> Words:
    """`medicines` are those that are not logged. Their names are only in the detail."""
    if is_late:
        title = gettext("Medicine not logged yet")
        text = gettext("Medicine that was due on %(time)s (%(zone)s) is not logged yet.")
    else:
        title = gettext("Medicine due")
        text = gettext("Medicine is due: %(time)s (%(zone)s).")
    text %= {"time": display.moment(about.time_us, zone), "zone": zone}
    detail = ""
    if medicines:
        detail = gettext("Not logged: %(medicines)s.") % {"medicines": ", ".join(medicines)}
    return Words(title, text, detail)
