"""Everything that is wrong now. The console's warnings and the lasting alerts both come from here."""

from accounts.models import Person
from ingest.models import SampleType
from pulshealth.alerts import phones, readings, server
from pulshealth.alerts.notices import Notice


def of_person(person: Person) -> list[Notice]:
    return [*phones.about(person), *readings.missing(person)]


def of_server() -> list[Notice]:
    backups = server.backup_notices() if SampleType.objects.exclude(kind="").exists() else ()
    return [*server.restores(), *phones.refusals(None), *server.disks(), *server.failing_channels(), *backups]
