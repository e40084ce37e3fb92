import html
import re

import pytest
from django.contrib.auth.models import User

from accounts.models import Person, Preferences
from ingest.models import Sample, SampleType, Source
from ingest.verdicts import Verdict
from tests.support import exports
from tests.support import factories as f
from tests.support.clients import Phone
from tests.support.factories import HOUR, T0

SAMPLES = "/admin/ingest/sample/"


def column(response, heading):
    headings = re.findall(r"<th>(.*?)</th>", response.text)
    rows = [re.findall(r"<td>(.*?)</td>", row) for row in re.findall(r"<tr><td>.*</tr>", response.text)]
    return [html.unescape(row[headings.index(heading)]) for row in rows]


def selected(response):
    return re.findall(r" selected>([^<]+)", response.text)


@pytest.fixture
def ben(phone):
    """A second person. Both have steps from Wrist, and only the first has a pulse and a Pocket."""
    ben = f.PersonFactory(label="Ben")
    phone.send(f.quantity(11, **f.WATCH), f.quantity(61, type=f.PULSE, **f.PHONE))
    Phone(ben).send(f.quantity(22, T0, **f.WATCH), f.quantity(33, T0 + HOUR, sourceName="Ring"))
    return ben


def test_another_person_keeps_the_type(console, person, ben):
    steps = SampleType.objects.get(person=person, identifier=f.STEPS).pk
    page = console.get(SAMPLES, {"person": ben.pk, "type": steps})
    assert (column(page, "Value"), selected(page)) == (["33", "22"], ["Ben", "Steps"])
    everyone = console.get(SAMPLES, {"person": "", "type": steps})
    assert (column(everyone, "Value"), everyone.text.count(">Steps</option>")) == (["11", "33", "22"], 1)
    assert column(console.get(SAMPLES, {"type": steps}), "Value") == ["11"]


def test_another_person_keeps_the_source(console, person, ben):
    watch = Source.objects.get(person=person, name="Wrist").pk
    page = console.get(SAMPLES, {"person": ben.pk, "source": watch})
    assert (column(page, "Value"), selected(page)) == (["22"], ["Ben", "Wrist"])


def test_a_person_without_the_type_or_source_is_said_to_have_none(console, ben):
    pulse, pocket = SampleType.objects.get(identifier=f.PULSE), Source.objects.get(name="Pocket")
    page = console.get(SAMPLES, {"person": ben.pk, "type": pulse.pk, "source": pocket.pk})
    assert (column(page, "Value"), selected(page)) == ([], ["Ben", "Heart Rate", "Pocket"])
    assert "Ben has no Heart Rate." in page.text and "Ben has nothing from Pocket." in page.text


def test_a_member_does_not_learn_the_name_of_anothers_source(client, ben):
    Person.objects.filter(pk=ben.pk).update(login=(login := f.LoginFactory()))
    client.force_login(login)
    page = client.get(SAMPLES, {"person": ben.pk, "source": Source.objects.get(name="Pocket").pk}).text
    assert "Pocket" not in page and "The source in this link does not exist." in page


def test_the_page_says_which_zone_the_dates_are_in(console, ben):
    Person.objects.filter(pk=ben.pk).update(time_zone="Asia/Tokyo")
    assert "From and To are days in UTC." in console.get(SAMPLES).text
    assert "From and To are days in Asia/Tokyo." in console.get(SAMPLES, {"person": ben.pk}).text
    assert "each person’s own time zone" in console.get("/admin/ingest/dailyvalue/").text


def test_values_have_units_and_labels(console, phone):
    phone.send(
        f.sleep(4, T0, T0 + HOUR),
        f.quantity(0.96, T0 + HOUR, type=f"{f.Q}OxygenSaturation"),
        f.category("IrregularHeartRhythmEvent", 0, T0 + 2 * HOUR),
    )
    assert column(console.get(SAMPLES), "Value") == ["Recorded", "96%", "Asleep Deep"]
    assert "96% (stored as 0.96)" in console.get(f"{SAMPLES}{Sample.objects.get(value=0.96).pk}/change/").text
    assert "60 min" in column(console.get("/admin/ingest/dailyvalue/"), "Value")


def test_every_table_follows_the_logins_preferences(console, phone):
    Preferences.objects.create(login=User.objects.get(), system="us", energy="kJ", clock=12, date_order="mdy")
    run = f.workout(T0 + 15 * HOUR, totalDistanceMeters=8046.72, totalEnergyKcal=100)
    weight = {"type": f"{f.Q}BodyMass"}
    phone.send(
        run,
        f.quantity(45.359237, **weight),
        f.series(run, (T0, 99)),
        f.bucket(90.718474, T0 - f.DAY, func="average", unit="kg", **weight),
        f.rings(moveKcal=50),
    )
    for table, heading, expected in [
        ("workout", "Start", ["Jun 10, 2024, 3:00:00 PM UTC"]),
        ("workout", "Distance", ["5 mi"]),
        ("workout", "Energy", ["418.4 kJ"]),
        ("workout", "Duration", ["30 min"]),
        ("sample", "Value", ["–", "100 lb"]),
        ("aggregate", "Value", ["200 lb"]),
        ("dailyvalue", "Value", ["100 lb", "200 lb"]),
        ("seriespoint", "Value", ["99 bpm"]),
        ("ringday", "Date", ["Jun 10, 2024"]),
        ("ringday", "Move", ["209.2 kJ"]),
    ]:
        assert column(console.get(f"/admin/ingest/{table}/"), heading) == expected, table


def test_each_row_is_in_its_persons_zone(console):
    for zone in ("Asia/Tokyo", "America/New_York"):
        Phone(f.PersonFactory(time_zone=zone)).send(f.quantity(1, f.ms("2024-06-10 10:00")))
    page = console.get("/admin/ingest/sample/", headers={"Accept-Language": "de"}).text
    assert "19:00" in page and "06:00" in page and "10:00" not in page


def test_each_hidden_copy_links_to_the_sample_that_is_shown(console, phone, load):
    def linked(sample):
        page = console.get(f"{SAMPLES}{sample.pk}/change/").text
        return re.findall(r'(\d+)/change/">Open the sample that is shown', page)

    weights = [exports.record(value, T0, type=f.WEIGHT, unit="kg") for value in (60, 90)]
    load(*weights)
    phone.send(f.quantity(90, T0, type=f.WEIGHT), f.quantity(60, T0, type=f.WEIGHT))
    for value in (60, 90):
        shown = Sample.objects.get(value=value, verdict=Verdict.SHOWN)
        copy = Sample.objects.get(value=value, verdict=Verdict.COPY)
        assert (linked(copy), linked(shown)) == ([str(shown.pk)], [])
