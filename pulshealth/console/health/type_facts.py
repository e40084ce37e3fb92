"""What a chart cannot say of moods, cycles, sleep and wrist temperature. For a type's page and the report."""

from typing import NamedTuple

from django.utils.translation import gettext, ngettext, pgettext

from accounts.models import Person
from ingest import catalog, display
from ingest.models import SampleType
from productapi.queries import baselines, bedtimes, cycles, moods, types
from productapi.queries.ranges import Days
from productapi.text import baselines as baseline_words
from productapi.text import bedtimes as bedtime_words
from productapi.text import cycles as cycle_words
from productapi.text import moods as mood_words
from pulshealth.console.tables import Row, Table


class Facts(NamedTuple):
    title: str
    sentences: list[str]
    # What they rest on.
    basis: str
    table: Table | None = None


def of(person: Person, sample_type: SampleType, days: Days) -> Facts | None:
    if sample_type.identifier in cycles.TYPES:
        return _cycles(person, days)
    if sample_type.identifier == catalog.MOODS:
        return _moods(person, days)
    if sample_type.identifier == catalog.SLEEP:
        return _bedtimes(person, days)
    return _baseline(person, sample_type, days)


def _cycles(person: Person, days: Days) -> Facts | None:
    history = cycles.of_a_year_or_more(person, days)
    if not history.last_period:
        return None
    rows = []
    for period in reversed(history.periods):
        cells = [
            cycle_words.dates(period.days),
            cycle_words.length((period.days.last - period.days.first).days + 1),
            cycle_words.flow(period.heaviest_flow),
            cycle_words.length(period.cycle_length) if period.cycle_length else "–",
        ]
        rows.append(Row("", cells))
    headings = [
        pgettext("menstruation", "Period"),
        gettext("Logged for"),
        gettext("Heaviest flow"),
        gettext("Cycle"),
    ]
    basis = gettext(
        "From what was logged, %(dates)s. A cycle runs from one period's first day to the next one's."
    )
    return Facts(
        gettext("Periods and cycles"),
        cycle_words.sentences(history),
        basis % {"dates": cycle_words.dates(history.days)},
        Table(headings, rows),
    )


def _moods(person: Person, days: Days) -> Facts | None:
    mood = moods.within(person, days)
    if not mood or not (sentences := mood_words.commonest(mood)):
        return None
    return Facts(
        gettext("Moods in words"), sentences, gettext("The numbers say how many entries have each word.")
    )


def _bedtimes(person: Person, days: Days) -> Facts | None:
    usual = bedtimes.within(person, days)
    if not usual:
        return None
    basis = ngettext(
        "The median of %(count)d night, %(dates)s, by the clock in %(zone)s.",
        "The medians of %(count)d nights, %(dates)s, by the clock in %(zone)s.",
        usual.nights,
    )
    values = {"count": usual.nights, "dates": cycle_words.dates(usual.days), "zone": person.zone}
    return Facts(gettext("Bedtime and waking"), bedtime_words.sentences(usual), basis % values)


def _baseline(person: Person, sample_type: SampleType, days: Days) -> Facts | None:
    baseline = baselines.of(person, types.info(sample_type), days)
    if not baseline:
        return None
    basis = ngettext(
        "The baseline is the median of %(count)d night, %(dates)s.",
        "The baseline is the median of %(count)d nights, %(dates)s.",
        baseline.nights,
    )
    return Facts(
        gettext("Wrist temperature against the baseline"),
        baseline_words.sentences(baseline, display.scale(sample_type.identifier, sample_type.unit)),
        basis % {"count": baseline.nights, "dates": cycle_words.dates(baseline.days)},
    )
