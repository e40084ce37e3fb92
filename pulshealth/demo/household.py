"""Who is in it, and how their year reaches the store: as batches, through the phone's own write path."""

from datetime import timedelta

from django.utils import timezone

from accounts import tokens
from accounts.models import Person, TargetRange, Token
from accounts.people import next_user_id
from ingest import feeds
from ingest.care.notes import add_notes
from ingest.care.records import put_imported
from ingest.instants import from_datetime, local_date
from ingest.progress import Progress
from ingest.store.batches import Arrival, store_batch
from ingest.store.imports.files import import_for
from ingest.store.writing import writing
from ingest.wire.reader import read_batch
from ingest.wire.writer import write_batch
from pulshealth.demo import pillbox
from pulshealth.demo.care import TARGETS, CaredForDay
from pulshealth.demo.days import Day, Habits
from pulshealth.demo.records import clinical_records, notes

HOUSEHOLD = [
    Habits("Demo runner (made up)", "Europe/Berlin", steps=9_500, pulse=52, weight=68, sport="running"),
    Habits("Demo cyclist (made up)", "Europe/Berlin", steps=7_000, pulse=60, weight=83, sport="cycling"),
    Habits("Demo student (made up)", "America/Toronto", steps=11_000, pulse=66, weight=59, sport="walking"),
    Habits(
        "Demo grandparent (made up)", "Europe/Berlin", 3_200, 71, 74, "walking", born=1946, cared_for=True
    ),
]
DAYS_IN_A_BATCH = 7


def fill(days: int, progress: Progress) -> None:
    now = from_datetime(timezone.now())
    for number, habits in enumerate(HOUSEHOLD):
        person = Person.objects.create(uuid=next_user_id(), label=habits.name, time_zone=habits.zone)
        for identifier, (low, high) in TARGETS.items() if habits.cared_for else ():
            TargetRange.objects.create(person=person, identifier=identifier, low=low, high=high)
        token, _ = tokens.issue(Token.Kind.DEVICE, person, "Made-up iPhone")
        today = local_date(now, habits.zone)
        ages = range(days - 1, -1, -1)
        for first in range(0, days, DAYS_IN_A_BATCH):
            week = [
                (CaredForDay if habits.cared_for else Day)(habits, today - timedelta(age), age, now // 1000)
                for age in ages[first : first + DAYS_IN_A_BATCH]
            ]
            body = write_batch(
                (line for day in week for line in day.lines()), deviceID=f"demo-{number}", type="demo"
            )
            store_batch(person.pk, *read_batch([body]), Arrival(token))
            progress((number + first / days) / len(HOUSEHOLD))
        if habits.cared_for:
            with writing(person.pk) as write:
                add_notes(write, notes(today))
                pillbox.fill(write, days, now)
                put_imported(write, clinical_records(today), import_for(write, feeds.APPLE_EXPORT))
        tokens.mark_seen(token, wait=5)
