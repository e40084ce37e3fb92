"""Reads a FIT file: one recording for each of its sessions."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter, itemgetter
from typing import IO, Any

import fitdecode
from django.utils.translation import gettext

from ingest.errors import Skip
from ingest.files.activities import recording
from ingest.files.activities.recording import FileContents, Point, Recording, Span, number, positive
from ingest.files.activities.sports import sport
from ingest.files.errors import BadExport

# FIT counts seconds from 31 December 1989.
EPOCH = 631_065_600
# A lower time counts from when the device was switched on.
_FIRST_DATE = 0x10000000
_DEGREES = 180 / 2**31
_MAX_SESSIONS = 1_000
# A session that claims to go on for this long after all else was left running, or is wrong.
_LONGEST_IDLE_END = 3_600
_VIRTUAL = "virtual_activity"
_INDOORS = (_VIRTUAL, "treadmill", "spin", "indoor_cycling", "indoor_rowing", "indoor_running")
_USED = ("file_id", "sport", "session", "lap", "record", "event", "hr")
_SESSION_FIELDS = (
    *("sport", "sub_sport", "total_timer_time", "total_elapsed_time", "total_distance", "total_calories"),
    *("avg_heart_rate", "max_heart_rate", "avg_power", "avg_cadence", "avg_running_cadence"),
    *("total_ascent", "pool_length"),
)

Fields = dict[str, Any]


def is_fit(head: bytes) -> bool:
    return head[8:12] == b".FIT"


def read(stream: IO[bytes]) -> FileContents:
    messages = _Messages()
    messages.read(stream)
    recordings = messages.recordings()
    if not recordings:
        raise recording.cut_short() if messages.is_cut_short else recording.without_times()
    return FileContents(recordings, messages.is_cut_short)


class _Messages:
    """What a file's messages say. Only their times tell which session the others belong to."""

    def __init__(self) -> None:
        self.is_cut_short = False
        self.maker = ""
        # For a file that breaks off before its session.
        self.sport: Fields = {}
        self.sessions: list[tuple[float, Fields]] = []
        self.points: list[Point] = []
        self.laps: list[Span] = []
        self.pauses: list[Span] = []
        self.stopped_at: float | None = None
        self.strap = _Strap()

    def read(self, stream: IO[bytes]) -> None:
        for name, fields in self._decoded(stream):
            if name == "record":
                self._add_point(fields)
            elif name == "hr":
                self.strap.add(fields)
            elif name == "event" and fields.get("event") == "timer":
                self._add_timer_event(fields)
            elif name == "lap":
                self._add_lap(fields)
            elif name == "session":
                self._add_session(fields)
            elif name == "sport":
                self.sport = {key: fields.get(key) for key in ("sport", "sub_sport")}
            elif name == "file_id":
                self._check_kind(fields)
            recording.check_count(len(self.points) + len(self.laps) + len(self.pauses))
            recording.check_count(len(self.strap.rates))

    def _decoded(self, stream: IO[bytes]) -> Iterator[tuple[str, Fields]]:
        """The messages that matter, of all the parts of a chained file, up to any damage."""
        frames = fitdecode.FitReader(
            stream,
            processor=None,
            check_crc=fitdecode.CrcCheck.DISABLED,
            error_handling=fitdecode.ErrorHandling.IGNORE,
        )
        try:
            for frame in frames:
                if frame.frame_type == fitdecode.FIT_FRAME_DATA and frame.name in _USED:
                    yield frame.name, _fields(frame)
        except (Skip, BadExport, MemoryError):
            raise
        except Exception:
            # At damage fitdecode raises not only FitError, but also TypeError, AssertionError and others.
            self.is_cut_short = True

    def _check_kind(self, fields: Fields) -> None:
        # A strap's heart rates are chained to the workout's file, with a kind of their own.
        if self.points or self.sessions:
            return
        if fields.get("type") in ("course", "workout", "segment"):
            raise recording.planned()
        if fields.get("type") != "activity":
            raise Skip(
                gettext("it is a FIT file of no workout, but of settings, all-day readings or the like")
            )
        maker = fields.get("manufacturer")
        if isinstance(maker, str) and maker != "development":
            self.maker = maker.replace("_", " ").title()

    def _add_point(self, fields: Fields) -> None:
        time = _time(fields.get("timestamp"))
        if time is None:
            return
        point = Point(
            time,
            altitude=number(fields.get("enhanced_altitude", fields.get("altitude"))),
            speed=number(fields.get("enhanced_speed", fields.get("speed"))),
            distance=number(fields.get("distance")),
            heart_rate=number(fields.get("heart_rate")),
            power=number(fields.get("power")),
            cadence=number(fields.get("cadence")),
        )
        latitude, longitude = number(fields.get("position_lat")), number(fields.get("position_long"))
        if latitude is not None and longitude is not None:
            point.latitude, point.longitude = latitude * _DEGREES, longitude * _DEGREES
        self.points.append(point)

    def _add_timer_event(self, fields: Fields) -> None:
        time, kind = _time(fields.get("timestamp")), fields.get("event_type")
        if time is None:
            return
        if kind == "start":
            if self.stopped_at is not None and time > self.stopped_at:
                self.pauses.append((self.stopped_at, time))
            self.stopped_at = None
        elif kind in ("stop", "stop_all") and self.stopped_at is None:
            self.stopped_at = time

    def _add_lap(self, fields: Fields) -> None:
        start, seconds = _time(fields.get("start_time")), positive(fields.get("total_elapsed_time"))
        if start and seconds:
            self.laps.append((start, start + seconds))

    def _add_session(self, fields: Fields) -> None:
        if len(self.sessions) >= _MAX_SESSIONS:
            raise Skip(gettext("it has more than the limit of %(limit)s workouts") % {"limit": _MAX_SESSIONS})
        if start := _time(fields.get("start_time")):
            self.sessions.append((start, {name: fields.get(name) for name in _SESSION_FIELDS}))

    def recordings(self) -> list[Recording]:
        self.points.sort(key=attrgetter("time"))
        sessions = sorted(self.sessions, key=itemgetter(0))
        if first_left := self._first_time_after(sessions):
            sessions.append((first_left, self.sport))
        recordings = []
        next_starts = [start for start, _fields in sessions[1:]] + [recording.LATEST]
        for (start, fields), next_start in zip(sessions, next_starts, strict=False):
            recordings.append(self._recording(start, next_start, fields))
        return recordings

    def _first_time_after(self, sessions: list[tuple[float, Fields]]) -> float | None:
        """When the points begin whose session is missing, because the file has none or breaks off."""
        if not sessions:
            return self.points[0].time if self.points else None
        start, fields = sessions[-1]
        elapsed = positive(fields["total_elapsed_time"])
        if not self.is_cut_short or not elapsed:
            return None
        later = [point.time for point in self.points if point.time > start + elapsed + 1]
        if later and later[-1] - later[0] > 60:
            return later[0]
        return None

    def _recording(self, start: float, next_start: float, fields: Fields) -> Recording:
        time_of = attrgetter("time")
        first = bisect_left(self.points, start, key=time_of)
        points = self.points[first : bisect_left(self.points, next_start, key=time_of)]
        timer = positive(fields.get("total_timer_time"))
        end = max(points[-1].time if points else start, start + (timer or 0))
        elapsed = positive(fields.get("total_elapsed_time"))
        if elapsed and start + elapsed <= end + _LONGEST_IDLE_END:
            # Some devices write the timer's time as the elapsed one, so later points may extend it.
            overhang = end - (start + elapsed)
            if not 2 < overhang <= 86_400:
                end = start + elapsed
        points = points[: bisect_right(points, end + 1, key=time_of)]

        pauses = [pause for pause in self.pauses if start <= pause[0] < end]
        if self.stopped_at is not None and start < self.stopped_at < end - 1:
            pauses.append((self.stopped_at, end))
        sub_sport = fields.get("sub_sport")
        if sub_sport == _VIRTUAL:
            # They are places in a game.
            for point in points:
                point.latitude = point.longitude = None
        return Recording(
            _sport(fields),
            start,
            end,
            seconds=timer,
            metres=positive(fields.get("total_distance")) or _distance(points, is_first=first == 0),
            kilocalories=positive(fields.get("total_calories")),
            mean_heart_rate=positive(fields.get("avg_heart_rate")),
            highest_heart_rate=positive(fields.get("max_heart_rate")),
            mean_power=positive(fields.get("avg_power")),
            mean_cadence=positive(fields.get("avg_cadence") or fields.get("avg_running_cadence")),
            climb=positive(fields.get("total_ascent")),
            pool_length=positive(fields.get("pool_length")),
            is_indoors=sub_sport in _INDOORS,
            maker=self.maker,
            points=self.strap.added_to(points, start, end),
            laps=[lap for lap in self.laps if start - 1 <= lap[0] < min(end, next_start - 1)],
            pauses=pauses,
        )


