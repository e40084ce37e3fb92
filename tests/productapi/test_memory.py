import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import pytest

from accounts.models import Person
from productapi.queries import memory
from productapi.queries.shapes import Shape

MB = 1_000_000


@dataclass
class Answer:
    content: object


class Reading(Shape):
    values: list[float]


class Row(NamedTuple):
    number: int
    reading: Reading


class Query:
    """A remembered function that notes its calls, and which of its answers are still in memory."""

    def __init__(self, content=lambda argument: argument):
        self.content = content
        self.answers = []
        self.ask = memory.until_changed(self.calculate)

    def calculate(self, person, argument=None):
        answer = Answer(self.content(argument))
        self.answers.append((argument, weakref.ref(answer)))
        return answer

    def in_memory(self):
        return [argument for argument, answer in self.answers if answer()]


@pytest.fixture(autouse=True)
def versions(monkeypatch):
    """By person's id. A sync raises the number."""
    versions = {}
    monkeypatch.setattr(memory, "latest_version", lambda person_id: versions.get(person_id, 0))
    return versions


@pytest.fixture
def ann():
    return Person(pk=1)


@pytest.fixture
def bob():
    return Person(pk=2)


def test_an_answer_is_calculated_once_for_each_function_person_and_argument(ann, bob):
    query, other = Query(), Query()
    for _ in range(2):
        assert [query.ask(ann, "a"), query.ask(ann, "b")] == [Answer("a"), Answer("b")]
        assert query.ask(bob, "a") is not query.ask(ann, "a")
        assert other.ask(ann, "a") is not query.ask(ann, "a")
    assert (len(query.answers), len(other.answers)) == (3, 1)


@pytest.mark.parametrize("change", ["sync", "restore", "zone"])
def test_a_change_frees_all_answers_of_that_person_and_of_nobody_else(ann, bob, versions, change):
    query, other = Query(), Query()
    query.ask(ann, "old")
    other.ask(ann, "old")
    query.ask(bob, "bob's")
    if change == "sync":
        versions[ann.pk] = 1
    elif change == "restore":
        ann.epoch += 1
    else:
        ann.time_zone = "Asia/Tokyo"
    query.ask(ann, "new")
    assert (query.in_memory(), other.in_memory()) == (["bob's", "new"], [])


def test_people_and_functions_share_64_mb_and_the_longest_unused_answer_goes_first(ann, bob):
    query, other = Query(lambda _: bytes(20 * MB)), Query(lambda _: bytes(20 * MB))
    query.ask(ann, "a")
    query.ask(bob, "b")
    other.ask(ann, "c")
    query.ask(ann, "a")
    other.ask(bob, "d")
    assert (query.in_memory(), other.in_memory()) == (["a"], ["c", "d"])


def test_an_answer_over_the_bound_is_given_but_not_kept_and_displaces_nothing(ann):
    query = Query(bytes)
    query.ask(ann, 5)
    assert len(query.ask(ann, 65 * MB).content) == 65 * MB
    assert query.in_memory() == [5]


@pytest.mark.parametrize(("questions", "rows"), [(30, 200), (5000, 0)])
def test_the_bound_holds_by_the_allocators_count(ann, monkeypatch, questions, rows):
    monkeypatch.setattr(memory, "MAX_BYTES", MB)

    @memory.until_changed
    def nested(person, text):
        return {n: Row(n, Reading([n + part / 10 for part in range(10)])) for n in range(rows)}

    tracemalloc.start()
    try:
        for number in range(questions):
            nested(ann, f"{number:500}")
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert 0.5 * MB < held < 1.1 * MB


def test_an_answer_that_a_sync_overtook_is_not_kept_and_holds_nobody_up(ann, versions):
    started, overtaken = Event(), Event()

    def version_at_start(_):
        version = versions.get(ann.pk, 0)
        if version == 0:
            started.set()
            assert overtaken.wait(30)
        return version

    query = Query(version_at_start)
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(lambda: query.ask(ann).content)
        assert started.wait(30)
        versions[ann.pk] = 1
        assert query.ask(ann).content == 1
        overtaken.set()
        assert slow.result() == 0
    assert query.ask(ann).content == 1
    assert (len(query.answers), len(query.in_memory())) == (2, 1)
