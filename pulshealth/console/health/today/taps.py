"""Carries out a tap on Taken, Skipped or Undo, and says what really happened."""

import re
from typing import NamedTuple

from django.core.exceptions import BadRequest
from django.http import HttpRequest
from django.utils.translation import gettext

from accounts.admin.history import record
from accounts.models import Person
from ingest.care import doses
from ingest.care.doses import Outcome, Result
from ingest.care.entries import SKIPPED, TAKEN
from productapi.queries.ranges import today
from pulshealth.console.health.today.pill_box import logged_text, when_text


class Answer(NamedTuple):
    text: str
    is_done: bool
    # Of a dose that this tap logged, for undoing it.
    entry: str = ""


def carry_out(request: HttpRequest, person: Person) -> list[Answer]:
    posted, author = request.POST, request.user.get_username()
    if "undo" in posted:
        outcomes = [doses.undo(person.pk, posted["undo"])]
        if outcomes[0].result is Result.UNDONE:
            record(request, [person], "Took back a logged dose.")
    elif "as_needed" in posted:
        tap_id, last_entry = posted.get("tap_id", ""), posted.get("last_entry", "")
        outcomes = [
            doses.log_as_needed(person.pk, posted["as_needed"], tap_id, last_entry, author, request.user.pk)
        ]
    elif "dose" in posted:
        # On a page that was left open overnight, this morning's tap would log yesterday's dose.
        if posted.get("day") != today(person).isoformat():
            text = gettext("Nothing was logged: the page was from another day. Here is today's.")
            return [Answer(text, is_done=False)]
        if posted.get("status") not in (TAKEN, SKIPPED):
            raise BadRequest
        named = [_dose(text) for text in posted.getlist("dose")]
        outcomes = doses.log_scheduled(person.pk, named, posted["status"], author, request.user.pk)
        answers = []
        for (_, due_us), outcome in zip(named, outcomes, strict=True):
            # Without its time, a dose that is logged late would read as the one that is due now.
            dose = {"name": outcome.name, "when": when_text(person, due_us)}
            answers.append(_answer(person, outcome._replace(name=gettext("%(name)s (due %(when)s)") % dose)))
        return answers
    else:
        return []
    return [_answer(person, outcome) for outcome in outcomes]


def _dose(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"(.+)@([0-9]{1,17})", text)
    if not match:
        raise BadRequest
    return match[1], int(match[2])


def _answer(person: Person, outcome: Outcome) -> Answer:
    facts = {"name": outcome.name, "logged": logged_text(person, outcome.logged) if outcome.logged else ""}
    wordings = {
        Result.SAVED: gettext("Saved. %(name)s: %(logged)s"),
        Result.ALREADY_LOGGED: gettext("%(name)s was already logged, and counts once. %(logged)s"),
        Result.TAKEN_MEANWHILE: gettext(
            "Not saved: the last dose of %(name)s is not the one that this page showed. %(logged)s"
        ),
        Result.NOT_DUE: gettext("Not saved: that dose is no longer on the medicine list."),
        Result.UNDONE: gettext("Undone: that dose of %(name)s is no longer logged."),
        Result.NOTHING_TO_UNDO: gettext("Nothing was changed: that entry had been undone already."),
    }
    text = wordings[outcome.result] % facts
    if outcome.result is Result.SAVED and outcome.logged:
        return Answer(text, is_done=True, entry=outcome.logged.entry)
    return Answer(text, is_done=outcome.result is Result.UNDONE)
