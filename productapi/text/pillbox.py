"""Words for the medicine list."""

from math import ceil

from django.utils.formats import number_format
from django.utils.translation import gettext, ngettext

from ingest.models import MedicinePlan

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
    return wordings[form] % {"amount": number_format(f"{amount:g}")}
