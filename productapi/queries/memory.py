"""Keeps costly answers in this process until the person's data changes, in a bounded amount of memory."""

import gc
import sys
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from threading import Lock
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, TypeVar, cast

from msgspec import Struct
from msgspec.structs import astuple

from accounts.models import Person
from ingest.store.changes import latest_version

F = TypeVar("F", bound=Callable[..., Any])
# For all people and functions together.
MAX_BYTES = 64_000_000
# What the table itself needs for an answer.
_ENTRY_BYTES = 300
_NUMBERS = frozenset([int, float])
_NUMBER_BYTES = 32
_CODE = (type, FunctionType, ModuleType)


class _Question(NamedTuple):
    person_id: int
    hides_intimate: bool
    function: Callable[..., Any]
    arguments: tuple[Hashable, ...]


class _Kept(NamedTuple):
    answer: Any
    size: int


class _Answers:
    """The answers for each person's current state. When they are too large, the longest unused go."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._states: dict[int, Hashable] = {}
        self._kept: OrderedDict[_Question, _Kept] = OrderedDict()
        self._size = 0

    def get(self, question: _Question, state: Hashable) -> _Kept | None:
        """Returns the kept answer, if any. A new state first drops all of that person's answers."""
        with self._lock:
            if self._states.get(question.person_id) != state:
                self._states[question.person_id] = state
                for outdated in list(self._kept):
                    if outdated.person_id == question.person_id:
                        self._drop(outdated)
            kept = self._kept.get(question)
            if kept:
                self._kept.move_to_end(question)
            return kept

    def add(self, question: _Question, state: Hashable, answer: Any) -> None:
        size = _ENTRY_BYTES + _size_of(question, answer)
        if size > MAX_BYTES:
            return
        with self._lock:
            # Meanwhile another thread may have seen a sync, or answered the same question.
            if self._states[question.person_id] != state or question in self._kept:
                return
            self._kept[question] = _Kept(answer, size)
            self._size += size
            while self._size > MAX_BYTES:
                self._drop(next(iter(self._kept)))

    def _drop(self, question: _Question) -> None:
        self._size -= self._kept.pop(question).size


_answers = _Answers()


def until_changed(function: F) -> F:
    """Keeps the function's answers until the data of the person, its first argument, changes.

    It must not read the clock, nor callers change its result.
    """

    @wraps(function)
    def current(person: Person, *args: Any) -> Any:
        state = (person.epoch, person.zone, latest_version(person.pk))
        question = _Question(person.pk, person.hides_intimate, function, args)
        if kept := _answers.get(question, state):
            return kept.answer
        # No lock is held here, so that a slow answer delays no other request.
        answer = function(person, *args)
        _answers.add(question, state, answer)
        return answer

    return cast(F, current)


def _size_of(*roots: object) -> int:
    """Returns the bytes of these objects and of all the data that they refer to.

    A number or text counts each time that it is used, which is quicker and errs on the safe side.
    """
    size = 0
    seen: set[int] = set()
    waiting = list(roots)
    while waiting:
        item = waiting.pop()
        if type(item) in (int, float, str, bytes):
            size += item.__sizeof__()
        elif id(item) not in seen and not isinstance(item, _CODE):
            seen.add(id(item))
            size += sys.getsizeof(item)
            parts = _parts_of(item)
            # Most of a large answer is series of numbers, which need not be visited one by one.
            if _NUMBERS.issuperset(map(type, parts)):
                size += _NUMBER_BYTES * len(parts)
            else:
                waiting.extend(parts)
    return size


def _parts_of(item: object) -> Sequence[object]:
    # The garbage collector lists neither the fields of a struct with gc=False, nor keys that are text.
    if isinstance(item, Struct):
        return astuple(item)
    if isinstance(item, dict):
        return [*item.keys(), *item.values()]
    return gc.get_referents(item)
