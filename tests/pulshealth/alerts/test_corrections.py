"""Readings that are corrected or get worse, and ends that are no good news."""

import pytest
from django.utils import timezone

from pulshealth.models import Alert, BackupEvent, Channel, Delivery
from tests.support import factories as f
from tests.support.alerts import MINE, add_rule, ago, relative, set_up_mail, watch
from tests.support.console import words


@pytest.fixture(autouse=True)
def with_readings(channel):
    Channel.objects.update(with_readings=True)


def send_each(phone, *batches):
    for lines in batches:
        phone.send(*lines)
        watch()


@pytest.mark.parametrize("order", [[(0, 1)], [(0,), (1,)], [(1,), (0,)]])
def test_a_blood_pressure_is_one_alert_however_its_halves_arrive(phone, hook, later, order):
    halves = f.pressure(190, 120, ago(hours=1))
    send_each(phone, *([halves[half] for half in batch] for batch in order))
    later(hours=2)
    watch()
    assert Alert.objects.count() == len(hook.received) == 1


@pytest.mark.parametrize("how", ["both halves", "one half", "one half in two batches"])
def test_a_corrected_pressure_that_is_still_very_high_says_so(phone, hook, later, how):
    time = ago(hours=1)
    wrong, right = f.pressure(190, 120, time), f.pressure(190, 102, time)
    corrections = {
        "both halves": [[*right, *map(f.deletion, wrong)]],
        "one half": [[right[1], f.deletion(wrong[1])]],
        "one half in two batches": [[f.deletion(wrong[1])], [right[1]]],
    }
    send_each(phone, wrong, *corrections[how])
    _, second = hook.received
    assert "still very high. 190/102 mmHg" in second["message"] and "deleted" not in second["message"]
    later(hours=2)
    watch()
    assert len(hook.received) == 2


def test_a_pressure_that_is_corrected_to_normal_is_taken_back_once(person, phone, hook):
    time = ago(hours=1)
    wrong = f.pressure(190, 120, time)
    send_each(phone, wrong, [*f.pressure(130, 80, time), *map(f.deletion, wrong)])
    assert hook.subjects()[1:] == [f"{person}: Blood Pressure very high (corrected)"]


@pytest.mark.parametrize(
    ("systolic", "diastolic", "messages"), [(215, 135, 2), (181, 135, 2), (196, 100, 2), (190, 110, 1)]
)
def test_a_clearly_worse_reading_goes_out_at_once(phone, hook, systolic, diastolic, messages):
    send_each(phone, f.pressure(185, 100, ago(minutes=9)), f.pressure(systolic, diastolic, ago(minutes=1)))
    assert len(hook.received) == messages


def test_correcting_the_earlier_weight_takes_a_rise_back(console, person, phone, hook):
    add_rule(console, person, f.WEIGHT, "up", 2)
    time = ago(days=2)
    wrong = f.quantity(68, time, type=f.WEIGHT)
    send_each(
        phone,
        [wrong, f.quantity(78, ago(hours=1), type=f.WEIGHT)],
        [f.quantity(78, time, type=f.WEIGHT), f.deletion(wrong)],
    )
    assert hook.subjects()[1:] == [f"{person}: Body Weight up within 7 days (corrected)"]
    assert "the earlier reading has since been corrected" in hook.received[1]["message"]


def test_removing_a_failing_backup_command_is_no_recovery(phone, hook, settings):
    settings.PULS_BACKUP_COMMAND = "false"
    BackupEvent.objects.create(kind="daily", file="a", copy_ended_at=timezone.now(), copy_error="Exit 1.")
    send_each(phone, [f.quantity(1)])
    settings.PULS_BACKUP_COMMAND = ""
    watch()
    assert hook.subjects()[1:] == ["PulsHealth server: The backup was not copied (no longer watched)"]
    assert "no longer copied away" in hook.received[1]["message"]


def test_only_an_admin_reads_the_mail_servers_error(console, mailbox, person, phone):
    set_up_mail(console, mailbox)
    client, login = relative(mailbox, "aunt@example.net", person, alerts=person.pk)
    send_each(phone, f.pressure(190, 120, ago(hours=1)))
    Delivery.objects.filter(channel__login=login).update(sent_at=None, error="550 5.1.1 no such user")
    page = words(client.get(MINE))
    assert "could not be sent. Check your address." in page and "5.1.1" not in page
    assert "5.1.1" in words(console.get("/admin/"))
