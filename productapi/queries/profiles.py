from datetime import date
from typing import Annotated

from msgspec import Meta, field

from accounts.models import Person
from ingest.instants import birth_day, datetime_ms, from_datetime, utc_midnight
from productapi.queries.shapes import Ms, Shape, Uuid

Zone = Annotated[str, Meta(description="The IANA time zone in which this person's days start.")]


class User(Shape, kw_only=True):
    user_id: Uuid = field(name="userID")
    name: str | None
    email: str | None
    time_zone: Zone
    created_at: Ms
    last_sync: Ms | None
    batches: int
    uploaded_samples: int
    label: Annotated[str | None, Meta(description="The name given in the console.")] = None


class Profile(Shape, kw_only=True):
    user_id: Uuid = field(name="userID")
    name: str | None
    email: str | None
    time_zone: Zone
    date_of_birth: Annotated[int | None, Meta(description="Epoch milliseconds at UTC midnight of the date.")]
    biological_sex: str | None


def user(person: Person) -> User:
    return User(
        user_id=str(person.uuid),
        name=person.name,
        email=person.email,
        time_zone=person.zone,
        created_at=from_datetime(person.created_at) // 1000,
        last_sync=datetime_ms(person.last_sync),
        batches=person.batches,
        uploaded_samples=person.uploaded_samples,
        label=person.label or None,
    )


def profile(person: Person) -> Profile:
    born = birth_date(person)
    return Profile(
        user_id=str(person.uuid),
        name=person.name,
        email=person.email,
        time_zone=person.zone,
        date_of_birth=None if born is None else utc_midnight(born.toordinal()) // 1000,
        biological_sex=person.biological_sex,
    )


def birth_date(person: Person) -> date | None:
    if person.born or person.birth_us is None:
        return person.born
    return date.fromordinal(birth_day(person.birth_us, person.zone))