class _Strap:
    """Heart rates that a chest strap stored under water, and handed to the watch afterwards."""

    def __init__(self) -> None:
        # By whole second.
        self.rates: dict[int, float] = {}
        # The strap's own clock, in 1,024ths of a second, and the time at which it showed 0.
        self.ticks = 0
        self.zero: float | None = None

    def add(self, fields: Fields) -> None:
        rates = _as_tuple(fields.get("filtered_bpm"))
        for ticks, rate in zip(self._beats(fields, len(rates)), rates, strict=False):
            if self.zero is not None and (value := positive(rate)):
                self.rates.setdefault(round(self.zero + ticks / 1024), value)

    def _beats(self, fields: Fields, count: int) -> list[int]:
        """The strap's clock at each beat. Most messages have only its lowest 12 bits."""
        beats = []
        if "event_timestamp_12" in fields:
            parts = _as_tuple(fields["event_timestamp_12"])
            bits = int.from_bytes(bytes(int(number(part) or 0) & 0xFF for part in parts), "little")
            for index in range(count):
                self.ticks += ((bits >> 12 * index) - self.ticks) & 0xFFF
                beats.append(self.ticks)
            return beats
        for seconds in _as_tuple(fields.get("event_timestamp")):
            self.ticks = round((number(seconds) or 0) * 1024)
            beats.append(self.ticks)
        if beats and (time := _time(fields.get("timestamp"))):
            self.zero = time + (number(fields.get("fractional_timestamp")) or 0) - beats[0] / 1024
        return beats

    def added_to(self, points: list[Point], start: float, end: float) -> list[Point]:
        """The points with the strap's heart rates of this time, if it has more of them than the watch."""
        beats = [Point(time, heart_rate=rate) for time, rate in self.rates.items() if start <= time <= end]
        if len(beats) <= sum(1 for point in points if point.heart_rate):
            return points
        for point in points:
            point.heart_rate = None
        return sorted(points + beats, key=attrgetter("time"))


def _fields(message: Any) -> Fields:
    """The values by name. An app's own field counts only where the device has none of that name."""
    fields: Fields = {}
    for field in message.fields:
        if field.value is None:
            continue
        if field.field_def is None or not field.field_def.is_dev:
            fields[field.name] = field.value
        elif field.name == "Power":
            # A footpod's app writes it so.
            fields.setdefault("power", field.value)
    return fields


def _as_tuple(value: Any) -> tuple[Any, ...]:
    if isinstance(value, tuple | bytes | list):
        return tuple(value)
    return () if value is None else (value,)


def _time(written: Any) -> float | None:
    if not isinstance(written, int) or written < _FIRST_DATE:
        return None
    return recording.plausible(written + EPOCH)


def _sport(fields: Fields) -> str:
    """For exercise indoors, only the sub-sport says what it was. A number is a sport without a name."""
    names = [fields.get("sport"), fields.get("sub_sport")]
    return sport(*(name for name in names if isinstance(name, str)))


def _distance(points: list[Point], is_first: bool) -> float | None:
    """Only some watches count from 0 again in each leg."""
    so_far = [point.distance for point in points if point.distance is not None]
    if not so_far:
        return None
    return positive(so_far[-1] if is_first else so_far[-1] - so_far[0])
