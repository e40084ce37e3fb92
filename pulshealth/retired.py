"""Released functions that the project no longer uses. `compat` serves them under their released paths."""

from ingest.apple import person
from ingest.store import profiles
from ingest.store.writing import Write


def fill_profile(write: Write, me: dict[str, str], import_id: int) -> None:
    profiles.fill_missing(write, person.profile(me), import_id)
