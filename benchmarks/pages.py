"""The requests that the read benchmarks time, for the first person of a filled server."""

import json
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from functools import partial
from urllib.parse import urlencode

from benchmarks.measure import get
from tests.support.history import DAY_MS, SLEEP, STREAMS, TODAY_MS, Q
from tests.support.server import USER, Server, bearer

Calls = dict[str, Callable[[], bytes]]
QUANTITIES = [stream.type for stream in STREAMS if stream.type != SLEEP]
PULSE = f"{Q}HeartRate"
TODAY = date.fromtimestamp(TODAY_MS / 1000)  # noqa: DTZ012
FIVE = ",".join(QUANTITIES[:5])
TIMES_THE_PROFILE = {
    "catalog": 3,
    "latest, 20 types": 3,
    "summary, 90 days": 15,
    "daily, a year of 27 types": 25,
    "buckets, ten years of 5 types by month": 15,
    "samples, a page of 5,000": 25,
    "trends": 25,
}
TIMES_THE_TOKEN_LIST = {"sources": 3, "report, 30 days": 4}
TABLES = [
    *("sample", "workout", "routepoint", "seriespoint", "route", "series", "aggregate", "ringday"),
    *("dailyvalue", "daycount", "batch", "tombstone", "ecg", "sampletype", "source"),
]


def last(days: int, **params: object) -> str:
    return urlencode({"start": TODAY_MS - days * DAY_MS, "end": TODAY_MS, **params})


def _latest_cursor(call: Callable[[str], bytes]) -> str:
    page = {"more": True, "nextCursor": ""}
    while page["more"]:
        page = json.loads(call(f"/v1/changes?cursor={page['nextCursor']}"))
    return str(page["nextCursor"])


def api_calls(server: Server) -> Calls:
    call = partial(get, server.connect(), headers=bearer(server.token("read", USER)))
    workout = json.loads(call("/v1/workouts"))["workouts"][0]["uuid"]
    paths = {
        "profile": "profile",
        "users": "users",
        "catalog": "catalog/types",
        "latest, 20 types": f"metrics/latest?types={','.join(QUANTITIES[:20])}",
        "summary, 90 days": "summary?range=90d",
        "daily, a year of 27 types": f"metrics/daily?{last(365, types=','.join(QUANTITIES[:27]))}",
        "buckets, ten years of 5 types by month": f"metrics/buckets?{last(3650, types=FIVE, every='month')}",
        "buckets, a week of steps by hour": f"metrics/buckets?{last(7, types=f'{Q}StepCount', every='hour')}",
        "changes, none since the cursor": f"changes?cursor={_latest_cursor(call)}",
        "samples, a page of 5,000": f"samples?{last(31, type=PULSE, limit=5000)}",
        "blood pressure": "blood-pressure?limit=100",
        "rings, a year": f"activity/summary?{last(365)}",
        "sleep, a year": f"sleep/daily?{last(365)}",
        "workouts": "workouts",
        "workout": f"workouts/{workout}",
        "workout series": f"workouts/{workout}/series",
        "workout route": f"workouts/{workout}/route",
        "aggregates": f"aggregates?{last(365, type=f'{Q}StepCount')}",
        "state of mind": f"state-of-mind?{last(365)}",
        "ecg": "ecg?limit=10",
        "heartbeats": "heartbeats",
        "medications": "medications?limit=50",
        "adherence": f"medications/adherence?{last(90)}",
        "trends": "trends",
        "findings": "findings",
        "relation": f"relation?type={SLEEP}&with={Q}StepCount",
        "glucose": f"glucose?{last(14)}",
        "FHIR, 30 days": f"fhir?{last(30)}",
        "training totals": f"training/totals?{last(365)}",
        "training bests": "training/bests",
        "workout splits": f"workouts/{workout}/splits",
        **{
            f"export, {name}": f"export?{last(31, dataset='samples', type=PULSE, format=name)}"
            for name in ("csv", "jsonl")
        },
    }
    return {name: partial(call, f"/v1/{path}") for name, path in paths.items()}


