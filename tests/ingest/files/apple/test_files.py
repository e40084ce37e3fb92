import zipfile

import pytest
from django.core.management import CommandError, call_command

from accounts.models import Person
from ingest.files import slices
from ingest.files.apple import archive, elements
from ingest.importing import runner
from ingest.models import Import, RoutePoint, Sample, Source
from tests.support import exports as x
from tests.support import factories as f
from tests.support.engines import any_engine
from tests.support.state import days

THREE = [x.record(n, f.T0 + n * f.MINUTE, sourceName="Zoë の 時計") for n in (1, 2, 3)]
WHOLE = x.xml(*THREE)
BAD_DTD = "<!DOCTYPE HealthData [\n<!ELEMENT HealthData (Me>\n<!ATTLIST Me a CDATA #IMPLIED\n]>\n>\n"


@pytest.fixture(params=[50, 100_000], ids=["small blocks", "one block"])
def any_block_size(request, monkeypatch):
    """With small blocks, also the small slices and the second process of a large file."""
    monkeypatch.setattr(slices, "SLICE", request.param // 50)
    monkeypatch.setattr(runner, "PARALLEL_BYTES", request.param)
    monkeypatch.setattr(elements, "BLOCK_BYTES", request.param)
    monkeypatch.setattr(elements, "HEAD_BYTES", max(request.param, 200))


@pytest.mark.parametrize(
    "content",
    [
        x.xml(*THREE, prologue=BAD_DTD),
        x.xml(*THREE, prologue=""),
        WHOLE.replace("の ", "の\x0b"),
        WHOLE.replace("の ", "の&#11;"),
        WHOLE.replace(" endDate=", ' startDate="1999-01-01 00:00:00 +0000" endDate='),
        WHOLE.replace('"/>', '"><MetadataEntry key="a" key="b" value="c"/></Record>'),
        "\ufeff" + WHOLE.replace("\n", "\r\n"),
        WHOLE.replace('"', "'").replace(" unit", "\n\t unit").rstrip(),
        WHOLE.replace("<Record", "<!-- <Record> --><Record"),
        WHOLE.replace("UTF-8", "ISO-8859-1").encode("latin-1", "xmlcharrefreplace"),
    ],
    ids=[
        "DTD",
        "bare",
        "control",
        "reference",
        "twice",
        "twice inside",
        "BOM and CRLF",
        "quotes",
        "comments",
        "Latin-1",
    ],
)
def test_awkward_files_import_fully(person, tmp_path, any_block_size, content):
    x.import_path(person, x.export_zip(tmp_path, content))
    assert days(person) == {"2024-06-10": 6}
    assert Source.objects.get().name == "Zoë の 時計"


@pytest.mark.parametrize("name", ["eksport.xml", "导出.xml"])
def test_the_main_file_is_known_by_its_root(person, tmp_path, name):
    x.import_path(person, x.export_zip(tmp_path, WHOLE, name, {"export_cda.xml": "<ClinicalDocument/>"}))
    assert Sample.objects.count() == 3


@pytest.mark.parametrize("inside", ["", "apple_health_export", "apple_health_export/export.xml"])
def test_the_unpacked_folder_and_the_bare_xml(person, tmp_path, inside):
    packed = x.export_zip(tmp_path, x.xml(x.workout(x.route())), files={"workout-routes/run.gpx": x.gpx(1)})
    zipfile.ZipFile(packed).extractall(tmp_path / "unpacked")
    assert x.outcome(x.import_path(person, tmp_path / "unpacked" / inside)) == {
        "Routes": (1, 0, 0),
        "Workouts": (1, 0, 0),
    }


def test_nothing_outside_the_export_is_read(person, tmp_path):
    (tmp_path / "outside.gpx").write_text(x.gpx(1))
    routes = tmp_path / "export/workout-routes"
    routes.mkdir(parents=True)
    (routes / "link.gpx").symlink_to(tmp_path / "outside.gpx")
    (routes / "entity.gpx").write_text('<!DOCTYPE gpx [<!ENTITY e "1">]>' + x.gpx(1))
    named = x.route("../../outside.gpx") + x.route("link.gpx") + x.route("entity.gpx")
    (routes.parent / "export.xml").write_text(x.xml(x.workout(named)))
    assert x.outcome(x.import_path(person, routes.parent))["Routes"] == (0, 0, 3)
    assert not RoutePoint.objects.exists()


def refusal(path, *args):
    with pytest.raises(CommandError) as caught:
        call_command("import_health", path, *args)
    return str(caught.value)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (WHOLE[:-60], "line 5"),
        (x.xml(*THREE[:2]).removesuffix("</HealthData>\n"), "cut short"),
        (x.xml(*THREE[:2], "<a></b>"), "line 5: mismatched tag"),
    ],
    ids=["in a tag", "between tags", "mismatch"],
)
def test_a_damaged_file_says_what_was_stored_and_a_whole_one_finishes(
    person, tmp_path, any_block_size, content, words
):
    message = refusal(x.export_zip(tmp_path, content))
    assert words in message
    assert "Stored so far: 2 added" in message
    assert Import.objects.get().state == "unfinished"
    assert x.outcome(x.import_path(person, x.export_zip(tmp_path, WHOLE))) == {"Steps": (1, 2, 0)}


@pytest.mark.parametrize(
    ("inside", "words"),
    [("<a>" * 600_000, "deeper"), (f"<a>{'<b/>' * 600_000}", "tags"), (f'<a b="{"c" * 20_000_000}', "MiB")],
    ids=["deep", "wide", "long"],
)
@any_engine
def test_an_endless_element_is_refused(person, tmp_path, inside, words):
    assert words in refusal(x.export_zip(tmp_path, x.xml(inside)))


