"""The made-up days of an older person who measures blood pressure and glucose, and takes medication."""

from collections.abc import Iterator

from ingest import catalog
from ingest.wire.writer import Line
from pulshealth.demo import recordings
from pulshealth.demo.days import PHONE, Day

CUFF: Line = {"sourceName": "Made-up cuff", "sourceBundleID": "example.cuff", "device": None}
METER: Line = {"sourceName": "Made-up meter", "sourceBundleID": "example.meter", "device": None}
TARGETS = {catalog.SYSTOLIC: (100, 155), catalog.DIASTOLIC: (60, 95)}
# In days before today.
BAD_DAY, FALLS, SKIPPED = 2, (2, 12), (2, 3, 9)
BREATHLESS = (1, 2, 4, 5, 8, 11, 13, 15, 130)


class CaredForDay(Day):
    def lines(self) -> Iterator[Line]:
        self.walking_speed = 0.8 + 0.27 * min(self.age / 300, 1)
        self.weight += 2.6 * max(1 - self.age / 8, 0)
        self.oxygen = 0.92 if self.age < 16 else 0.96
        yield from super().lines()
        yield from (line for line in (*self._measurements(), *self._events()) if line["end"] <= self.now)

    def _measurements(self) -> Iterator[Line]:
        gauss, is_bad = self.random.gauss, self.age == BAD_DAY
        for hour in (7.5, 19):
            pair = (192, 118) if is_bad and hour > 12 else (gauss(136, 7), gauss(83, 4))
            for half, value in zip(("Systolic", "Diastolic"), pair, strict=True):
                yield self.quantity(f"BloodPressure{half}", round(value), hour, **CUFF)
        for hour, usual, on_the_bad_day in ((7, 105, 48), (10, 150, 131), (14, 145, 245), (21, 125, 139)):
            yield self.quantity(
                "BloodGlucose", on_the_bad_day if is_bad else round(gauss(usual, 16)), hour, **METER
            )
        if self.age % 20 == BAD_DAY:
            yield self.quantity("BodyTemperature", round(gauss(36.8, 0.2), 1), 9, **PHONE)

    def _events(self) -> Iterator[Line]:
        status = "skipped" if self.age in SKIPPED else "taken"
        dose = {
            "medication": "Made-up pressure tablet",
            "status": status,
            "doseQuantity": 5,
            "doseUnit": "mg",
        }
        yield self.sample(catalog.DOSES, "medicationDose", 8.5, medicationDose=dose, **PHONE)
        if self.age in BREATHLESS:
            yield self.sample(f"{catalog.CATEGORY}ShortnessOfBreath", "category", 10, category=3, **PHONE)
        if self.age in FALLS:
            yield self.quantity("NumberOfTimesFallen", 1, 7.2)
        if self.age == BAD_DAY:
            yield self.sample(catalog.IRREGULAR_RHYTHM, "category", 18.5, category=0)
            trace = recordings.ecg(self.random, 104) | {"classification": "inconclusiveOther"}
            yield self.sample(catalog.ECG, "ecg", 18.7, 0.5, ecg=trace)
