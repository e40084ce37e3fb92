"""The console's spreadsheets in each language, and the importer reading them back."""

import re
from datetime import date

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command
from django.utils import translation

from accounts import preferences
from accounts.models import Preferences
from ingest import catalog, display, numbers
from ingest.files.kinds import open_file
from ingest.files.tables import layouts
from ingest.instants import MINUTE, to_datetime
from productapi.queries.ranges import Days
from pulshealth.console.health.spreadsheets import Spreadsheet
from tests.support import factories
from tests.support.routes import text_of

LANGUAGES = list(dict(settings.LANGUAGES))
# The day could be the month.
AT = factories.ms("2025-04-03 17:05") + 40_000
APRIL = Days(date(2025, 4, 1), date(2025, 4, 30))
GERMAN_HEADER = "Datum;Uhrzeit;Datentyp;Wert;Einheit;Dauer (min);Quelle\n"
QUANTITIES = [identifier for identifier, entry in catalog.entries().items() if entry.kind == "quantity"]
CHOICES = {
    "metric": {},
    "US": {"system": "us", "clock": 12, "date_order": "mdy"},
    "others": {"weight": "st", "glucose": "mmol/L", "energy": "kJ", "date_order": "ymd"},
}


def spreadsheet(person, language, dataset, identifiers=(), days=APRIL, **choices):
    with preferences.activated(Preferences(language=language, **choices)):
        chunks = Spreadsheet(person, days, list(identifiers)).chunks(dataset)
    return b"".join(chunks)


@pytest.fixture
def read(tmp_path):
    """The samples that the importer finds in a file, and what it skips."""

    def read(content, date_order=""):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with open_file(path) as file:
            file.choices.date_order = date_order
            [part] = file.parser("UTC", {}).slices()
        return part.samples, part.skipped

    return read


def order_to_choose(language, choices):
    """Only where the decimal mark is a point does a spreadsheet leave its order of dates open."""
    with translation.override(language):
        if numbers.decimal_mark() == ",":
            return ""
    return Preferences(**choices).date_order