def tool_calls(server: Server) -> Calls:
    connection = server.connect()
    headers = bearer(server.token("read", USER)) | {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": "2025-06-18",
    }
    workout = json.loads(get(connection, "/v1/workouts", headers))["workouts"][0]["uuid"]

    def call(name: str, arguments: Mapping[str, object]) -> bytes:
        params = {"name": name, "arguments": arguments}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        connection.request("POST", "/mcp", body, headers)
        answer = connection.getresponse().read()
        if json.loads(answer)["result"]["isError"]:
            raise RuntimeError(answer)
        return answer

    until_today = {"end_date": str(TODAY)}
    dated = ["get_sleep", "list_workouts", "get_vitals_and_events", "get_doses", "get_moods"]
    dated += ["get_glucose", "get_training_totals"]
    tools: dict[str, Mapping[str, object]] = {
        **{
            name: {}
            for name in ("list_people", "list_types", "get_summary", "get_trends", "get_training_bests")
        },
        **dict.fromkeys(dated, until_today),
        "get_findings": {},
        "get_relation": {"type": "sleep", "with_type": "steps", **until_today},
        "get_workout": {"id": workout},
        "get_metrics": {"types": ["steps", "heart rate", "sleep"], **until_today},
        "get_samples": {"type": "heart rate", **until_today},
    }
    return {name: partial(call, name, arguments) for name, arguments in tools.items()}


def console_calls(server: Server, all_time: bool) -> Calls:
    cookie = f"puls_session={server.admin_session().cookies['puls_session']}"
    call = partial(get, server.connect(), headers={"Cookie": cookie})
    types = dict(server.query("SELECT identifier, id FROM ingest_sampletype WHERE person_id = 1"))
    ((workout, ecg, source),) = server.query(
        "SELECT MAX(sample_id), (SELECT MAX(sample_id) FROM ingest_ecg), "
        "(SELECT MIN(id) FROM ingest_source WHERE name = 'iPhone') FROM ingest_workout"
    )
    ((uuid,),) = server.query(f"SELECT uuid FROM ingest_sample WHERE id = {workout}")
    old = TODAY - timedelta(300)
    charts = {"steps": f"{Q}StepCount", "sleep": SLEEP, "rings": "HKActivitySummaryTypeIdentifier"}
    charts |= {
        "workouts": "HKWorkoutTypeIdentifier",
        "blood pressure": f"{Q}BloodPressureSystolic",
        "glucose": f"{Q}BloodGlucose",
    }
    paths = {
        "token list": "accounts/token/",
        "home": "",
        "people": "accounts/person/",
        "person": "people/1/",
        "type": f"people/1/types/{types[PULSE]}/?period=year",
        "day": f"people/1/days/{old + timedelta(290)}/",
        "report, 30 days": "people/1/report/",
        "report, 300 days": f"people/1/report/?from={old}",
        **{name: f"people/1/{name}/" for name in ("medicines", "labs", "notes", "workouts", "sources")},
        "Today": "people/1/today/",
        "medicine list": "people/1/medicines/add/",
        "imports": "people/1/import/",
        "overlay": f"people/1/types/{types[SLEEP]}/chart/?period=year&over={types[f'{Q}StepCount']}",
        "report in German": "people/1/report/?language=de",
        "alert rules": "people/1/alerts/",
        "alerts": "alerts/",
        "sharing": "people/1/sharing/",
        "add a reading": "people/1/readings/",
        "recently deleted": "people/1/deleted/",
        "downloads": "people/1/download/",
        **{
            f"download, {name}": "people/1/download/?"
            + urlencode(
                {"what": f"samples:{PULSE}", "since": TODAY - timedelta(31), "until": TODAY, "format": name}
            )
            for name in ("csv", "spreadsheet")
        },
        "delete": "people/1/delete/",
        "workout page": f"workouts/{workout}/",
        "ECG page": f"ecgs/{ecg}/",
        **{
            f"{name} chart, {period}": f"people/1/types/{types[identifier]}/chart/?period={period}"
            for name, identifier in charts.items()
            for period in (["year", "all"] if all_time else ["year"])
        },
        **{f"rows of {table}": f"ingest/{table}/" for table in TABLES},
        "samples of a person": "ingest/sample/?person=1",
        "samples of a type": f"ingest/sample/?type={types[f'{Q}BodyMass']}",
        "samples of a source": f"ingest/sample/?source={source}",
        "samples of a day": f"ingest/sample/?since={old}&until={old}",
        "sample by UUID": f"ingest/sample/?q={bytes(uuid).hex()}",
        "one sample": f"ingest/sample/{workout}/change/",
        "route points of a person": "ingest/routepoint/?person=1",
        "route points of a day": f"ingest/routepoint/?since={old}&until={old + timedelta(3)}",
    }
    return {name: partial(call, f"/admin/{path}") for name, path in paths.items()}
