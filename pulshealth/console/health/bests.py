"""Leaving a workout out of bests, from the workout's page."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, gettext_noop

from accounts.access import Access, may
from accounts.admin.history import record
from accounts.models import Person
from ingest.batch import WorkoutTime
from ingest.care import bests
from ingest.models import Workout
from productapi.queries import sessions


def standing(request: HttpRequest, workout: Workout) -> dict[str, Any]:
    """What `parts/session.html` says of a workout: whether it counts, and whether it does so in bests."""
    session = sessions.by_workout(workout.person).get(workout.pk)
    if session and session.id != workout.pk:
        return {"counted_id": session.id}
    return {
        "is_left_out": workout.pk in sessions.left_out_of_bests(workout.person),
        "may_choose": may(request.user, Access.MANAGE, workout.person),
    }


def choose(request: HttpRequest, person: Person) -> HttpResponse:
    """Leave the posted workout's session out of bests, or count it again."""
    if not may(request.user, Access.MANAGE, person):
        raise PermissionDenied
    try:
        session = sessions.by_workout(person)[int(request.POST.get("workout", ""))]
    except (KeyError, ValueError):
        messages.error(request, gettext("That workout is no longer stored. Nothing was changed."))
        return redirect("admin:workouts", person.pk)
    if request.POST.get("bests") == "leave_out":
        bests.leave_out(person.pk, WorkoutTime(session.start_us, session.end_us))
        done = gettext_noop("Left a workout out of bests.")
    else:
        bests.count_again(person.pk, sessions.left_out_of_bests(person).get(session.id, []))
        done = gettext_noop("Counted a workout in bests again.")
    record(request, [person], done)
    messages.success(request, gettext(done))
    return redirect("admin:workout", session.id)
