"""From the days and nights in Garmin's export to samples."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from django.utils.translation import gettext

from ingest import catalog
from ingest.batch import NewSample, Traits
from ingest.errors import Skip
from ingest.feeds import Form, forms, garmin_export
from ingest.files.activities.recording import iso_time, positive
from ingest.files.activities.samples import instant
from ingest.instants import SECOND, midnight
from ingest.models import Kind
from ingest.models.fields import json_text

SOURCE = "Garmin"
# For each type, its unit and its fields, the best first.
_DAILY = {
    catalog.STEPS: ("count", ["totalSteps"]),
    catalog.WALKING_DISTANCE: ("m", ["wellnessDistanceMeters", "totalDistanceMeters"]),
    catalog.ACTIVE_ENERGY: ("kcal", ["activeKilocalories"]),
    f"{catalog.QUANTITY}BasalEnergyBurned": ("kcal", ["bmrKilocalories"]),
    # "restingHeartRate" is the mean of seven days.
    catalog.RESTING_HEART_RATE: ("count/min", ["currentDayRestingHeartRate"]),
}
_STAGES = ("awakeSleepSeconds", "lightSleepSeconds", "deepSleepSeconds", "remSleepSeconds")


class Days:
    def __init__(self, zone: str, uuids: Iterator[bytes]) -> None:
        self.zone, self.uuids = zone, uuids
        feed = garmin_export.FEED
        self.traits = {}
        for identifier, (unit, _fields) in _DAILY.items():
            self.traits[identifier] = Traits(identifier, Kind.QUANTITY, unit, SOURCE, feed=feed)
        self.night_traits = Traits(
            catalog.SLEEP,
            Kind.CATEGORY,
            source_name=SOURCE,
            metadata_keys=json_text(forms.SLEEP_MINUTES),
            feed=feed,
            form=Form.INTERVAL,
        )

    def day(self, entry: dict[str, Any]) -> list[NewSample]:
        """The totals of a date. They cover that date in the person's zone, wherever the day was spent."""
        written = entry.get("calendarDate")
        if iso_time(written) is None:
            raise Skip(gettext("its date is missing or cannot be read"))
        day = date.fromisoformat(str(written)[:10]).toordinal()
        start, end = midnight(day, self.zone), midnight(day + 1, self.zone) - SECOND
        values = {}
        for identifier, (_unit, fields) in _DAILY.items():
            if value := next(filter(None, (positive(entry.get(field)) for field in fields)), None):
                values[identifier] = value
        # Garmin estimates the resting energy even of a day on which the watch lay in a drawer.
        if not values.keys() & {catalog.STEPS, catalog.ACTIVE_ENERGY, catalog.RESTING_HEART_RATE}:
            raise Skip(gettext("the watch measured nothing on that day"))
        samples = []
        for identifier, value in values.items():
            samples.append(NewSample(next(self.uuids), start, end, value, self.traits[identifier]))
        return samples

    def night(self, entry: dict[str, Any]) -> list[NewSample]:
        """One sample for the night, with each stage's total. The export does not tell their order."""
        awake, *asleep = ((positive(entry.get(stage)) or 0.0) / 60 for stage in _STAGES)
        if not any(asleep):
            raise Skip(gettext("the watch measured no sleep in that night"))
        start = iso_time(entry.get("sleepStartTimestampGMT"))
        end = iso_time(entry.get("sleepEndTimestampGMT"))
        if start is None or end is None or not 0 < end - start <= 86_400:
            raise Skip(gettext("its start or end is missing or cannot be right"))
        # In the order of forms.SLEEP_MINUTES.
        minutes = json_text([(end - start) / 60, 0.0, awake, *asleep])
        span = instant(start), instant(end)
        return [NewSample(next(self.uuids), *span, catalog.IN_BED, self.night_traits, minutes)]
