"""A working request for every route that needs a token."""

from tests.support import factories as f

RANGE = {"start": f.T0 - f.DAY, "end": f.T0 + f.DAY}


def every_route(lines):
    """For a person who has sent `lines`, which are those of factories.one_of_everything."""
    uuids = {line["kind"]: line["uuid"] for line in lines if "kind" in line}
    run = f"/v1/workouts/{uuids['workout']}"
    return {
        "/v1/users": {},
        "/v1/profile": {},
        "/v1/catalog/types": {},
        "/v1/metrics/latest": {"types": f.STEPS},
        "/v1/metrics/daily": {"types": f.STEPS, **RANGE},
        "/v1/metrics/buckets": {"types": f"{f.STEPS},{f.PULSE},{f.SLEEP}", "every": "week", **RANGE},
        "/v1/trends": {"date": "2024-06-10"},
        "/v1/relation": {"type": f.WEIGHT, "with": f.STEPS, "lastDay": "2024-06-10"},
        "/v1/findings": {"date": "2024-06-10"},
        "/v1/changes": {},
        "/v1/blood-pressure": {},
        "/v1/activity/summary": RANGE,
        "/v1/workouts": {},
        run: {},
        f"{run}/series": {},
        f"{run}/route": {},
        f"{run}/splits": {},
        "/v1/training/totals": RANGE,
        "/v1/training/bests": {},
        "/v1/sleep/daily": RANGE,
        "/v1/samples": {"type": f.STEPS, "include": "device,metadata", **RANGE},
        "/v1/aggregates": {"type": f.STEPS, **RANGE},
        "/v1/state-of-mind": RANGE,
        "/v1/ecg": {},
        f"/v1/ecg/{uuids['ecg']}": {},
        "/v1/heartbeats": {},
        "/v1/medications": {},
        "/v1/medications/adherence": RANGE,
        "/v1/glucose": RANGE,
        "/v1/fhir": RANGE,
        "/v1/summary": {"format": "json"},
        "/v1/export": {"format": "jsonl", "dataset": "samples", "type": f.STEPS, **RANGE},
    }


def text_of(response):
    return (b"".join(response.streaming_content) if response.streaming else response.content).decode()


def answers(reader, lines):
    """All the health data that the API shows."""
    routes = every_route(lines)
    del routes["/v1/users"], routes["/v1/summary"], routes["/v1/changes"], routes["/v1/fhir"]
    return {path: text_of(reader.get(path, **params)) for path, params in routes.items()}
