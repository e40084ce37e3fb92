"""The protocol's identity rule against a plain dict: a person has at most one sample for each UUID."""

import copy
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from uuid import UUID

import pytest
import requests

from database.bulk import execute
from ingest.store import identity
from tests.support import factories as f
from tests.support.clients import ndjson
from tests.support.engines import POSTGRES
from tests.support.server import ROOT, Server

PEOPLE = [str(UUID(int=1)), str(UUID(int=2))]
_rng = random.Random(0)
# Random ones, some that count upward at either end, and some that differ by the prime of the hash.
UUIDS = [
    str(UUID(int=number))
    for n in range(1, 41)
    for number in (_rng.getrandbits(128), 2**100 + n, n << 96, 7 + n * 2_147_483_629)
]


class Household:
    def __init__(self, servers):
        self.servers, self.rng = servers, random.Random(1)
        self.model = {person: {} for person in PEOPLE}

    def batch(self):
        new = [
            (uuid, self.rng.randrange(10**6)) for uuid in self.rng.choices(UUIDS, k=self.rng.randrange(25))
        ]
        return self.rng.choice(PEOPLE), new, self.rng.choices(UUIDS, k=self.rng.randrange(15)), f.new_uuid()

    def post(self, server, person, new, gone, batch_id, **header):
        lines = [f.quantity(value, uuid=uuid) for uuid, value in new]
        body = ndjson(
            *lines,
            *(f.deletion({"uuid": uuid, "type": f.STEPS}) for uuid in gone),
            batchID=batch_id,
            **header,
        )
        headers = {"Authorization": "Bearer shared-sync", "X-User-ID": person}
        return requests.post(f"{server.url}/v1/batches", body, headers=headers)

    def apply(self, person, new, gone, _):
        own = self.model[person]
        before = len(own)
        for uuid, value in new:
            own.setdefault(uuid, value)
        return len(own) - before, sum(own.pop(uuid, None) is not None for uuid in gone)

    def sync(self, batches):
        for _ in range(batches):
            server, batch = self.rng.choice(self.servers), self.batch()
            if self.rng.random() < 0.2:
                assert self.post(server, *batch, deviceID="failing").status_code == 503
            else:
                answer = self.post(server, *batch).json()
                assert (answer["accepted"], answer["deleted"]) == self.apply(*batch)
        self.check()

    def race(self):
        """The same new samples, to both servers at once."""
        person, new, _, _ = self.batch()
        with ThreadPoolExecutor() as pool:
            answers = pool.map(
                lambda server: self.post(server, person, new, [], f.new_uuid()), self.servers * 2
            )
            assert (
                sum(answer.json()["accepted"] for answer in answers) == self.apply(person, new, [], None)[0]
            )

    def kill_during_a_batch(self):
        """The phone sends it again, to the other server."""
        victim, other = self.rng.sample(self.servers, 2)
        with ThreadPoolExecutor() as pool, suppress(requests.RequestException):
            sending = pool.submit(self.post, victim, *(batch := self.batch()))
            time.sleep(self.rng.uniform(0, 0.02))
            victim.kill()
            sending.result()
        assert self.post(other, *batch).ok
        self.apply(*batch)
        victim.start()

    def check(self):
        rows = self.servers[0].query(
            "SELECT p.uuid, s.uuid, s.value FROM ingest_sample s JOIN accounts_person p ON p.id = s.person_id"
            " WHERE deletion_id IS NULL"
        )
        stored = sorted(
            (str(UUID(str(person))), str(UUID(bytes=uuid)), value) for person, uuid, value in rows
        )
        assert stored == sorted((person, *pair) for person, own in self.model.items() for pair in own.items())


def test_the_store_agrees_with_a_dict(server, tmp_path):
    other = Server(server.folder, server.env["DATABASE_URL"], PULS_TOKEN="shared-sync")
    home = Household([server, other])
    try:
        for one in home.servers:
            one.program = [sys.executable, "-m", "tests.support.impatient"]
            one.env |= {"PULS_WORKERS": "1", "PYTHONPATH": str(ROOT)}
            one.start()
        home.sync(60)
        server.command("backup", tmp_path / "backup")
        backed_up = copy.deepcopy(home.model)
        for _ in range(2):
            home.race()
            home.kill_during_a_batch()
            home.sync(40)
        for one in home.servers:
            one.kill()
        server.command("restore", tmp_path / "backup", "--force")
        home.model, restored_up_to = backed_up, server.query("SELECT MAX(id) FROM ingest_sample")
        for one in home.servers:
            one.start()
        home.sync(50)
        if not POSTGRES:
            assert server.query("SELECT MAX(sample_id) FROM ingest_samplekey") > restored_up_to
    finally:
        other.kill()


@pytest.mark.skipif(bool(POSTGRES), reason="PostgreSQL has no key table")
@pytest.mark.django_db(transaction=True)
def test_consecutive_uuids_do_not_pile_up_in_memory(phone, monkeypatch):
    monkeypatch.setattr(identity, "STEP", 10)
    for first in range(1, 100, 10):
        phone.send(*(f.quantity(1, uuid=str(UUID(int=n))) for n in range(first, first + 10)))
    assert execute("SELECT COUNT(*) FROM ingest_samplekey WHERE key <= 100") == [(90,)]
