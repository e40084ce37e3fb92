import pytest
from pytest import approx

from ingest.files import slices
from ingest.files.apple import elements
from ingest.files.kinds import open_file
from ingest.importing.runner import import_export
from ingest.models import Aggregate, Import, Sample, SampleType, SeriesPoint
from tests.support import exports as x
from tests.support import factories as f
from tests.support.factories import DAY, MINUTE, T0, Q
from tests.support.routes import RANGE
from tests.support.state import assert_equals_rebuild, days, shown
from tests.support.upgrades import repair_everything

ODD = f"{Q}DistanceMadeUp"


@pytest.mark.parametrize(
    ("name", "value", "unit", "expected"),
    [
        ("BodyMass", 150, "lb", 68.0388555),
        ("BodyTemperature", 98.6, "degF", 37),
        ("BloodGlucose", 5, "mmol/L", 90.07794),
        ("BloodGlucose", 5, "mmol<180.1558800000541>/L", 90.07794),
        ("HeartRate", 1.5, "count/s", 90),
        ("BodyMass", 150, "furlongs", 150),
        ("BodyMass", 150, "km", 150),
        ("BodyMass", 150, None, 150),
        ("Height", 1e308, "km", 1e308),
    ],
)
def test_synced_values_are_converted(person, phone, name, value, unit, expected):
    own = {"type": Q + name, "unit": unit}
    phone.send(
        f.quantity(value, **own),
        f.series(f.workout(), (T0, value), **own),
        f.bucket(value, T0 - DAY, func="average", **own),
    )
    assert [model.objects.get().value for model in (Sample, SeriesPoint, Aggregate)] == approx([expected] * 3)
    assert days(person, Q + name) == approx({"2024-06-09": expected, "2024-06-10": expected})


def test_a_duration_is_not_converted(phone):
    phone.send(f.bucket(120, type=f"{Q}AppleExerciseTime", func="duration", unit="s"))
    assert Aggregate.objects.values_list("value", "unit").get() == (120, "s")


def test_a_converted_sample_hides_its_imported_copy(phone, load):
    load(x.record(68.039, type=f.WEIGHT, unit="kg"))
    phone.send(f.quantity(150, type=f.WEIGHT, unit="lb"))
    assert shown().get().imported_by is None


def test_a_type_outside_the_catalog_takes_the_unit_of_its_first_sample(person, phone, reader):
    phone.send(f.bucket(2, T0 - DAY, type=ODD, unit="km"))
    phone.send(f.quantity(500, type=ODD, unit="m"), f.quantity(1, type=ODD, unit="km"))
    phone.send(f.quantity(100, type=ODD, unit="cm"))
    (found,) = reader.json("/v1/metrics/daily", types=ODD, **RANGE)["metrics"]
    assert (found["unit"], [day["value"] for day in found["days"]]) == ("m", [2000, 1501])
    assert_equals_rebuild(person)


@pytest.fixture
def import_during(person, tmp_path, monkeypatch):
    """Imports 20 records of one mile, a record a slice, and calls `meanwhile` once, after `after` of them."""
    monkeypatch.setattr(slices, "SLICE", 1)
    monkeypatch.setattr(elements, "BLOCK_BYTES", 50)
    monkeypatch.setattr(elements, "HEAD_BYTES", 200)
    path = x.export_zip(
        tmp_path, x.xml(*(x.record(1, T0 + n * MINUTE, type=ODD, unit="mi") for n in range(20)))
    )

    def run(after=None, meanwhile=None):
        def progress(done):
            if Sample.objects.count() == after:
                meanwhile()

        with open_file(path) as export:
            import_export(started := Import.objects.create(person=person), export, progress)
        return x.outcome(started)["Distance Made Up"]

    return run


def test_the_phone_sets_the_unit_while_an_import_runs(phone, import_during):
    assert import_during(5, lambda: phone.send(f.quantity(1609.344, T0 - DAY, type=ODD, unit="m"))) == (
        20,
        0,
        0,
    )
    assert [sample.value for sample in Sample.objects.all()] == [1609.344] * 21
    assert import_during() == (0, 20, 0)


def test_imported_rows_that_cannot_be_converted_to_that_unit_are_skipped(person, phone, tmp_path):
    with open_file(x.export_zip(tmp_path, x.xml(x.record(1, type=ODD, unit="mi")))) as export:
        parser = export.parser("UTC", {})
        export.parser = lambda *args: parser
        phone.send(f.quantity(3, T0, type=ODD, unit="lux"))
        import_export(run := Import.objects.create(person=person), export)
    assert run.report[0]["reasons"] == [("the unit mi cannot be converted to lux", 1)]


def test_text_too_long_for_a_unit_is_not_repeated_on_every_row(phone, reader):
    unit = "u" * 20_000
    phone.send(f.quantity(1, type=ODD, unit=unit), f.bucket(1, type=ODD, unit=unit))
    assert "uuu" not in reader.download("/v1/export", dataset="samples", format="csv", type=ODD, **RANGE)
    assert "uuu" not in reader.get("/v1/aggregates", type=ODD, **RANGE).text


def test_the_upgrade_corrects_stored_units(person, phone):
    phone.send(f.quantity(1, type=ODD), f.bucket(150, type=f.WEIGHT, func="average"))
    SampleType.objects.filter(identifier=ODD).update(unit="u" * 20_000)
    Aggregate.objects.update(unit="lb")
    for _ in range(2):
        repair_everything(person)
        assert days(person, f.WEIGHT) == approx({"2024-06-10": 68.0388555})
    assert SampleType.objects.get(identifier=ODD).unit is None
