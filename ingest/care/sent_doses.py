"""Finds the listed medicine, and its due dose, for a dose that a button or a script has sent."""

from ingest import catalog
from ingest.batch import SentSample
from ingest.care import pillbox, plans
from ingest.care.doses import detail_of
from ingest.care.plans import Slot, Versions
from ingest.instants import DAY, HOUR, local_date, local_day
from ingest.store import samples
from ingest.store.write import Write

# It fills a dose of its own day, or across midnight one that is at most this late or early.
_LATE, _EARLY = 6 * HOUR, 2 * HOUR
# Within this time of a dose that is logged as taken, it is that dose again. Later it is one more.
_REPEAT = 3 * HOUR


def complete(write: Write, incoming: list[SentSample]) -> None:
    """Makes each dose with a listed name that medicine's. The others stay doses as needed."""
    doses = [sample for sample in incoming if sample.traits.type == catalog.DOSES]
    if not doses:
        return
    listed = plans.listed(write.person.pk)
    stored = {row.uuid: row for row in samples.find(write, [sample.uuid for sample in doses])}
    for sample in doses:
        earlier = stored.get(sample.uuid)
        if earlier and sample.undated:
            # The same id again must not move to a later dose.
            sample.start, sample.end = earlier.span
        _complete(write, listed, sample, earlier.id if earlier else None)


def _complete(write: Write, listed: dict[str, Versions], sample: SentSample, own_id: int | None) -> None:
    sent, zone = sample.detail or {}, write.person.zone
    named = _named(listed, sent["medication"], sample.start, zone)
    if not named:
        return
    slot = _slot_to_fill(write, named, sample, own_id)
    if slot:
        sample.detail = detail_of(slot.plan, slot.time_us, zone)
    else:
        sample.detail = detail_of(plans.plan_at(next(iter(named.values())), sample.start), None, zone)
    sample.detail |= {name: value for name, value in sent.items() if name != "medication"}


def _named(listed: dict[str, Versions], name: str, at_us: int, zone: str) -> dict[str, Versions]:
    """Returns the medicines that have or had this name: those then in use, if any is."""
    named, in_use = {}, {}
    for key, versions in listed.items():
        if any(plan.name.casefold() == name.casefold() for plan in versions):
            named[key] = versions
            if plans.is_in_use(plans.plan_at(versions, at_us), local_date(at_us, zone)):
                in_use[key] = versions
    return in_use or named


def _slot_to_fill(
    write: Write, named: dict[str, Versions], sample: SentSample, own_id: int | None
) -> Slot | None:
    at_us, zone = sample.start, write.person.zone
    candidates = []
    for box in pillbox.boxes(write.person, named, at_us - DAY, at_us + DAY).values():
        for slot, dose in box.due:
            is_same_day = local_day(slot.time_us, zone) == local_day(at_us, zone)
            if is_same_day or -_EARLY <= at_us - slot.time_us <= _LATE:
                candidates.append((slot, dose))
    if not candidates:
        return None
    slot, dose = min(candidates, key=lambda candidate: abs(candidate[0].time_us - at_us))
    if dose.is_taken and dose.deciding_id != own_id and abs(at_us - dose.logged_us) > _REPEAT:
        return None
    return slot
