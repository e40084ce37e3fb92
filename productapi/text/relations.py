"""Whether two types go together, in words. They state a difference, and never a cause."""

from collections.abc import Callable

from django.utils.translation import gettext, gettext_lazy

from ingest import catalog, numbers
from ingest.catalog import units
from productapi.queries.relations import DayDifference, Relation
from productapi.text import trends

# By the split, the day and the verdict. A difference rests on many days, so "days" is always plural.
_SENTENCES = {
    ("any", "same", "higher"): gettext_lazy(
        "%(name)s is %(amount)s higher on days with %(other)s (%(days)d days) than on others (%(rest)d)."
    ),
    ("any", "same", "lower"): gettext_lazy(
        "%(name)s is %(amount)s lower on days with %(other)s (%(days)d days) than on others (%(rest)d)."
    ),
    ("any", "same", "noClearDifference"): gettext_lazy(
        "%(name)s shows no clear difference between days with %(other)s (%(days)d days) "
        "and others (%(rest)d)."
    ),
    ("any", "next", "higher"): gettext_lazy(
        "%(name)s is %(amount)s higher after days with %(other)s (%(days)d days) "
        "than after others (%(rest)d)."
    ),
    ("any", "next", "lower"): gettext_lazy(
        "%(name)s is %(amount)s lower after days with %(other)s (%(days)d days) than after others (%(rest)d)."
    ),
    ("aboveUsual", "same", "higher"): gettext_lazy(
        "%(name)s is %(amount)s higher on days with %(other)s above the usual (%(days)d days) "
        "than on others (%(rest)d)."
    ),
    ("aboveUsual", "same", "lower"): gettext_lazy(
        "%(name)s is %(amount)s lower on days with %(other)s above the usual (%(days)d days) "
        "than on others (%(rest)d)."
    ),
    ("aboveUsual", "same", "noClearDifference"): gettext_lazy(
        "%(name)s shows no clear difference between days with %(other)s above the usual (%(days)d days) "
        "and others (%(rest)d)."
    ),
    ("aboveUsual", "next", "higher"): gettext_lazy(
        "%(name)s is %(amount)s higher after days with %(other)s above the usual (%(days)d days) "
        "than after others (%(rest)d)."
    ),
    ("aboveUsual", "next", "lower"): gettext_lazy(
        "%(name)s is %(amount)s lower after days with %(other)s above the usual (%(days)d days) "
        "than after others (%(rest)d)."
    ),
}


def sentences(
    relation: Relation, choice: units.Choice = units.METRIC, mark: Callable[[str], str] = str
) -> list[str]:
    """What was found for the same day and for the next. `mark` is applied to a device's own text."""
    names = {
        "name": trends.marked_name(relation.identifier, mark),
        "other": trends.marked_name(relation.with_identifier, mark),
    }
    if not is_judged(relation):
        sentence = gettext("There is too little data to say whether %(name)s goes with %(other)s.")
        return [sentence % names]
    said = []
    for day, found in (("same", relation.same_day), ("next", relation.next_day)):
        amount = _amount(relation, abs(found.difference or 0), choice, mark)
        values = {**names, "amount": amount, "days": found.days, "rest": found.other_days}
        said.append(_sentence(relation.split, day, found) % values)
    return said


def caveats(relation: Relation) -> list[str]:
    if not is_judged(relation):
        return [gettext("It takes several weeks with both, and days that differ within those weeks.")]
    said = [gettext("Slow drift and the day of the week are taken out. This does not show a cause.")]
    if catalog.SLEEP in (relation.identifier, relation.with_identifier):
        said.append(gettext("A night's sleep counts for the day on which it ends."))
    return said


def is_judged(relation: Relation) -> bool:
    return {relation.same_day.verdict, relation.next_day.verdict} != {"tooLittleData"}


def _sentence(split: str, day: str, found: DayDifference) -> str:
    if found.verdict == "tooLittleData" and day == "same":
        return gettext("There is too little data to compare %(name)s on the same day.")
    if found.verdict == "tooLittleData":
        return gettext("There is too little data to compare %(name)s on the next day.")
    if found.verdict == "noClearDifference" and day == "next":
        return gettext("%(name)s shows no clear difference on the next day.")
    return str(_SENTENCES[split, day, found.verdict])


def _amount(relation: Relation, difference: float, choice: units.Choice, mark: Callable[[str], str]) -> str:
    """Two significant digits, since it is an estimate."""
    if relation.identifier == catalog.SLEEP:
        return units.hours_and_minutes(difference)
    scale = units.display_scale(relation.identifier, relation.unit, choice).for_differences()
    number, unit = scale.shown(difference), scale.unit
    if unit and relation.identifier not in catalog.entries():
        unit = mark(unit)
    digits = numbers.written(float(f"{number:.2g}"), ",f").rstrip("0").rstrip(numbers.decimal_mark())
    if unit == "%":
        return gettext("%(number)s percentage points") % {"number": digits}
    return f"{digits} {unit}".strip()
