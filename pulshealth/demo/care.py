"""The made-up days of an older person who measures blood pressure and glucose, and takes medication."""

import math
from collections.abc import Iterator

from ingest import catalog
from ingest.wire.writer import Line
from pulshealth.demo import recordings
from pulshealth.demo.days import HOUR, PHONE, Day

CUFF: Line = {"sourceName": "Made-up cuff", "sourceBundleID": "example.cuff", "device": None}
METER: Line = {"sourceName": "Made-up meter", "sourceBundleID": "example.meter", "device": None}
MONITOR: Line = {"sourceName": "Made-up monitor", "sourceBundleID": "example.monitor", "device": None}
MONITOR_DAYS = 35
TARGETS = {catalog.SYSTOLIC: (100, 160), catalog.DIASTOLIC: (60, 95)}
# In days before today.
BAD_DAY, FALLS, SKIPPED = 2, (2, 12), (2, 3, 9)
BREATHLESS = (1, 2, 4, 5, 8, 11, 13, 15, 130)
NOT_LOGGED = (1, 4, 5, 11, 20)
PRESSURE_TABLET_SINCE = 60
# Each one's milligrams, its hours, and the days on which it is due.
MEDICINES = {
    "pressure tablet": (5, [8], range(PRESSURE_TABLET_SINCE)),
    "blood thinner": (5, [8, 20], range(10_000)),
    "water tablet": (20, [8], range(12, 10_000)),
    "sugar tablet": (500, [8], range(10_000)),
}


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
            pair = (
                (192, 118)
                if is_bad and hour > 12
                else (gauss(136 + 10 * (self.age >= PRESSURE_TABLET_SINCE), 6), gauss(83, 4))
            )
            for half, value in zip(("Systolic", "Diastolic"), pair, strict=True):
                yield self.quantity(f"BloodPressure{half}", round(value), hour, **CUFF)
        for hour, usual in ((7, 112), (21, 138)):
            yield self.quantity("BloodGlucose", round(gauss(usual, 14)), hour, **METER)
        yield from self._monitor() if self.age < MONITOR_DAYS else ()
        if self.age % 20 == BAD_DAY:
            yield self.quantity("BodyTemperature", round(gauss(36.8, 0.2), 1), 9, **PHONE)

    def _monitor(self) -> Iterator[Line]:
        meals = [
            (hour + self.random.gauss(0, 0.4), self.random.uniform(35, 95)) for hour in (8.7, 13.5, 19.5)
        ]
        meals += [(3.2, -62)] * (self.age == BAD_DAY)
        drift = 0.0
        for step in range(24 * 12):
            hour, drift = step / 12, 0.95 * drift + self.random.gauss(0, 2)
            value = 112 + drift + sum(rise * math.exp(-((hour - at) ** 2) / 1.2) for at, rise in meals)
            yield self.quantity("BloodGlucose", round(value), hour, **MONITOR)

    def _doses(self) -> Iterator[Line]:
        for name, (milligrams, hours, ages) in MEDICINES.items():
            for hour in hours if self.age in ages else ():
                status = "notInteracted" if hour > 12 and self.age in NOT_LOGGED else "taken"
                dose = {
                    "medication": f"Made-up {name}",
                    "status": "skipped" if self.age in SKIPPED and name == "pressure tablet" else status,
                    "scheduledAt": self.start + hour * HOUR,
                    "doseQuantity": milligrams,
                    "doseUnit": "mg",
                }
                yield self.sample(catalog.DOSES, "medicationDose", hour + 0.2, medicationDose=dose, **PHONE)

    def _events(self) -> Iterator[Line]:
        yield from self._doses()
        if self.age in BREATHLESS:
            yield self.sample(f"{catalog.CATEGORY}ShortnessOfBreath", "category", 10, category=3, **PHONE)
        if self.age in FALLS:
            yield self.quantity("NumberOfTimesFallen", 1, 7.2)
        if self.age == BAD_DAY:
            yield self.sample(catalog.IRREGULAR_RHYTHM, "category", 18.5, category=0)
            trace = recordings.ecg(self.random, 104, is_regular=False) | {
                "classification": "atrialFibrillation"
            }
            yield self.sample(catalog.ECG, "ecg", 18.7, 0.5, ecg=trace)
