"""The extra fields of workouts, heartbeat series, ECGs, states of mind and medication doses."""

from django.db import models

from accounts.models import Person
from ingest.models.fields import InstantField, JSONTextField, PackedField, by_time, link
from ingest.models.lookups import TimeContext
from ingest.models.samples import Sample


class Detail(models.Model):
    sample = models.OneToOneField(
        Sample, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="+"
    )
    # Repeated from the sample, so that a list of workouts never reads the big table's index.
    person = link(Person)
    start_us = InstantField("start")

    class Meta:
        abstract = True
        indexes = by_time("%(class)s")

    def __str__(self) -> str:
        return str(self.sample)


class Workout(Detail):
    activity_type = models.TextField("activity")
    duration_s = models.FloatField("duration (s)")
    distance_m = models.FloatField("distance (m)", null=True)
    energy_kcal = models.FloatField("energy (kcal)", null=True)
    # Statistics, events and activities, as the protocol writes them.
    extras = PackedField()


class HeartbeatSeries(Detail):
    beats = PackedField()

    class Meta(Detail.Meta):
        verbose_name_plural = "heartbeat series"


class Ecg(Detail):
    classification = models.TextField(null=True)
    average_heart_rate = models.FloatField(null=True)
    sampling_hz = models.FloatField("sampling (Hz)", null=True)
    symptoms_status = models.TextField(null=True)
    points = models.IntegerField()
    voltages_uv = PackedField("voltages (µV)")

    class Meta(Detail.Meta):
        verbose_name = "ECG"


class StateOfMind(Detail):
    kind = models.TextField()
    valence = models.FloatField(null=True)
    valence_classification = models.TextField(null=True)
    labels = JSONTextField()
    associations = JSONTextField()

    class Meta(Detail.Meta):
        verbose_name_plural = "states of mind"


class MedicationDose(Detail):
    medication = models.TextField(null=True)
    medication_uuid = models.UUIDField("medication ID", null=True)
    status = models.TextField(null=True)
    scheduled_us = InstantField("scheduled", null=True)
    scheduled_context = link(TimeContext, null=True)
    dose_quantity = models.FloatField(null=True)
    dose_unit = models.TextField(null=True)
