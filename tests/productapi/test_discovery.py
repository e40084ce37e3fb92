import re
import time

import msgspec

from productapi.schema import answer_shape
from productapi.urls import urlpatterns
from tests.support import factories as f
from tests.support.routes import text_of

SPEC_OPERATIONS = {
    *("getIndex", "getDocs", "getOpenAPI", "getHealth", "listUsers", "getProfile", "listCatalogTypes"),
    *("getLatestMetrics", "getDailyMetrics", "getActivitySummary", "listWorkouts", "getWorkout"),
    *("getWorkoutSeries", "getSleepNights", "getSamples", "getStateOfMind", "getSummary", "exportDataset"),
}


def test_index_points_at_routes_that_answer(db, client):
    index = client.get("/").json()
    assert [client.get(index[name]).status_code for name in ("docs", "openapi", "health")] == [200] * 3
    assert client.get("/healthz").json() == {"ok": True, "db": True}
    assert client.get("/", headers={"Accept": "text/html,*/*"})["Location"] == "/admin/"


def test_document_has_the_specs_operations_and_the_address_used(client):
    response = client.get(
        "/openapi.json", headers={"Host": "nas.local:81", "X-Forwarded-Host": "other.local"}
    )
    assert response["Content-Type"] == "application/openapi+json"
    document = msgspec.json.decode(response.content)
    assert (document["openapi"], document["servers"]) == ("3.1.0", [{"url": "http://nas.local:81"}])
    assert {path["get"]["operationId"] for path in document["paths"].values()} > SPEC_OPERATIONS


def test_every_json_answer_has_an_example_of_its_shape(client):
    paths = msgspec.json.decode(client.get("/openapi.json").content)["paths"]
    operations = {path["get"]["operationId"]: path["get"] for path in paths.values()}
    for view in (route.callback.cls for route in urlpatterns):
        if shape := answer_shape(view):
            content = operations[view.operation_id]["responses"]["200"]["content"]["application/json"]
            (example,) = (entry["value"] for entry in content["examples"].values())
            assert msgspec.json.decode(msgspec.json.encode(msgspec.convert(example, shape))) == example


def test_reference_loads_nothing_from_another_host(client):
    page = client.get("/docs").text
    assert "GET /v1/sleep/daily" in page
    for link in re.findall(r'(?:src|href)="([^"]+)"', page):
        assert link.startswith("/")
        assert client.get(link).status_code == 200


def test_the_examples_in_the_reference_find_recent_data(client, phone, reader):
    phone.send(f.quantity(4321, int(time.time() * 1000) - f.DAY))
    tried, without_values = 0, ("/v1/aggregates", "/v1/relation")
    for path, methods in msgspec.json.decode(client.get("/openapi.json").content)["paths"].items():
        examples = {p["name"]: p["example"] for p in methods["get"].get("parameters", ()) if "example" in p}
        if examples.keys() & {"type", "types"} and "{" not in path and path not in without_values:
            response = reader.get(path, **examples, dataset="daily_metrics", format="csv")
            assert "4321" in text_of(response), path
            tried += 1
    assert tried == 5
