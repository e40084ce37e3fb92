"""ECGs and beat-to-beat series."""

from typing import Annotated, Any

from msgspec import Meta, field
from msgspec.structs import asdict

from accounts.models import Person
from ingest import models
from ingest.models.fields import unpack
from productapi.queries import details
from productapi.queries.ranges import Page, Span
from productapi.queries.shapes import Ms, Shape, Uuid


class EcgSummary(Shape):
    uuid: Uuid
    start: Ms
    end: Ms
    classification: str | None
    average_heart_rate_bpm: float | None
    sampling_frequency_hz: float | None
    symptoms_status: str | None
    total_points: int
    source: str | None


class EcgDetail(EcgSummary):
    device: str | None
    metadata: dict[str, Any]
    voltages_uv: Annotated[list[float], Meta(description="The trace, in µV.")] = field(name="voltagesUV")


class HeartbeatSeries(Shape):
    uuid: Uuid
    start: Ms
    end: Ms
    source: str | None
    heartbeats: Annotated[
        list[tuple[float, bool]], Meta(description="Seconds since the start, and whether a gap came before.")
    ]


def ecgs(person: Person, span: Span, page: Page) -> list[EcgSummary]:
    return list(
        map(_summary, details.newest_first(models.Ecg, person, span).defer("voltages_uv")[page.slice])
    )


def ecg_detail(ecg: models.Ecg) -> EcgDetail:
    return EcgDetail(**asdict(_summary(ecg)), **details.extras(ecg), voltages_uv=unpack(ecg.voltages_uv))


def heartbeats(person: Person, span: Span, page: Page) -> list[HeartbeatSeries]:
    rows = details.newest_first(models.HeartbeatSeries, person, span)[page.slice]
    return [HeartbeatSeries(**details.common(row), heartbeats=unpack(row.beats)) for row in rows]


def _summary(ecg: models.Ecg) -> EcgSummary:
    return EcgSummary(
        **details.common(ecg),
        classification=ecg.classification,
        average_heart_rate_bpm=ecg.average_heart_rate,
        sampling_frequency_hz=ecg.sampling_hz,
        symptoms_status=ecg.symptoms_status,
        total_points=ecg.points,
    )
