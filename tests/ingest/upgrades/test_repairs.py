"""Each repair runs once, and only for those who need it."""

import json

import pytest

from ingest import jobs
from ingest.models import Job, Repair
from ingest.upgrades import repairs
from ingest.upgrades.steps import STEPS, Step
from pulshealth.server.job_worker import work_once
from tests.support import factories
from tests.support.clients import ndjson
from tests.support.takeouts import import_takeout, zipped

pytestmark = pytest.mark.usefixtures("no_daily_backup")


@pytest.fixture
def ran(db, monkeypatch):
    """Each step only notes its number and person here. The store has seen all of today's steps."""
    ran = []
    monkeypatch.setattr(repairs, "STEPS", [noting(ran, step.number, step.fixed_in) for step in STEPS])
    repairs.queue_new_steps()
    return ran


def noting(ran, number, fixed_in=(9, 0)):
    return Step(number, fixed_in, lambda person_id: ran.append((number, person_id)))


def test_no_number_is_given_twice():
    assert len({step.number for step in STEPS}) == len(STEPS) >= 7


def test_a_new_step_runs_once_and_only_for_those_who_were_there(ran):
    earlier = factories.PersonFactory()
    repairs.STEPS.append(noting(ran, 900))
    repairs.queue_new_steps()
    later = factories.PersonFactory()
    for _ in range(2):
        repairs.queue_new_steps()
        jobs.enqueue(Job.Kind.UPGRADE, earlier)
        jobs.enqueue(Job.Kind.UPGRADE, later)
        work_once()
    assert ran == [(900, earlier.pk)]
    assert Repair.objects.get(person=earlier).done_us


def test_a_job_that_failed_goes_on_at_the_step_that_failed(ran, person):
    repairs.STEPS += [noting(ran, 900), Step(901, (9, 0), lambda person_id: 1 / 0)]
    repairs.queue_new_steps()
    with pytest.raises(ZeroDivisionError):
        repairs.upgrade(person.pk)
    repairs.STEPS[-1] = noting(ran, 901)
    repairs.upgrade(person.pk)
    assert ran == [(900, person.pk), (901, person.pk)]


def test_a_step_still_runs_if_an_older_worker_ended_its_job(ran, person):
    repairs.STEPS.append(noting(ran, 900))
    repairs.queue_new_steps()
    Job.objects.update(state=Job.State.DONE)
    work_once()
    assert ran == [(900, person.pk)]


@pytest.mark.parametrize(
    ("release", "steps"),
    [("1.0.0", [1, 2, 3, 4, 5, 6, 7]), ("1.1.0", [1, 2, 3, 4, 5, 6, 7]), ("1.2.0", []), ("1.10.0", [])],
)
def test_each_takeout_gets_the_steps_that_its_release_lacked(ran, person, release, steps):
    header, lines = ndjson(factories.quantity(1)).split(b"\n", 1)
    header = json.dumps(json.loads(header) | {"clientVersion": f"takeout {release}"}).encode()
    for _ in range(2):
        ran.clear()
        import_takeout(person, zipped(header + b"\n" + lines))
        work_once()
        assert [number for number, _ in ran if number <= 7] == steps
