"""Which readings alert, how often, and what the message says."""

from contextlib import closing

import pytest

from accounts.models import Person
from ingest import catalog
from pulshealth.models import Alert, Channel, Rule
from tests.support import factories as f
from tests.support.alerts import add_rule, ago, fall, watch
from tests.support.clients import Phone, ndjson
from tests.support.console import words
from tests.support.listeners import Hook


def glucose(value, **length):
    return f.quantity(value, ago(**length), type=catalog.GLUCOSE)


def test_what_alerts_by_default(person, phone, channel, hook):
    phone.send(*f.a_worrying_day(ago(hours=20)), f.special("ecg", ago(hours=1)))
    watch()
    (message,) = hook.received
    assert (
        message["title"]
        == f"{person}: Irregular rhythm notice, ECG: Atrial fibrillation, Blood Glucose very low, and more"
    )
    assert message["message"].count("Blood Pressure very high: ") == 1 and "(UTC)." in message["message"]
    assert message["message"].count("Fall: ") == 2
    assert f"http://home.lan/admin/people/{person.pk}/days/" in message["message"]
    assert "not an emergency service" in message["message"]


def test_only_the_last_seven_days_alert(phone, channel, hook):
    phone.send(*(fall(hours=hours) for hours in (167, 169, 9000)))
    watch()
    assert Alert.objects.count() == len(hook.received) == 1


def test_a_reading_alerts_once_however_it_comes_again(phone, channel, hook, later):
    line = fall(hours=1)
    body = ndjson(line)
    for send in (
        lambda: phone.post(body),
        lambda: phone.post(body),
        lambda: phone.send(f.deletion(line)),
        lambda: phone.send(line | {"uuid": f.new_uuid()}),
    ):
        send()
        later(hours=2)
        watch()
    assert len(hook.received) == 1


def test_more_within_the_hour_are_gathered_but_other_news_is_not_held(
    console, person, phone, channel, hook, later
):
    console.post(f"/admin/people/{person.pk}/alerts/", {"outside": "household"})
    for line in (glucose(60, minutes=30), glucose(61, minutes=20), glucose(62, minutes=10), fall(minutes=5)):
        phone.send(line)
        watch()
    low = f"{person}: Blood Glucose below its target range"
    assert hook.subjects() == [low, f"{person}: Fall"]
    later(minutes=59)
    watch()
    assert len(hook.received) == 2
    later(minutes=2)
    watch()
    assert hook.subjects()[2:] == [low] and hook.received[2]["message"].count("Blood Glucose") == 2


def test_a_new_rule_is_in_the_logins_units_and_brings_no_old_news(console, person, phone, channel, hook):
    phone.send(f.quantity(40, ago(hours=3), type=catalog.TEMPERATURE))
    for _ in range(2):
        add_rule(console, person, catalog.TEMPERATURE, "above", 100.4, **{"Accept-Language": "en-US"})
    assert Rule.objects.get().value == 38
    assert "Body Temperature above 38 °C" in words(console.get(f"/admin/people/{person.pk}/alerts/"))
    Channel.objects.update(with_readings=True)
    phone.send(*(f.quantity(value, ago(hours=value - 36), type=catalog.TEMPERATURE) for value in (38, 39)))
    watch()
    (message,) = hook.received
    assert message["message"].count("°F") == 2 and "102.2 °F (above 100.4 °F)" in message["message"]


def test_a_reading_goes_only_to_a_channel_that_allows_it(console, person, phone, channel, hook):
    with closing(Hook()) as private:
        Channel.objects.create(name="Private", url=private.url, with_readings=True)
        console.post(f"/admin/people/{person.pk}/alerts/", {"skipped": "household", "outside": "household"})
        for half in (catalog.SYSTOLIC, catalog.DIASTOLIC):
            add_rule(console, person, half, "above", 110)
        phone.send(
            *f.pressure(192, 118, ago(hours=1)),
            f.dose("skipped", ago(hours=2)),
            f.dose("taken", ago(hours=3)),
        )
        watch()
    (without,), (whole,) = hook.received, private.received
    assert without["title"] == whole["title"] == f"{person}: Skipped dose, Blood Pressure above its limit"
    assert whole["message"].count("192/118 mmHg") == whole["message"].count("Made-up pill") == 1
    assert "mmHg" not in str(without) and "pill" not in str(without)


def test_a_rule_is_switched_off_or_sent_elsewhere_for_one_person(console, person, phone, channel, hook):
    others = [f.PersonFactory(), f.PersonFactory()]
    with closing(Hook()) as own:
        elsewhere = Channel.objects.create(name="Sister", url=own.url, household=False)
        for one, choice in zip(others, ("off", elsewhere.pk), strict=True):
            console.post(f"/admin/people/{one.pk}/alerts/", {"fall": choice})
        for one in (person, *others):
            Phone(one).send(fall(hours=1))
        watch()
    assert (hook.subjects(), own.subjects()) == ([f"{person}: Fall"], [f"{others[1]}: Fall"])


@pytest.mark.parametrize(
    ("identifier", "kind", "value", "message"),
    [
        (f.SLEEP, "above", 1, "no number to compare"),
        (f.WEIGHT, "missing", 1.5, "whole number of days"),
        (f.WEIGHT, "above", "nan", "Enter a number"),
    ],
)
def test_a_rule_that_cannot_work_is_explained(console, person, phone, identifier, kind, value, message):
    phone.send(f.sleep(3, f.T0, f.T0 + 1))
    assert message in words(add_rule(console, person, identifier, kind, value))
    assert not Rule.objects.exists()


def test_a_flood_of_readings_is_one_short_message(console, person, phone, channel, hook):
    add_rule(console, person, f.PULSE, "above", 100)
    Channel.objects.update(with_readings=True)
    phone.send(*(f.quantity(190 if n == 999 else 150, ago(seconds=n), type=f.PULSE) for n in range(3000)))
    watch()
    (message,) = hook.received
    assert len(message["message"]) < 1500 and "There are more" in message["message"]
    assert "190 bpm (above 100 bpm)" in message["message"]


def test_a_reading_beyond_a_further_limit_is_not_held_back(console, person, phone, channel, hook):
    for limit in (180, 350):
        add_rule(console, person, catalog.GLUCOSE, "above", limit)
    for value, messages in ((185, 1), (190, 1), (420, 2)):
        phone.send(glucose(value, seconds=1000 - value))
        watch()
        assert len(hook.received) == messages


def test_a_person_who_is_being_deleted_raises_nothing(phone, channel, hook):
    phone.send(fall(hours=1))
    Person.objects.update(being_deleted=True)
    watch()
    assert not hook.received
