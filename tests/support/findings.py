"""One made-up person with every kind of finding."""

from datetime import UTC, datetime, time, timedelta

from django.utils import timezone

from accounts.models import Person
from ingest.models import Note
from tests.support import clinical, factories

HOUR = factories.HOUR
GLUCOSE = f"{factories.Q}BloodGlucose"


def day(ago):
    return timezone.now().astimezone(UTC).date() - timedelta(ago)


def at(ago, hour=10):
    """Epoch milliseconds, for a person in UTC."""
    return int(datetime.combine(day(ago), time(), UTC).timestamp() * 1000 + hour * HOUR)


def dose(name, ago, status="taken", hour=8, quantity=1):
    due = at(ago, hour)
    fields = {"medication": name, "status": status, "scheduledAt": due, "doseQuantity": quantity}
    return factories.special("medicationDose", due, medicationDose=fields)


def weight(kg, ago):
    return factories.quantity(kg, at(ago, 7), type=factories.WEIGHT)


def glucose(value, ago, hour=10):
    return factories.quantity(value, at(ago, hour), type=GLUCOSE)


def give_every_finding(phone, folder):
    """Fills the phone's person, and returns them. The phone last synced three days ago.

    Urgent: a fall, atrial fibrillation, an irregular rhythm, fainting, 192/118, a glucose of 45, a potassium
    of 6.8. To watch: 76/44, a mean of 153/88, 2.5 kg gained, breathlessness, slower walking, Stoppedol,
    Halvedol, Missedol, a sodium of 128, no new data. Notes: a glucose of 183, a headache, Startedol,
    Doubledol, a stay in hospital.
    """
    lines = [
        factories.quantity(1, at(5), type=f"{factories.Q}NumberOfTimesFallen"),
        factories.category("IrregularHeartRhythmEvent", 0, at(5, 11)),
        factories.special("ecg", at(5, 12), ecg={"classification": "atrialFibrillation"}),
        factories.category("Fainting", 0, at(5, 9)),
        factories.category("Headache", 2, at(12)),
        *(factories.category("ShortnessOfBreath", 2, at(ago)) for ago in (4, 5, 6)),
        *factories.pressure(192, 118, at(5, 13)),
        *factories.pressure(76, 44, at(10, 13)),
        glucose(45, 5, 6),
        glucose(183, 9),
        *(weight(kg, ago) for ago, kg in ((14, 82), (11, 82), (8, 83), (4, 84.5))),
    ]
    for ago in range(4, 29):
        lines += factories.pressure(155, 89, at(ago, 8))
    for ago in range(4, 150):
        speed = (0.8 if ago < 45 else 1.1) + ago % 3 / 100
        lines.append(factories.quantity(speed, at(ago), type=f"{factories.Q}WalkingSpeed"))
    for ago in range(3, 45):
        lines.append(dose("Missedol", ago, "skipped" if ago in (5, 7, 9) else "taken"))
        lines.append(dose("Doubledol", ago, quantity=2 if ago < 15 else 1))
        lines.append(dose("Halvedol", ago))
        if ago > 15:
            lines += [dose("Halvedol", ago, hour=20), dose("Stoppedol", ago)]
        if ago < 20:
            lines.append(dose("Startedol", ago))
    phone.send(*lines)

    person = phone.person
    clinical.import_records(
        person,
        folder,
        _lab("1", "Potassium", "2823-3", 6.8, "HH"),
        _lab("2", "Sodium", "2951-2", 128, "L"),
    )
    Note.objects.create(person=person, first=day(20), last=day(17), text="In hospital (made up)")
    Person.objects.filter(pk=person.pk).update(last_sync=timezone.now() - timedelta(3))
    person.refresh_from_db()
    return person


def _lab(id, name, loinc, value, flag):
    interpretation = [{"coding": [{"code": flag}]}]
    return clinical.lab(id, name, loinc, value, effectiveDateTime=str(day(5)), interpretation=interpretation)
