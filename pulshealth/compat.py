"""Keeps released module paths, names and parameter names working. The project's own code uses none of them.

To rename something that has been released, add it to a table here. tests/releases fails until you do.
"""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# {released path: current path}
MODULES = {
    "accounts.db": "database",
    "accounts.db.bulk": "database.bulk",
    "accounts.db.deadline": "database.deadline",
    "accounts.db.faults": "database.faults",
    "accounts.db.locks": "database.locks",
    "accounts.db.sqlite": "database.sqlite",
    "accounts.db.sqlite.base": "database.sqlite.base",
    "accounts.db.transactions": "database.transactions",
    "accounts.db.waiting": "database.waiting",
    "ingest.apple.ahead": "ingest.importing.pipeline",
    "ingest.apple.errors": "ingest.importing.errors",
    "ingest.apple.importing": "ingest.importing.runner",
    "ingest.apple.merge": "ingest.importing.merge",
    "ingest.apple.report": "ingest.importing.report",
    "ingest.apple.units": "ingest.units",
    "ingest.apple.uploads": "ingest.importing.uploads",
    "pulshealth.console.warnings": "pulshealth.alerts.phones",
}

# {current module: {released name: current name}}. A name that has moved is written "new.module:name".
NAMES = {
    "accounts.admin.issuing": {"pairing_status": "pulshealth.console.pairing:pairing_status"},
    "accounts.admin.logins": {"HistoryAdmin": "accounts.admin.history:OldHistoryAdmin"},
    "accounts.people": {"visible_to": "accounts.access:allowed_people"},
    "database.bulk": {"select_among": "select_in"},
    "database.sqlite.base": {"DatabaseWrapper.patience": "lock_wait_seconds"},
    "database.transactions": {"ahead_of_decoders": "writer_priority"},
    "ingest.apple.archive": {"DAMAGE": "READ_ERRORS"},
    "ingest.apple.person": {"fill_profile": "pulshealth.retired:fill_profile"},
    "ingest.apple.reading": {"SLICE": "ingest.importing.slices:SLICE"},
    "ingest.days.phone": {"figures": "daily_values"},
    "ingest.days.rules": {
        "Cover": "ingest.days.sums:Cover",
        "LONGEST_SPREAD": "ingest.days.sums:LONGEST_SPREAD",
        "daily_sums": "ingest.days.sums:daily_sums",
    },
    "ingest.importing.errors": {"Skip": "ingest.errors:Skip"},
    "ingest.importing.merge": {"Claimed": "ingest.store.origins:IdSet", "Merge.put_off": "defer"},
    "ingest.importing.pipeline": {"ahead": "read_ahead"},
    "ingest.importing.uploads": {"work": "pulshealth.jobs:import_upload"},
    "ingest.jobs": {"enqueue_recuts": "enqueue_recalculations"},
    "ingest.metadata": {"rejoin": "join_metadata"},
    "ingest.models.jobs": {"Job.Kind.RECUT": "RECALCULATE"},
    "ingest.progress": {"unwatched": "ignore_progress"},
    "ingest.store.origins": {"add_marked": "add_from_takeout"},
    "ingest.store.rebuild": {"recut": "recalculate_days"},
    "ingest.store.rings": {"settle_imported": "apply_newest_imported"},
    "ingest.store.samples": {"Stored": "StoredSample", "unknown": "not_stored"},
    "ingest.store.traits": {"Shared": "SharedColumns"},
    "ingest.store.twins": {"MOST_COMPARED": "MAX_COMPARED", "run_of": "ingest.batch:import_prefix"},
    "ingest.store.writing": {"count_anew": "recount_rows"},
    "productapi.queries.details": {"place": "uuid_and_times"},
    "productapi.queries.sleep": {
        name: f"ingest.days.nights:{name}" for name in ("GAP", "IN_BED", "MARGIN", "PRECEDENCE")
    },
    "productapi.queries.types": {"Known": "TypeInfo"},
    "pulshealth.backups.making": {"explained": "as_backup_failure"},
    "pulshealth.backups.restoring": {"what_it_means": "restore_advice"},
    "pulshealth.console.backups": {
        "OLD": "pulshealth.alerts.server:OLD",
        "backup_notices": "pulshealth.alerts.server:backup_notices",
    },
    "pulshealth.console.charts": {"only_in_bed": "productapi.queries.sleep:only_in_bed"},
    "pulshealth.console.drawings": {"MOST_STRIPS": "MAX_STRIPS"},
    "pulshealth.console.home": {"FAILURES_SHOWN_FOR": "pulshealth.console.jobs:FAILURES_SHOWN_FOR"},
    "pulshealth.console.members": {"invite": "pulshealth.console.links:invite"},
    "pulshealth.console.recordings": {
        "CHART_POINTS": "pulshealth.console.timelines:MAX_POINTS",
        "MOST_EVENTS": "MAX_EVENTS",
    },
    "pulshealth.console.wording": {
        "Scale": "ingest.units:Scale",
        "moment": "ingest.display:moment",
        "number": "ingest.units:rounded",
        "scale": "ingest.units:display_scale",
    },
}