def test_what_is_no_export_is_refused_before_anything_is_made(db, tmp_path, monkeypatch):
    whole = x.export_zip(tmp_path, WHOLE)
    (tmp_path / "cut.zip").write_bytes(whole.read_bytes()[:-30])
    (tmp_path / "notes.zip").write_text("not a zip")
    (tmp_path / "wide.xml").write_text(WHOLE, "utf-16")
    monkeypatch.setattr(archive, "MAX_XML_BYTES", 10)
    for path, words in {
        tmp_path / "absent.zip": "no such file",
        tmp_path / "cut.zip": "cut short",
        tmp_path / "notes.zip": "no kind of file that can be imported",
        tmp_path / "wide.xml": "UTF-16",
        x.export_zip(tmp_path, "<ClinicalDocument/>"): "no Apple Health export",
        whole: "larger than the limit",
    }.items():
        assert words in refusal(path)
        assert "Nothing was stored" in refusal(path)
    assert not Person.objects.exists()


def test_whose_it_is(db, tmp_path, settings, capsys):
    path = x.export_zip(tmp_path, WHOLE)
    call_command("import_health", path, "--time-zone", "America/Lima")
    assert "In all: 3 added, 0 already present, 0 skipped." in capsys.readouterr().out
    assert days(Person.objects.get(uuid=settings.PULS_USER_ID)) == {"2024-06-09": 6}
    other = f.PersonFactory()
    assert "--user" in refusal(path)
    assert "No person has" in refusal(path, "--user", f.new_uuid())
    assert "--time-zone" in refusal(path, "--time-zone", "Lima")
    call_command("import_health", path, "--user", str(other.uuid))
    assert days(other) == {"2024-06-10": 6}


BROKEN = x.record(70, type=f.WEIGHT, unit="kg", note="@")
WITH_END_TAG = x.record(
    70, type=f.WEIGHT, unit="kg", note="@", inside=x.tag("MetadataEntry", key="a", value=1)
)


@pytest.mark.parametrize(
    ("broken", "subject"),
    [
        (BROKEN.replace('note="@"', 'Scale App Version="2"'), "Body Weight"),
        (WITH_END_TAG.replace('note="@"', 'Scale App Version="2"'), "Body Weight"),
        (BROKEN.replace("@", "Salt & Pepper"), "Body Weight"),
        (BROKEN.replace("@", "&e;"), "Body Weight"),
        (WITH_END_TAG.replace("@", "<<HKDevice: 0x1>, name:Scale>"), "Body Weight"),
        (BROKEN.replace("@", 'a "quoted" name'), "Body Weight"),
        (BROKEN.replace("@", "\udcff"), "Body Weight"),
        (BROKEN[:70] + "\n", "Body Weight"),
        (BROKEN.replace('"@"', '"no closing quote'), "Body Weight"),
        (" & \n", "Text between elements"),
        ("</Record>\n", "Record"),
    ],
)
def test_a_broken_record_is_skipped_and_the_rest_is_read(person, tmp_path, any_block_size, broken, subject):
    content = x.xml(THREE[0], broken, THREE[1], broken, THREE[2], prologue='<!DOCTYPE a [<!ENTITY e "7">]>\n')
    run = x.import_path(person, x.export_zip(tmp_path, content.encode(errors="surrogateescape")))
    assert x.outcome(run) == {"Steps": (3, 0, 0), subject: (0, 0, 2)}
    second = 5 + broken.count("\n")
    reasons = {reason for line in run.report for reason, _ in line["reasons"]}
    assert reasons == {"the XML is damaged at line 4", f"the XML is damaged at line {second}"}


def test_a_broken_part_costs_only_itself(load, reader):
    distance = x.tag("WorkoutStatistics", type=f"{f.Q}DistanceCycling", sum=1, unit="km")
    run = load(x.workout(x.tag("WorkoutActivity", distance, note="a & b")))
    assert x.outcome(run) == {"Workouts": (1, 0, 0), "Workout Activity": (0, 0, 1)}
    assert reader.json("/v1/workouts")["workouts"][0]["distanceM"] is None


def test_the_first_export_format(person, load):
    times = {"startDate": "20141001100000-0700", "endDate": "20141001110000-0700"}
    load(x.me("", "2"), x.tag("Record", type=f.STEPS, source="Phone", unit="count", value=640, **times))
    sample = Sample.objects.get()
    assert (sample.value, sample.source.name, sample.start_us) == (
        640,
        "Phone",
        f.ms("2014-10-01 17:00") * 1000,
    )
    assert Person.objects.get().biological_sex == "male"


def test_an_import_that_skips_everything_fails(person, tmp_path):
    assert "Nothing was stored" in refusal(x.export_zip(tmp_path, x.xml(x.record("many"))))
    for _ in range(2):
        call_command("import_health", x.export_zip(tmp_path, x.xml(x.record("many"), x.record(1))))


def test_a_missing_quote_before_an_end_tag(load, any_block_size):
    run = load(x.record(1, inside='<MetadataEntry key="a" value="b/>'), x.record(2))
    assert x.outcome(run) == {"Steps": (2, 0, 0), "Metadata Entry": (0, 0, 1)}


def test_thousands_of_broken_records_do_not_stop_an_import(load):
    run = load(*[x.record(1, sourceName="A & B")] * 5100, x.record(2))
    assert x.outcome(run) == {"Steps": (1, 0, 5100)}
