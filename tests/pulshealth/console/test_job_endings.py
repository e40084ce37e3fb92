"""A job can end at any moment while a page is being built. The page must then be complete, or reload."""

from itertools import count

import pytest
from django.db import connection

from ingest.catalog import WEIGHT
from pulshealth.backups import daily
from pulshealth.models import BackupEvent
from pulshealth.server.job_worker import work_once
from tests.support import exports as x
from tests.support import factories as f
from tests.support.console import upload
from tests.support.engines import any_engine

pytestmark = [any_engine, pytest.mark.slow, pytest.mark.usefixtures("no_daily_backup")]


def page_during_work(console, path, before_query, work=work_once):
    """The page if `work` is done just before its nth query. None if it makes fewer."""
    queries = count(1)

    def interrupt(execute, *query):
        if next(queries) == before_query:
            work()
        return execute(*query)

    with connection.execute_wrapper(interrupt):
        page = console.get(path).text
    return page if next(queries) > before_query else None


@pytest.mark.parametrize(
    ("path", "result"),
    [
        ("{report}", ">{n} added"),
        ("/admin/people/{person}/import/", ">{n} added"),
        ("/admin/people/{person}/", "{n}.5 kg"),
        ("/admin/", "{n}.5 kg"),
    ],
)
def test_a_page_has_an_imports_result_or_its_banner(console, person, tmp_path, path, result):
    for n in count(1):
        times = (f.T0 + n * f.HOUR + second * 1000 for second in range(n))
        export = x.export_zip(tmp_path, x.xml(*(x.record(n + 0.5, at, 0, WEIGHT, "kg") for at in times)))
        report = upload(console, person, export)["Location"]
        page = page_during_work(console, path.format(report=report, person=person.pk), n)
        if page is None:
            break
        assert result.format(n=n) in page or "<progress" in page, n
        assert "Failed" not in page and "ph-bad" not in page, n
    assert n > 5


def test_the_backups_page_lists_the_new_backup_or_reloads(console):
    for n in count(1):
        daily.ask()

        def finish(name=f"/backups/number-{n}.zip"):
            BackupEvent.objects.create(kind=BackupEvent.Kind.ASKED, file=name)
            daily.waiting.all().delete()

        page = page_during_work(console, "/admin/pulshealth/backupevent/", n, finish)
        if page is None:
            break
        assert f"number-{n}.zip" in page or "data-reload" in page, n
    assert n > 5


def test_no_banner_reloads_a_form_that_shows_an_error(console, person, tmp_path):
    upload(console, person, x.export_zip(tmp_path, x.xml(x.record(5))))
    refusal = upload(console, person, x.export_zip(tmp_path, "<a/>")).text
    assert "no Apple Health export" in refusal and "<progress" not in refusal
