"""A made-up person's intimate entries, each of which would show somewhere."""

from tests.support import factories
from tests.support.days import at, daily

DRINKS = f"{factories.Q}NumberOfAlcoholicBeverages"
UNKNOWN = f"{factories.Q}Unheard"
APP = {"sourceName": "Cycle app"}
# Each of these is on some page of a login that sees everything.
WORDS = (
    "Menstrual Flow",
    "Pregnancy Test",
    "Sexual Activity",
    "Pelvic Pain",
    "State of Mind",
    "Alcoholic Drinks",
    "Unheard",
    "Cycle app",
)


def entries():
    """They are of yesterday, apart from drinks that have risen for a month."""
    return [
        factories.category("MenstrualFlow", 4, at(1), **APP),
        factories.category("PregnancyTestResult", 2, at(1), **APP),
        factories.category("SexualActivity", 0, at(1), **APP),
        factories.category("PelvicPain", 4, at(1), **APP),
        factories.special("stateOfMind", at(1), **APP),
        factories.quantity(3, at(1), type=UNKNOWN, unit="count", **APP),
        *daily(type=DRINKS, value_at=lambda age: 6 if age < 30 else 1),
    ]
