from tests.support import factories as f
from tests.support.factories import DAY, HOUR, T0


def common(sample):
    return {"uuid": sample["uuid"].lower(), "start": sample["start"], "end": sample["start"], "source": None}


def test_ecg_list_and_trace(phone, reader):
    phone.send(ecg := f.special("ecg"), f.special("ecg", T0 - DAY))
    listed = common(ecg) | {
        "classification": "sinusRhythm",
        "averageHeartRateBpm": None,
        "samplingFrequencyHz": 512,
        "symptomsStatus": None,
        "totalPoints": 3,
    }
    assert reader.json("/v1/ecg", limit=1) == {"ecgs": [listed], "nextOffset": 1}
    assert reader.json(f"/v1/ecg/{ecg['uuid']}") == listed | {
        "voltagesUV": [1.5, -2.25, 3],
        "device": None,
        "metadata": {},
    }


def test_heartbeats(phone, reader):
    phone.send(beats := f.special("heartbeatSeries"), f.special("heartbeatSeries", T0 - DAY))
    assert reader.json("/v1/heartbeats", start=T0)["series"] == [
        common(beats) | {"heartbeats": [[0.5, False], [1.25, True]]}
    ]


def test_medications(phone, reader):
    phone.send(dose := f.special("medicationDose"))
    assert reader.json("/v1/medications")["doses"] == [
        common(dose) | dose["medicationDose"] | {"scheduledAt": T0, "medicationID": None, "doseUnit": None}
    ]


def test_state_of_mind_covers_whole_local_days_oldest_first(phone, reader):
    late, early = f.special("stateOfMind", T0 + 14 * HOUR), f.special("stateOfMind", T0 - 9 * HOUR)
    phone.send(late, early, f.special("stateOfMind", T0 + 15 * HOUR), timeZoneID="Asia/Tokyo")
    assert reader.json("/v1/state-of-mind", start=T0, end=T0 + 1)["entries"] == [
        {
            "uuid": entry["uuid"].lower(),
            "date": "2024-06-10",
            "timestamp": entry["start"],
            "valenceClassification": None,
        }
        | entry["stateOfMind"]
        for entry in (early, late)
    ]
