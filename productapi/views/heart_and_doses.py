"""ECGs, heartbeats and medication doses. Each is listed as workouts are."""

from ingest.models import Ecg
from productapi.endpoint import endpoint
from productapi.parameters import Query, Uuid, paging, time_range
from productapi.queries import heart, journal
from productapi.queries.shapes import NextOffset, Shape


class Ecgs(Shape):
    ecgs: list[heart.EcgSummary]
    next_offset: NextOffset


class Heartbeats(Shape):
    series: list[heart.HeartbeatSeries]
    next_offset: NextOffset


class Medications(Shape):
    doses: list[journal.MedicationDose]
    next_offset: NextOffset


@endpoint("listEcgs", "Heart", **time_range(required=False), **paging(50, 200))
def ecgs(query: Query) -> Ecgs:
    """List ECGs.

    Those that start in the range, newest first, without their traces.
    """
    found = heart.ecgs(query.person, query.span, query.page)
    return Ecgs(found, query["offset"] + len(found))


@endpoint("getEcg", "Heart", uuid=Uuid())
def ecg(query: Query) -> heart.EcgDetail:
    """Get an ECG with its trace."""
    return heart.ecg_detail(query.row(Ecg))


@endpoint("listHeartbeats", "Heart", **time_range(required=False), **paging(50, 200))
def heartbeats(query: Query) -> Heartbeats:
    """List beat-to-beat series.

    Those that start in the range, newest first.
    """
    found = heart.heartbeats(query.person, query.span, query.page)
    return Heartbeats(found, query["offset"] + len(found))


@endpoint("listMedications", "Medications", **time_range(required=False), **paging(200, 1_000))
def medications(query: Query) -> Medications:
    """List medication doses.

    Those logged in the range, newest first.
    """
    found = journal.doses(query.person, query.span, query.page)
    return Medications(found, query["offset"] + len(found))
