"""Alerts about a medicine. Its name is only in the detail."""

from django.utils.translation import gettext

from ingest import display
from productapi.text.alerts import facts
from productapi.text.alerts.forms import Words
from productapi.text.doses import medicine_name


def words(about: facts.Dose, zone: str) -> Words:
    if isinstance(about, facts.DoseNotLogged):
        title = gettext("Dose not logged")
        text = gettext("A dose was not logged: %(time)s (%(zone)s).")
        text %= {"time": display.moment(about.time_us, zone), "zone": zone}
    elif isinstance(about, facts.MedicineStopped):
        title = gettext("A regular medicine has no entries")
        text = gettext("A regular medicine has had no entry since %(date)s, though the phone has synced.")
        text %= {"date": display.day(about.last_entry)}
    else:
        title = gettext("A regular medicine has fewer doses a day")
        text = gettext(
            "After %(date)s, a regular medicine has had entries for %(after)s of its %(before)s daily doses."
        )
        text %= {
            "date": display.day(about.after),
            "after": about.doses_per_day,
            "before": about.doses_per_day_before,
        }
    return Words(title, text, medicine_name(about.medicine))
