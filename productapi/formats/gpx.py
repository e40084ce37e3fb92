"""A workout's route as GPX 1.1."""

from decimal import Decimal
from xml.sax.saxutils import escape

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from ingest.instants import to_datetime
from ingest.models import Workout
from ingest.models.fields import uuid_text
from productapi.queries import streams

MEDIA_TYPE = "application/gpx+xml"


def download(workout: Workout) -> HttpResponse:
    activity = escape("".join(filter(str.isprintable, workout.activity_type)))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<gpx version="1.1" creator="PulsHealth server" xmlns="http://www.topografix.com/GPX/1/1">',
        f"<trk><name>{activity}</name><type>{activity}</type><trkseg>",
        *map(_point, streams.route(workout)),
        "</trkseg></trk></gpx>\n",
    ]
    disposition = content_disposition_header(True, f"puls-route-{uuid_text(workout.sample.uuid)}.gpx")
    return HttpResponse("\n".join(lines), MEDIA_TYPE, headers={"Content-Disposition": disposition})


def _point(point: streams.RoutePoint) -> str:
    time = to_datetime(point.t * 1000).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    height = "" if point.alt is None else f"<ele>{_decimal(point.alt)}</ele>"
    return (
        f'<trkpt lat="{_decimal(point.lat)}" lon="{_decimal(point.lon)}">{height}<time>{time}</time></trkpt>'
    )


def _decimal(number: float) -> str:
    """GPX has no exponents, which a longitude near Greenwich would get."""
    return f"{Decimal(repr(number)):f}"
