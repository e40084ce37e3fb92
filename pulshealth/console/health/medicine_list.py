"""Adding a medicine to a person's list, changing it, ending it, and joining it with the Health app's."""

from typing import Any
from uuid import UUID, uuid4

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext

from accounts.admin.history import record
from accounts.models import Person
from ingest import display
from ingest.batch import Plan
from ingest.care import plans
from ingest.care.entries import key_of
from ingest.care.medicines import join_medicines, separate_medicines
from ingest.care.pillbox import joined_keys
from ingest.care.plans import ChangedMeanwhile
from ingest.instants import DAY, local_date
from ingest.models import MedicinePlan
from productapi.queries import medicines, pillbox
from productapi.queries.course import Course
from productapi.queries.ranges import Span, now, today
from productapi.text.doses import medicine_name
from productapi.text.pillbox import plan_text
from pulshealth.console.access import of_cared_for_person, person_page
from pulshealth.console.health.medicine_form import MedicineForm, initial_of


@of_cared_for_person
def add(request: HttpRequest, person: Person) -> HttpResponse:
    initial = {"uuid": uuid4(), "amount": 1, "first_day": today(person)}
    form = MedicineForm(request.POST or None, initial=initial)
    if not form.is_valid():
        return person_page(request, person, "listed_medicine", form=form)
    plan = form.plan(None, request.user.get_username())
    if _is_listed_already(person, plan):
        form.add_error(
            "name", gettext("This medicine is on the list already, with the same strength and times.")
        )
        return person_page(request, person, "listed_medicine", form=form)
    return _save(request, person, plan, None, "Added a medicine to the list.")


@of_cared_for_person
def edit(request: HttpRequest, person: Person, plan_pk: int) -> HttpResponse:
    key = key_of(get_object_or_404(MedicinePlan, person=person, pk=plan_pk).medicine, None)
    listed = pillbox.listed(person)
    plan, author = listed[key][-1], request.user.get_username()
    if "end" in request.POST:
        return _end(request, person, plan)
    unlisted = [course for course in medicines.courses(person, Span()) if not course.versions]
    if "join" in request.POST or "separate" in request.POST:
        return _join_or_separate(request, person, key, unlisted)

    form = MedicineForm(request.POST or None, initial=initial_of(plan) | {"uuid": uuid4()})
    if form.is_valid():
        based_on = form.cleaned_data["based_on"]
        return _save(request, person, form.plan(plan, author), based_on, "Changed a listed medicine.")
    return person_page(
        request,
        person,
        "listed_medicine",
        form=form,
        plan=plan,
        has_ended=plans.has_ended(plan, today(person)),
        unlisted=[(course.key, medicine_name(str(course))) for course in unlisted],
        is_joined=key in joined_keys(person.pk, listed).values(),
        history=[_version(person, version) for version in reversed(listed[key])],
    )


def rows(person: Person) -> list[dict[str, Any]]:
    """Returns the list as the Medicines page shows it, with the ended ones last."""
    page_keys = pillbox.page_keys(person)
    listed = []
    for versions in pillbox.listed(person).values():
        plan = versions[-1]
        row = {"pk": page_keys[plan.uuid], "title": _title(plan), "text": _text(person, plan)}
        listed.append(row | {"has_ended": plans.has_ended(plan, today(person))})
    return sorted(listed, key=lambda row: bool(row["has_ended"]))


def _title(plan: Plan) -> str:
    return f"{plan.name} {plan.strength}".strip()


def _text(person: Person, plan: Plan) -> str:
    if plan.is_stopped:
        return gettext("Ended on %(day)s.") % {"day": display.day(local_date(plan.since_us, person.zone))}
    sentences = [plan_text(plan)]
    if plan.first_day > today(person):
        sentences.append(gettext("First day: %(day)s.") % {"day": display.day(plan.first_day)})
    if plan.last_day:
        sentences.append(gettext("Last day: %(day)s.") % {"day": display.day(plan.last_day)})
    return " ".join(sentences)


def _version(person: Person, plan: Plan) -> dict[str, Any]:
    day = local_date(plan.since_us, person.zone)
    return {"day": day, "author": plan.author, "title": _title(plan), "text": _text(person, plan)}


def _is_listed_already(person: Person, plan: Plan) -> bool:
    """Two carers may both add it, and each dose would then be due twice."""

    def what_is_taken(plan: Plan) -> tuple[object, ...]:
        return plan.name.casefold(), plan.strength.replace(" ", "").casefold(), plan.times, plan.weekdays

    for versions in pillbox.listed(person).values():
        other = versions[-1]
        if other.medicine == plan.medicine or what_is_taken(other) != what_is_taken(plan):
            continue
        # One may follow the other, as when an amount is lowered week by week.
        follows = plans.has_ended(other, max(plan.first_day, today(person)))
        if not follows and not plans.has_ended(plan, other.first_day):
            return True
    return False


def _save(
    request: HttpRequest, person: Person, plan: Plan, based_on: UUID | None, entry: str
) -> HttpResponse:
    try:
        plans.save(person.pk, plan, based_on, request.user.pk)
    except ChangedMeanwhile:
        messages.error(request, gettext("Nothing was changed: somebody has changed this medicine meanwhile."))
    else:
        record(request, [person], entry)
        messages.success(request, _saved_text(person, plan))
    return redirect("admin:medicines", person.pk)


def _saved_text(person: Person, plan: Plan) -> str:
    """Names the next dose, since a change may leave out one of today's."""
    key = key_of(plan.medicine, None)
    coming = plans.slots(pillbox.listed(person)[key], now(), now() + 31 * DAY, person.zone)
    if not coming:
        return gettext("Saved %(name)s.") % {"name": plan.name}
    values = {"name": plan.name, "time": display.moment(coming[0].time_us, person.zone)}
    return gettext("Saved %(name)s. Next on its schedule: %(time)s.") % values


def _end(request: HttpRequest, person: Person, plan: Plan) -> HttpResponse:
    if plans.has_ended(plan, today(person)):
        messages.info(request, gettext("%(name)s has ended already.") % {"name": plan.name})
        return redirect("admin:medicines", person.pk)
    ended = plan._replace(uuid=uuid4(), is_stopped=True, author=request.user.get_username())
    return _save(request, person, ended, plan.uuid, "Ended a listed medicine.")


def _join_or_separate(request: HttpRequest, person: Person, key: str, unlisted: list[Course]) -> HttpResponse:
    other = request.POST.get("same_as", "")
    if "separate" in request.POST:
        separate_medicines(person.pk, key)
    elif other in {course.key for course in unlisted}:
        join_medicines(person.pk, other, key)
    else:
        messages.error(
            request, gettext("Nothing was changed: that medicine has been joined or deleted meanwhile.")
        )
        return redirect("admin:medicines", person.pk)
    record(request, [person], "Named, joined or separated a medicine.")
    messages.success(request, gettext("Saved."))
    return redirect("admin:medicines", person.pk)
