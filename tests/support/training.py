"""Made-up routes, and a person's fastest stretches."""

import math

DEGREE = 6_371_000 * math.pi / 180


def steady_route(run, speed, seconds=1800):
    """A route to the north with a point every ten seconds, each a metre higher than the last."""
    points = [
        {"t": run["start"] + 1000 * time, "lat": speed * time / DEGREE, "lon": 0, "alt": 100 + time / 10}
        for time in range(0, seconds + 1, 10)
    ]
    return {"route": {"workoutUUID": run["uuid"], "points": points}}


def fastest(reader):
    """Seconds by distance."""
    bests = reader.json("/v1/training/bests")["bests"]
    return {best["distanceM"]: best["durationS"] for best in bests if best["kind"] == "fastest"}
