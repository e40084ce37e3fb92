"""Raises and delivers alerts. It has its own process beside the job worker, so that no long job delays it."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Thread

from django.db import connection
from django.utils import timezone

from accounts.models import Person
from database.faults import TRANSIENT, explain
from database.locks import holding, named_lock
from ingest.store.changes import latest_version
from pulshealth.alerts import delivery, doses, lasting, readings, recipients, reminders, trends, weekly
from pulshealth.models import Channel, Delivery

log = logging.getLogger("pulshealth.alerts")

POLL_SECONDS = 2
CONDITION_SECONDS = 20


class Watcher:
    def __init__(self) -> None:
        # By person, the version of their changed days at the last check.
        self.versions: dict[int, int] = {}
        self.conditions_checked = float("-inf")
        # By channel. Each has its own thread, so that a slow one holds up no other.
        self.senders: dict[int, Thread] = {}

    def run_forever(self) -> None:
        while True:
            # Of several hosts, one raises alerts. Any may send them.
            with _surviving_faults(), holding("serving", shared=True), closing(named_lock("alerts")) as lock:
                while True:
                    if lock.take():
                        self.raise_alerts()
                    self.start_senders()
                    time.sleep(POLL_SECONDS)
            time.sleep(POLL_SECONDS)

    def raise_alerts(self) -> None:
        # What is about to go out is checked once more, since a range or a rule may have changed.
        due = Delivery.objects.filter(next_try__lte=timezone.now(), alert__lasting=False)
        about_to_be_told = set(due.values_list("alert__person", flat=True))
        for person in Person.objects.filter(being_deleted=False):
            version = latest_version(person.pk)
            if version != self.versions.get(person.pk) or person.pk in about_to_be_told:
                with _surviving_faults():
                    readings.check(person.pk)
                    self.versions[person.pk] = version
        if time.monotonic() - self.conditions_checked > CONDITION_SECONDS:
            self.conditions_checked = time.monotonic()
            lasting.check()
            for person in Person.objects.filter(being_deleted=False):
                with _surviving_faults():
                    reminders.check(person)
                with _surviving_faults():
                    weekly.check(person)
                    doses.check(person)
                    trends.check(person)

    def start_senders(self) -> None:
        due = set(Delivery.objects.filter(next_try__lte=timezone.now()).values_list("channel", flat=True))
        for channel in recipients.all_channels() if due else ():
            if channel.pk in due and not (channel.pk in self.senders and self.senders[channel.pk].is_alive()):
                self.senders[channel.pk] = Thread(target=_deliver, args=[channel], daemon=True)
                self.senders[channel.pk].start()


def _deliver(channel: Channel) -> None:
    with _surviving_faults():
        delivery.deliver(channel)
    connection.close()


@contextmanager
def _surviving_faults() -> Iterator[None]:
    try:
        yield
    except TRANSIENT as error:
        log.warning("alerts paused: %s", explain(error))
        connection.close()
    except Exception:
        log.exception("checking alerts failed")
