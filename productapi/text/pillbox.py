"""Words for the medicine list."""

from math import ceil

from django.utils.translation import gettext, ngettext

from ingest import display, numbers
from ingest.batch import Plan
from ingest.instants import MINUTE
from ingest.models import MedicinePlan
from productapi.queries.medicine_changes import MedicineSchedule
from productapi.text.doses import schedule_text

Form = MedicinePlan.Form


def amount_text(amount: float, form: str) -> str:
    """Returns one dose's amount, such as "2 tablets"."""
    count = ceil(amount)
    wordings: dict[str, str] = {
        Form.TABLET: ngettext("%(amount)s tablet", "%(amount)s tablets", count),
        Form.CAPSULE: ngettext("%(amount)s capsule", "%(amount)s capsules", count),
        Form.SACHET: ngettext("%(amount)s sachet", "%(amount)s sachets", count),
        Form.MILLILITRE: gettext("%(amount)s mL"),
        Form.DROP: ngettext("%(amount)s drop", "%(amount)s drops", count),
        Form.PUFF: ngettext("%(amount)s puff", "%(amount)s puffs", count),
        Form.UNIT: ngettext("%(amount)s unit", "%(amount)s units", count),
        Form.PATCH: ngettext("%(amount)s patch", "%(amount)s patches", count),
        Form.DOSE: ngettext("%(amount)s dose", "%(amount)s doses", count),
    }
    return wordings[form] % {"amount": numbers.written(amount, "g")}


def plan_text(plan: Plan) -> str:
    """Says how much is taken and when, such as "1 tablet at 08:00, 20:00, daily"."""
    amount = amount_text(plan.amount, plan.form)
    if not plan.times:
        return gettext("%(amount)s as needed.") % {"amount": amount}
    times = ", ".join(display.time(minute * MINUTE, "UTC") for minute in plan.times)
    days = schedule_text(MedicineSchedule(plan.every_days, list(plan.weekdays) or None))
    return gettext("%(amount)s at %(times)s, %(days)s.") % {"amount": amount, "times": times, "days": days}
