"""The weekly summary, and the alert for a new trend."""

from accounts.models import Grant
from ingest import catalog
from pulshealth.models import Rule
from tests.support import factories as f
from tests.support.alerts import relative, set_up_mail, watch
from tests.support.days import at, daily

SLOWER = {"type": catalog.WALKING_SPEED, "value_at": lambda age: 0.75 if age < 30 else 1}


def bodies(mailbox):
    texts = (" ".join(one.get_body(["plain"]).get_content().split()) for one in mailbox.received)
    return dict(zip(mailbox.recipients, texts, strict=True))


def test_values_go_only_to_who_chose_them_and_once_a_week(console, mailbox, person, phone, later):
    set_up_mail(console, mailbox)
    relative(mailbox, "plain@example.net", person, weekly=person.pk)
    relative(mailbox, "full@example.net", person, weekly=person.pk, with_readings="on")
    relative(mailbox, "none@example.net", person)
    phone.send(*daily(**SLOWER), *f.pressure(192, 118, at(2)), f.dose("skipped", at(1)))
    watch()
    watch()
    said = bodies(mailbox)
    assert sorted(mailbox.recipients) == ["full@example.net", "plain@example.net"]
    for text in said.values():
        assert all(
            part in text
            for part in ("Urgent: Blood Pressure very high", "Walking Speed down", "1 skipped", "is syncing")
        )
    assert all(value in said["full@example.net"] for value in ("192/118", "2.7 km/h", "Made-up pill"))
    assert not any(value in said["plain@example.net"] for value in ("192/118", "km/h", "Made-up pill"))

    Grant.objects.filter(login__channel__address="full@example.net").delete()
    later(days=7)
    watch()
    assert (
        mailbox.recipients[2:] == ["plain@example.net"]
        and "is not syncing" in bodies(mailbox)["plain@example.net"]
    )


def test_it_also_comes_when_all_is_well(console, mailbox, person, phone):
    set_up_mail(console, mailbox)
    relative(mailbox, "plain@example.net", person, weekly=person.pk)
    phone.send(f.quantity(1))
    watch()
    assert "Nothing urgent or to watch was found." in bodies(mailbox)["plain@example.net"]


def test_a_trend_alerts_once(channel, hook, person, phone, later):
    phone.send(
        *daily(**SLOWER), *daily(f"{f.Q}EnvironmentalAudioExposure", lambda age: 80 if age < 30 else 60)
    )
    watch()
    assert not hook.received
    Rule.objects.create(person=person, kind="trend")
    watch()
    later(days=1)
    phone.send(f.quantity(0.75, at(0), type=catalog.WALKING_SPEED))
    watch()
    (message,) = hook.received
    assert "Walking Speed down since about" in message["message"] and "Sound" not in message["message"]
