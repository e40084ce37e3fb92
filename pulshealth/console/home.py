"""The first page: how everyone is doing, and whether their phones sync."""

from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone

from accounts.admin.scope import page
from accounts.models import Person
from accounts.people import visible_to
from ingest import catalog
from ingest.models import Job, SampleType
from productapi.formats.markdown import hours_and_minutes
from productapi.queries import metrics, rings, sleep
from productapi.queries.ranges import Days
from pulshealth.console import backups, charts, warnings
from pulshealth.console.periods import today

FAILURES_SHOWN_FOR = timedelta(days=1)


def home(request: HttpRequest) -> HttpResponse:
    cards = [_card(person) for person in visible_to(request.user)]
    notices = list(backups.restore_notices(request))
    if request.user.is_superuser:
        notices += warnings.refusals(None)
    has_data = (
        SampleType.objects.filter(person__in=[card["person"] for card in cards]).exclude(kind="").exists()
    )
    below = list(backups.backup_notices()) if has_data and request.user.is_superuser else []
    return page(
        request,
        "home",
        "Home",
        cards=cards,
        notices=notices,
        below=below,
        jobs=shown_jobs(request),
        has_data=has_data,
    )


def job_progress(request: HttpRequest) -> HttpResponse:
    return JsonResponse(dict(shown_jobs(request).filter(state__in=Job.OPEN).values_list("pk", "percent")))


def shown_jobs(request: HttpRequest) -> QuerySet[Job]:
    failed = Q(state=Job.State.FAILED, created_at__gt=timezone.now() - FAILURES_SHOWN_FOR)
    jobs = Job.objects.filter(Job.PENDING | failed).select_related("person").order_by("id")
    return jobs if request.user.is_superuser else jobs.filter(person__in=visible_to(request.user))


def _card(person: Person) -> dict[str, Any]:
    now = Days(today(person), today(person))
    steps = [day.value for metric in metrics.daily(person, [catalog.STEPS], now) for day in metric.days]
    nights = sleep.nights(person, now)
    slept = [hours_and_minutes(night.asleep_minutes) for night in sleep.longest_by_date(nights).values()]
    slept += [f"{hours_and_minutes(minutes)} in bed" for minutes in charts.only_in_bed(nights).values()]
    return {
        "person": person,
        "steps": f"{steps[0]:,.0f}" if steps else "–",
        "sleep": slept[0] if slept else "–",
        "rings": [ring for day in rings.ring_days(person, now) for ring in _rings(day)],
        "notices": warnings.about(person),
    }


def _rings(day: rings.ActivityDay) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "colour": colour,
            "radius": 44 - 13 * index,
            "percent": round(100 * min(max(value / goal, 0), 1)) if value and goal else 0,
            "text": f"{value or 0:,.0f}{f' / {goal:,.0f}' if goal else ''} {unit}",
        }
        for index, (name, colour, value, goal, unit) in enumerate(charts.goals(day))
    ]