def saved_again(content):
    """As Excel saves it on Windows, with short dates and times."""
    text = content.decode("utf-8-sig").replace("2025", "25").replace(":05:40", ":05")
    return text.encode("cp1252", errors="replace")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_quantity_reads_back_in_every_unit(person, phone, read, language):
    assert len(QUANTITIES) > 100
    values = {one: 0.255 if catalog.entries()[one].unit == "%" else 1.234 for one in QUANTITIES}
    phone.send(
        *(
            factories.quantity(value, AT, 90_000, type=one, sourceName="Büro; 1,5")
            for one, value in values.items()
        )
    )
    for name, choices in CHOICES.items():
        content = spreadsheet(person, language, "samples", QUANTITIES, **choices)
        versions = [(content, AT * 1000)]
        if name == "metric":
            versions.append((saved_again(content), (AT - 40_000) * 1000))
        for version, start in versions:
            samples, skipped = read(version, order_to_choose(language, choices))
            assert not skipped
            assert {one.traits.type: one.value for one in samples} == pytest.approx(values, rel=1e-5)
            assert {(one.start, one.end - one.start) for one in samples} == {(start, 1.5 * MINUTE)}
            assert {one.traits.source_name for one in samples} == {"Büro; 1,5"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_blood_pressure_reads_back_whatever_the_importers_language(person, phone, read, language):
    phone.send(*factories.pressure(130.5, 85, AT))
    content = spreadsheet(person, language, "blood_pressure")
    for importers_language in LANGUAGES:
        for version in (content, saved_again(content)):
            with translation.override(importers_language):
                samples, skipped = read(version, order_to_choose(language, {}))
            assert not skipped
            assert [(one.traits.type, one.value) for one in samples] == [
                (catalog.SYSTOLIC, 130.5),
                (catalog.DIASTOLIC, 85),
            ]
            assert f"{to_datetime(samples[0].start):%Y-%m-%d %H:%M}" == "2025-04-03 17:05"


@pytest.mark.parametrize("language", LANGUAGES)
def test_categories_are_written_with_their_labels_and_never_read_as_numbers(person, phone, read, language):
    categories = [one for one in catalog.enumerations() if one.startswith(catalog.CATEGORY)]
    assert len(categories) > 50
    highest = {one.removeprefix(catalog.CATEGORY): max(catalog.labels(one)) for one in categories}
    phone.send(*(factories.category(name, value, AT) for name, value in highest.items()))
    content = spreadsheet(person, language, "samples", categories)
    with translation.override(language):
        fatigue = f"{display.type_name(catalog.FATIGUE)}[,;]{display.label('Severe')}"
    assert re.search(fatigue, content.decode())
    samples, skipped = read(content, "dmy")
    assert not samples and skipped.total() == len(categories)
    assert {reason for _, reason in skipped} == {"only known types with a number are read from a table"}


def test_no_name_stands_for_two_types():
    meanings = {}
    for language in LANGUAGES:
        with translation.override(language):
            for identifier in catalog.entries():
                meanings.setdefault(layouts.plain(display.type_name(identifier)), set()).add(identifier)
    assert len(meanings) > 150
    assert {name: types for name, types in meanings.items() if len(types) > 1} == {}


@pytest.mark.parametrize("language", LANGUAGES)
def test_summaries_and_daily_values_are_refused(person, phone, tmp_path, language):
    phone.send(*factories.a_worrying_day(), *factories.one_of_everything())
    causes = dict.fromkeys(["workouts", "activity", "sleep", "medications", "state_of_mind"], "are summaries")
    causes["daily_metrics"] = "daily totals and averages"
    june, path = Days(date(2024, 6, 1), date(2024, 6, 30)), tmp_path / "table.csv"
    for dataset, cause in causes.items():
        content = spreadsheet(person, language, dataset, [catalog.HEART_RATE], june)
        for version in (content, saved_again(content)):
            path.write_bytes(version)
            with pytest.raises(CommandError, match=cause):
                call_command("import_health", path)


def test_a_german_download_is_german_to_its_last_row(console, person, phone):
    phone.send(factories.quantity(-1234.5, AT, type=catalog.TEMPERATURE, sourceName="=1;2"))
    phone.send(factories.quantity(60, AT, type=catalog.HEART_RATE, sourceName="Uhr"))
    query = {"what": f"samples:{catalog.TEMPERATURE}", "since": APRIL.first, "until": APRIL.last}

    def lines(format):
        path = f"/admin/people/{person.pk}/download/"
        response = console.get(path, query | {"format": format}, headers={"Accept-Language": "de"})
        return text_of(response).splitlines()

    assert lines("spreadsheet") == [
        "\ufeff" + GERMAN_HEADER.strip(),
        '03.04.2025;17:05:40;Körpertemperatur;-1234,5;°C;;"\'=1;2"',
    ]
    assert lines("csv")[1].endswith(",-1234.5,,'=1;2")
    # The second type is read only after the language has ended.
    content = spreadsheet(person, "de", "samples", [catalog.TEMPERATURE, catalog.HEART_RATE]).decode()
    assert ";Körpertemperatur;" in content and ";Herzfrequenz;60;S/min;" in content
    assert translation.get_language() == "en"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (GERMAN_HEADER + "03.04.2025;17:05:40;Schritte;1,234;;;Uhr\n", 1.234),
        (GERMAN_HEADER + "03.04.25;17:05;Schritte;1.234;;;Uhr\n", 1234),
        # A workbook's sheet, and a file that was saved with commas between its cells.
        (GERMAN_HEADER.replace(";", ",") + "2025-04-03,17:05:40,Schritte,1.234,,,Uhr\n", 1.234),
        (GERMAN_HEADER.replace(";", ",") + '03.04.2025,17:05:40,Schritte,"1,234",,,Uhr\n', 1.234),
    ],
)
@pytest.mark.parametrize("whole_numbers_before", [0, 200])
def test_german_numbers_and_dates_are_not_in_doubt(read, content, expected, whole_numbers_before):
    header, row = content.splitlines(keepends=True)
    before = re.sub(r"1[.,]234", "7", row) * whole_numbers_before
    last = read(header + before + row)[0][-1]
    assert (last.value, to_datetime(last.start).date()) == (expected, date(2025, 4, 3))


def test_a_chosen_order_goes_before_the_languages(read):
    [sample], _ = read(GERMAN_HEADER + "03/04/2025;17:05;Schritte;7;;;Uhr\n", "mdy")
    assert to_datetime(sample.start).date() == date(2025, 3, 4)


def test_the_importers_reasons_are_in_the_readers_language(read):
    with translation.override("es"):
        _, skipped = read(GERMAN_HEADER + "03.04.2025;17:05;Herzfrequenz;60;kg;;Uhr\n")
    assert list(skipped) == [(catalog.HEART_RATE, "la unidad kg no se puede convertir a count/min")]
