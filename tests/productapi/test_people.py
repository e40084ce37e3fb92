import pytest

from tests.support import factories as f
from tests.support.clients import Reader, ndjson


def test_users_counts_probes_but_not_replays(person, phone, reader):
    batch = ndjson(f.quantity(1), f.quantity(2), timeZoneID="Asia/Kathmandu")
    assert phone.post(batch).status_code == phone.post(batch).status_code == 200
    phone.send(type="probe")
    listed = reader.json("/v1/users")
    (user,) = listed.pop("users")
    assert listed == {"default": str(person.uuid), "multiUser": False, "timeZone": "Asia/Kathmandu"}
    assert (user["batches"], user["uploadedSamples"], user["timeZone"]) == (2, 2, "Asia/Kathmandu")
    assert user["createdAt"] <= user["lastSync"]


@pytest.mark.parametrize(
    ("born_in", "lives_in"),
    [("Pacific/Kiritimati",) * 2, ("Asia/Tokyo", "America/Chicago"), ("America/Chicago", "Asia/Tokyo")],
)
def test_date_of_birth_is_utc_midnight_of_its_date(person, phone, reader, born_in, lives_in):
    profile = {"name": "Made Up", "dateOfBirth": f.ms("2001-03-04", born_in), "biologicalSex": "female"}
    phone.send({"profile": profile}, timeZoneID=lives_in)
    assert reader.json("/v1/profile") == profile | {
        "userID": str(person.uuid),
        "email": None,
        "dateOfBirth": f.ms("2001-03-04"),
        "timeZone": lives_in,
    }


def test_the_top_level_zone_is_that_of_the_user_asked_for(db):
    other = f.PersonFactory(time_zone="Asia/Tokyo")
    assert Reader().json("/v1/users")["timeZone"] == "UTC"
    assert Reader().json("/v1/users", user=other.uuid)["timeZone"] == "Asia/Tokyo"


def test_users_have_the_name_given_in_the_console(person, reader):
    assert reader.json("/v1/users")["users"][0]["label"] == person.label
