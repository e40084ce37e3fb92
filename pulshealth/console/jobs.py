"""Which background jobs get a banner."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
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