# {current parameter name: released name}
PARAMETERS = {
    "error": "fault",
    "maximum": "most",
    "minimum": "least",
    "rng": "chance",
    "sample_type": "kept",
    "scratch_file": "spill",
    "stored_units": "own_units",
    "type_info": "known",
}
# {current module: its functions that also accept the released parameter names}
WITH_RENAMED_PARAMETERS = {
    "accounts.refusals": ["unavailable"],
    "ingest.apple.reading": ["Reader.__init__"],
    "ingest.apple.records": ["Records.__init__"],
    "ingest.days.phone": ["daily_values"],
    "ingest.days.refresh": ["days_with_rows"],
    "ingest.importing.merge": ["Merge.__init__"],
    "ingest.store.twins": ["Candidates.__init__"],
    "ingest.store.types": ["learn_from_line", "learn_from_aggregate"],
    "ingest.store.writing": ["Write.note_samples", "count_rows", "recount_rows"],
    "ingest.takeout.samples": ["sample_lines"],
    "productapi.parameters": ["Clamped.__init__", "paging"],
    "productapi.queries.aggregates": ["buckets"],
    "productapi.queries.samples": ["page_of", "slices"],
    "productapi.queries.streams": ["series", "downsampled"],
    "pulshealth.config": ["whole_number"],
    "pulshealth.console.charts": ["can_draw", "chart"],
    "pulshealth.demo.recordings": ["workout", "ecg"],
}


class _Finder:
    """An import hook, so that nothing is imported only for its old names' sake."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name in MODULES:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        if name not in NAMES and name not in WITH_RENAMED_PARAMETERS:
            return None
        others = (finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)
        spec: Any = next(filter(None, others))
        execute = spec.loader.exec_module

        def exec_module(module: ModuleType) -> None:
            execute(module)
            _add_released_names(module)

        spec.loader.exec_module = exec_module
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        # Python hands the importer whatever is in sys.modules afterwards.
        sys.modules[module.__name__] = import_module(MODULES[module.__name__])


def install() -> None:
    if not any(isinstance(finder, _Finder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Finder())


def _add_released_names(module: ModuleType) -> None:
    for path in WITH_RENAMED_PARAMETERS.get(module.__name__, ()):
        owner, name = _owner(module, path)
        setattr(owner, name, _accept_released_parameters(getattr(owner, name)))
    names = NAMES.get(module.__name__, {})
    for path, current in names.items():
        if ":" not in current:
            owner, name = _owner(module, path)
            setattr(owner, name, _alias(owner, current))

    # On first use, since the other module may import this one.
    def in_another_module(name: str) -> Any:
        if name in names:
            return resolve_name(names[name])
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = in_another_module


def _owner(module: ModuleType, path: str) -> tuple[Any, str]:
    parent, _, name = path.rpartition(".")
    return resolve_name(f"{module.__name__}:{parent}") if parent else module, name


def _alias(owner: Any, name: str) -> Any:
    value = getattr(owner, name)
    if not inspect.isclass(owner) or callable(value) or isinstance(value, owner):
        return value
    # An attribute that each instance may set for itself.
    return property(lambda self: getattr(self, name), lambda self, new: setattr(self, name, new))


def _accept_released_parameters(function: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(function)
    current = {PARAMETERS[name]: name for name in signature.parameters if name in PARAMETERS}

    @wraps(function)
    def accepting(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **{current.get(name, name): value for name, value in kwargs.items()})

    # For programs that read the signature in order to call the function.
    released = [p.replace(name=PARAMETERS.get(p.name, p.name)) for p in signature.parameters.values()]
    vars(accepting)["__signature__"] = signature.replace(parameters=released)
    return accepting
