"""Which background jobs get a banner."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse
from django.utils import timezone

from accounts.access import allowed_people
from ingest.models import Import, Job

FAILURES_SHOWN_FOR = timedelta(days=1)


def shown_jobs(request: HttpRequest) -> QuerySet[Job]:
    """Those still to do, and recent failed imports that were neither undone nor followed by a success.

    A banner reloads its page when its job ends. So a page must read these before anything else: a job that
    ended in between would leave it out of date, with no banner to reload it.
    """
    successes = Import.objects.filter(state=Import.State.FINISHED, error="", from_takeout=False, sender=None)
    failed = Q(
        ~Exists(successes.filter(person=OuterRef("person"), pk__gt=OuterRef("subject"))),
        ~Q(subject__state__in=(Import.State.UNDOING, Import.State.UNDONE)),
        state=Job.State.FAILED,
        created_at__gt=timezone.now() - FAILURES_SHOWN_FOR,
    )
    jobs = Job.objects.filter(Job.PENDING | failed).select_related("person").order_by("id")
    return jobs if request.user.is_superuser else jobs.filter(person__in=allowed_people(request.user))


def with_banners(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Gives a page the jobs of the person whose key is in its URL."""

    @wraps(view)
    def bannered(request: HttpRequest, pk: int, **path: Any) -> HttpResponseBase:
        # The answer to a form gets none, since a reload would lose its errors.
        jobs = list(shown_jobs(request).filter(person=pk)) if request.method == "GET" else []
        response = view(request, pk, **path)
        if isinstance(response, TemplateResponse):
            response.context_data = {**(response.context_data or {}), "jobs": jobs}
        return response

    return bannered
