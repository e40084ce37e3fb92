"""All that the API says about a few days, in a form that two stores can be compared by."""

from tests.support import factories as f
from tests.support.bodies import RANGE
from tests.support.clients import Reader


def answers(person):
    """Without the UUIDs, which an import makes anew."""
    reader = Reader(person)
    catalog = reader.json("/v1/catalog/types")["types"]
    found = {"catalog": catalog}
    for entry in catalog:
        name = entry["identifier"]
        if entry["kind"] in ("quantity", "category"):
            rows = reader.json("/v1/samples", type=name, **RANGE)["samples"]
            found[name] = sorted(_plain(rows), key=repr)
            for every in ("day", "hour") if name != f.SLEEP else ():
                found[name, every] = reader.json("/v1/metrics/buckets", types=name, every=every, **RANGE)
    for route in ("workouts", "sleep/daily", "blood-pressure", "medications", "activity/summary"):
        (rows,) = (value for value in reader.json(f"/v1/{route}", **RANGE).values() if type(value) is list)
        found[route] = sorted(_plain(rows), key=repr)
    return _rounded(found)


def _plain(rows):
    return [{name: value for name, value in row.items() if name != "uuid"} for row in rows]


def _rounded(value):
    if type(value) is dict:
        return {name: _rounded(one) for name, one in value.items()}
    if type(value) is list:
        return list(map(_rounded, value))
    return round(value, 6) if type(value) is float else value
