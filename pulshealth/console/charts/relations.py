"""The sentences under an overlay, which say whether the two types go together."""

from django.utils.translation import gettext

from accounts.models import Person
from ingest import display
from ingest.models import SampleType
from productapi.queries import history, relations, types
from productapi.queries.ranges import Days
from productapi.text import relations as words
from pulshealth import wording


def described(
    person: Person, drawn: list[SampleType], overlaid: SampleType, days: Days
) -> dict[str, list[str]]:
    """The sentences and their small print. A month has too few days, so at least a year is considered."""
    days = Days(min(days.first, relations.year_up_to(days.last).first), days.last)
    sentences: list[str] = []
    small_print: list[str] = []
    for sample_type in drawn:
        type_info, other = types.info(sample_type), types.info(overlaid)
        if not history.has_series(type_info):
            continue
        # "HRV after days with alcohol" is the question, whichever of the two is laid over the other.
        if history.is_occasional(type_info) and not history.is_occasional(other):
            type_info, other = other, type_info
        found = relations.between(person, type_info, other, days)
        sentences += words.sentences(found, display.chosen_units())
        dates = wording.days(found.first_day, found.last_day)
        small_print += [gettext("Days considered: %(dates)s.") % {"dates": dates}, *words.caveats(found)]
    return {"sentences": sentences, "small_print": list(dict.fromkeys(small_print))}
