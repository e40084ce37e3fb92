"""Clinical records, from an export to the API, and through undo and a takeout."""

import io
import json
from datetime import date

import pytest
from django.core.management import call_command

from accounts import tokens
from ingest.importing import undo
from ingest.models import ClinicalEntry, ClinicalRecord, Medicine, Note
from ingest.takeout.archive import takeout
from ingest.upgrades import repairs
from ingest.upgrades.steps import STEPS
from tests.support import factories as f
from tests.support.clients import Phone, Reader
from tests.support.clinical import import_records, lab
from tests.support.exports import outcome
from tests.support.takeouts import import_takeout


def allowed(person):
    return Reader(secret=tokens.issue("read", person, records=True)[1])


def values(person):
    return [one["value"] for one in allowed(person).json("/v1/labs")["results"]]


def test_results_newest_first_and_a_bare_date_never_shifts(person, tmp_path):
    person.time_zone = "America/Los_Angeles"
    person.save()
    times = [
        "2024-06-10",
        "2024-06-11T00:00:00Z",
        "2024-06-13T02:00:00Z",
        "2024-06-14T01:00:00+09:00",
        "2023",
    ]
    import_records(
        person, tmp_path, *(lab(str(n), value=n, effectiveDateTime=t) for n, t in enumerate(times))
    )
    found = allowed(person).json("/v1/labs")["results"]
    assert [one["date"] for one in found] == ["2024-06-14", "2024-06-12", "2024-06-11", "2024-06-10", "2023"]
    assert allowed(person).json("/v1/labs", limit=1, offset=3) == {
        "results": [
            {"name": "Potassium", "loinc": "2823-3", "date": "2024-06-10", "value": 0, "unit": "mmol/L"}
            | {"comparator": None, "text": None, "range": None, "source": "Made-up clinic"}
            | {"flag": None, "inRange": None}
        ],
        "nextOffset": 4,
    }


def test_a_second_export_adds_nothing_and_undo_keeps_what_it_holds(person, tmp_path):
    first, second = (import_records(person, tmp_path, lab()) for _ in range(2))
    assert [outcome(run)["Clinical Records"] for run in (first, second)] == [(1, 0, 0), (0, 1, 0)]
    undo.undo(first)
    assert values(person) == [4.2]
    undo.undo(second)
    assert values(person) == [] and not ClinicalRecord.objects.exists()


def test_the_newest_exports_version_counts_in_any_order(person, tmp_path):
    newer = import_records(person, tmp_path, lab(status="entered-in-error"), exported="2024-08-01")
    import_records(person, tmp_path, lab(), exported="2024-07-01")
    assert values(person) == []
    undo.undo(newer)
    assert values(person) == [4.2]


def test_hospitals_share_ids_and_results(person, tmp_path):
    import_records(person, tmp_path, lab("1", value=4), lab("2", value=5), source="North")
    import_records(person, tmp_path, lab("1", value=6), lab("3", value=5), source="South")
    assert sorted(values(person)) == [4, 5, 6] and ClinicalRecord.objects.count() == 4


def flags(person):
    results = allowed(person).json("/v1/labs")["results"]
    return {result["value"]: (result["flag"], result["inRange"]) for result in results}


def test_of_two_copies_the_one_with_a_flag_is_listed(person, tmp_path):
    import_records(person, tmp_path, lab(value=6.4), source="North")
    import_records(person, tmp_path, lab(value=6.4, interpretation={"text": "HH"}), source="South")
    import_records(person, tmp_path, lab(value=6.4), source="West")
    assert flags(person) == {6.4: ("criticalHigh", False)}


def test_stored_records_are_read_again(person, tmp_path):
    ranges = {3: "3.5-5.1", 4: "3.5-5.1", 5: "see note"}
    labs = [lab(str(value), value=value, referenceRange=[{"text": text}]) for value, text in ranges.items()]
    import_records(person, tmp_path, *labs)
    ClinicalEntry.objects.update(flag="", low=None, high=None)
    assert set(flags(person).values()) == {(None, None)}
    for _ in range(2):
        repairs.queue(person, STEPS)
        repairs.upgrade(person.pk)
    assert flags(person) == {3: ("low", False), 4: (None, True), 5: (None, None)}
    assert ClinicalEntry.objects.count() == 3


def test_an_unreadable_file_is_skipped_with_its_reason(person, tmp_path):
    as_saved = b"\xef\xbb\xbf" + json.dumps(lab(), indent=1).encode()
    run = import_records(person, tmp_path, "{", "[" * 10**5, "[]", b"\xff", " " * (10 * 2**20 + 1), as_saved)
    assert dict(run.report[0]["reasons"]) == {
        "the file is not JSON": 2,
        "the file has no resourceType": 1,
        "its file is not UTF-8": 1,
        "its file is larger than 10 MiB": 1,
    }
    assert ClinicalRecord.objects.get().body == json.dumps(lab(), indent=1)


@pytest.mark.parametrize("path", ["/v1/labs", "/v1/notes"])
def test_only_a_token_that_is_allowed_sees_them(person, reader, settings, path):
    settings.PULS_API_TOKEN = "shared"
    assert [one.get(path).status_code for one in (reader, Reader(), Reader(secret="shared"))] == [403] * 3
    call_command(
        "token",
        "issue",
        "--kind=read",
        f"--user={person.uuid}",
        "--records",
        "--json",
        stdout=(out := io.StringIO()),
    )
    assert Reader(secret=json.loads(out.getvalue())["token"]).get(path).status_code == 200


def test_a_takeout_carries_all_of_it_even_a_long_resource(person, tmp_path):
    import_records(person, tmp_path, lab(), lab("2", value=5, comments="é" * 900_000))
    Note.objects.create(
        person=person, first=date(2024, 6, 1), last=date(2024, 6, 3), text="Away", author="son"
    )
    Medicine.objects.create(person=person, key="a", name="Blue pill", course_ends=["2024-06-02"])
    other = Phone(f.PersonFactory())
    for _ in range(2):
        import_takeout(other.person, b"".join(takeout(person)))
    for path in ("/v1/labs", "/v1/notes"):
        assert allowed(other.person).json(path) == allowed(person).json(path)
    assert len(values(other.person)) == 2 and Medicine.objects.get(person=other.person).name == "Blue pill"
    assert Medicine.objects.get(person=other.person).course_ends == ["2024-06-02"]
    assert len(set(ClinicalRecord.objects.values_list("body"))) == ClinicalRecord.objects.count() / 2 == 2
