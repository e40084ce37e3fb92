import pytest

from productapi.queries import journal, pressure
from tests.support import factories as f
from tests.support.factories import HOUR, T0


@pytest.mark.parametrize("size", [1, 2, 1000])
def test_halves_pair_by_source_and_instant_in_stored_order(phone, reader, monkeypatch, size):
    monkeypatch.setattr(pressure, "SLICE", size)
    cuff = {"sourceName": "Cuff"}
    phone.send(*f.pressure(130, None, T0 + HOUR, **cuff), *f.pressure(140, None, T0 + HOUR, **cuff))
    phone.send(*f.pressure(None, 70, T0 + HOUR, sourceName="Other"), *f.pressure(None, 95, T0 + HOUR, **cuff))
    phone.send(
        *f.pressure(None, 85, T0 + HOUR, **cuff), *f.pressure(120, 80, T0, **cuff), *f.pressure(99, None)
    )
    expected = [
        {"time": T0, "systolic": 120, "diastolic": 80, "source": "Cuff"},
        {"time": T0 + HOUR, "systolic": 130, "diastolic": 95, "source": "Cuff"},
        {"time": T0 + HOUR, "systolic": 140, "diastolic": 85, "source": "Cuff"},
        {"time": T0 + HOUR, "systolic": None, "diastolic": 70, "source": "Other"},
        {"time": T0 + 10 * HOUR, "systolic": 99, "diastolic": None, "source": None},
    ]
    assert reader.json("/v1/blood-pressure")["readings"] == expected
    assert reader.json("/v1/blood-pressure", limit=2, offset=2) == {
        "readings": expected[2:4],
        "nextOffset": 4,
    }


def test_the_datasets_of_pressures_and_doses(phone, reader, monkeypatch):
    monkeypatch.setattr(journal, "SLICE", 1)
    doses = f.dose("skipped", T0, "=Pill"), f.dose("taken", T0 - 900 * f.DAY)
    phone.send(*f.pressure(120, 80, T0), *doses)
    found = reader.download("/v1/export", dataset="blood_pressure", format="csv")
    assert found.splitlines() == ["time,systolic,diastolic,source", f"{T0},120,80,"]
    header, newest, _ = reader.download("/v1/export", dataset="medications", format="csv").splitlines()
    assert header == "uuid,start,end,medication,medicationID,status,scheduledAt,doseQuantity,doseUnit,source"
    assert newest == f"{doses[0]['uuid'].lower()},{T0},{T0},'=Pill,,skipped,,,,"
