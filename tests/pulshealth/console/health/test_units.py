"""Each login's units, clock and date order, on pages and in spreadsheets."""

import re

import pytest

from accounts.models import TargetRange
from ingest import catalog
from ingest.models import Sample
from tests.support import factories as f
from tests.support.console import chart, type_path, words
from tests.support.factories import HOUR, T0
from tests.support.routes import text_of

BRITISH = {
    "system": "metric",
    "weight": "st",
    "glucose": "mmol/L",
    "energy": "kJ",
    "clock": 24,
    "date_order": "ymd",
}
JUNE = {"since": "2024-06-01", "until": "2024-06-30", "format": "spreadsheet"}


@pytest.fixture
def day(person, phone):
    phone.send(
        f.quantity(70, T0 + 15 * HOUR, type=f.WEIGHT),
        f.quantity(37, type=catalog.TEMPERATURE),
        f.quantity(180, type=catalog.GLUCOSE),
        f.quantity(0.96, type=catalog.OXYGEN, sourceName="=Made-up"),
        f.workout(totalDistanceMeters=16_093.44, totalEnergyKcal=100),
        f.sleep(4, T0, T0 + HOUR),
        timeZoneID="Europe/Berlin",
    )
    return f"/admin/people/{person.pk}/days/2024-06-10/"


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en-US,en;q=0.9", ["Jun 10, 2024", "5:00 PM 154.3 lb", "98.6 °F", "180 mg/dL", "10 mi 100 kcal"]),
        ("fr-FR,en-US;q=0.5", ["10 Jun 2024", "17:00 70 kg", "37 °C", "180 mg/dL", "16.1 km 100 kcal"]),
        ("en-AU", ["10 Jun 2024", "5:00 PM 70 kg", "10 mmol/L", "418.4 kJ"]),
        ("*", ["17:00 70 kg"]),
    ],
)
def test_first_values_follow_the_browser(console, day, language, expected):
    page = words(console.get(day, headers={"Accept-Language": language}))
    assert [text for text in expected if text not in page] == []


def test_saved_choices_apply_everywhere_but_in_the_api(console, person, reader, day):
    assert console.post("/admin/preferences/", BRITISH).status_code == 302
    page = words(console.get(day, headers={"Accept-Language": "en-US"}))
    assert "2024-06-10" in page and "17:00 11 st 0.3 lb" in page
    assert chart(console, person, catalog.GLUCOSE, until="2024-06-10")["headline"] == "10 mmol/L on average"
    assert "10 mmol/L" in words(
        console.get(f"/admin/people/{person.pk}/report/?from=2024-06-01&to=2024-06-30")
    )
    assert reader.json("/v1/metrics/latest", types=catalog.GLUCOSE)["metrics"][0]["value"] == 180
    assert console.get("/admin/jsi18n/").status_code == 200


def test_a_target_is_typed_in_the_logins_unit_and_an_untouched_end_stays(console, person, day):
    console.post("/admin/preferences/", BRITISH)
    path = type_path(person, catalog.GLUCOSE)
    shown = re.search(r'name="low" value="([^"]+)"', console.get(path).text)[1]
    console.post(path, {"target": "", "low": shown, "high": 8})
    stored = TargetRange.objects.get()
    assert (stored.low, stored.high) == (70, pytest.approx(8 * 18.016, abs=0.01))


def test_a_spreadsheet_has_local_times_and_the_logins_units(console, person, day):
    def download(what):
        path = f"/admin/people/{person.pk}/download/"
        return console.get(path, JUNE | {"what": what}, headers={"Accept-Language": "en-US"})

    oxygen = download(f"samples:{catalog.OXYGEN}")
    assert (
        f"{person.label.lower().replace(' ', '-')}-blood-oxygen-2024-06-01-to-2024-06-30.csv"
        in oxygen["Content-Disposition"]
    )
    assert text_of(oxygen).splitlines() == [
        "\ufeffDate,Time,Type,Value,Unit,Length (min),Source",
        "06/10/2024,12:00:00 PM,Blood Oxygen,96,%,,'=Made-up",
    ]
    assert text_of(download("workouts:")).splitlines()[1] == "06/10/2024,10:00:00 AM,Running,30,10,100"


def test_every_download_on_offer_has_rows(console, person, phone):
    phone.send(*f.a_worrying_day(), *f.one_of_everything())
    path = f"/admin/people/{person.pk}/download/"
    choices = re.findall(r'<option value="(\w+:\w*)"', console.get(path).text)
    assert len(choices) > 20 and f"daily_metrics:{f.SLEEP}" not in choices
    for what in choices:
        for format in ("spreadsheet", "csv"):
            response = console.get(path, JUNE | {"what": what, "format": format})
            assert response.streaming and len(text_of(response).splitlines()) > 1, what


def test_a_form_carries_the_unit_that_it_showed(console, person):
    path = f"/admin/people/{person.pk}/readings/"
    form = console.get(path, {"type": f.WEIGHT}, headers={"Accept-Language": "en-US"}).text
    shown = re.search(r'name="shown_units" value="([^"]+)', form)[1]
    typed = {"type": f.WEIGHT, "value": 144, "time": "2024-06-10T08:00", "shown_units": shown}
    console.post(f"{path}?type={f.WEIGHT}", typed, headers={"Accept-Language": "de-DE"})
    assert Sample.objects.get().value == pytest.approx(65.317, abs=0.001)
