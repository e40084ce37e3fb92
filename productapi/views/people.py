from typing import Annotated

from django.http import HttpResponse
from msgspec import UNSET, Meta

from accounts.people import default_person_problem
from accounts.refusals import Refusal
from productapi import summary
from productapi.access import NOBODY
from productapi.endpoint import endpoint
from productapi.formats.markdown import summary_page
from productapi.parameters import Choice, Query
from productapi.queries import profiles
from productapi.queries.shapes import Shape, Uuid


class Users(Shape):
    users: list[profiles.User]
    default: Annotated[Uuid, Meta(description="Whose data a request without `user` gets.")]
    multi_user: Annotated[bool, Meta(description="Whether `user` may name anyone else.")]
    time_zone: Annotated[str, Meta(description="The zone of `user`, or else of the default user.")]


@endpoint("listUsers", "Users")
def users(query: Query) -> Users:
    """List users.

    Everyone whom this token may read, its default user first.
    """
    assert query.access
    found = [profiles.user(person) for person in query.access.people()]
    return Users(found, found[0].user_id, query.access.multi_user, query.person.zone)


@endpoint("getProfile", "Users")
def profile(query: Query) -> profiles.Profile:
    """Get a profile.

    What the phone last sent of its owner, and the zone of their days.
    """
    assert query.access
    if query.person.pk == NOBODY and query.person.uuid != query.access.default:
        raise Refusal(404, "user not found")
    return profiles.profile(query.person)


@endpoint(
    "getSummary",
    "Summary",
    ["text/markdown"],
    range=Choice(["7d", "14d", "30d", "90d"], default="7d", help_text="How many days, ending today."),
    format=Choice(["markdown", "json"], default="markdown"),
)
def recent_summary(query: Query) -> summary.Summary | HttpResponse:
    """Get a recent summary.

    Findings, vitals, doses, activity, heart, sleep, workouts and body on one short page to paste into a chat,
    or the same figures unrounded as JSON. A section without data is left out.
    """
    found = summary.summary(query.person, int(query["range"].removesuffix("d")), query.sees_records)
    if query.access and query.access.multi_user and not query["user"]:
        found.hint = default_person_problem() or UNSET
    if query["format"] == "json":
        return found
    name = found.name or query.person.label or found.user_id
    return HttpResponse(summary_page(found, name), "text/markdown; charset=utf-8")
