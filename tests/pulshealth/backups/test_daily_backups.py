import shutil
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.utils import timezone

from database.location import store_bytes
from pulshealth.alerts.server_notices import backup_notices
from pulshealth.backups import daily, file, making
from pulshealth.models import BackupEvent
from tests.support.engines import any_engine

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def folder(person, settings, tmp_path):
    settings.PULS_BACKUP_DIR, settings.PULS_BACKUP_KEEP = tmp_path, 2
    return tmp_path


def days_later(days):
    BackupEvent.objects.update(created_at=F("created_at") - timedelta(days))


def made_earlier(*paths):
    for path in paths:
        BackupEvent.objects.create(kind="daily", file=str(path))
    days_later(2)


def notices():
    return " ".join(notice.text for notice in backup_notices())


def test_one_a_day_and_only_a_few_are_kept(folder, settings):
    names = [f"daily-{year}0101-000000.backup" for year in (2019, 2020, 2021)]
    of_a_dead_store, *own = (folder / name for name in names)
    for path in (of_a_dead_store, *own):
        path.touch()
    made_earlier(*own)
    daily.back_up_if_due()
    daily.back_up_if_due()
    *older, newest = sorted(folder.iterdir())
    assert (older, BackupEvent.objects.count()) == ([of_a_dead_store, own[1]], 3)
    file.verify(newest)
    assert "same disk" in notices()
    days_later(3)
    settings.PULS_BACKUP_KEEP = 0
    daily.back_up_if_due()
    assert "which is old. Daily backups are off" in notices()


@any_engine
def test_without_room_it_fails_visibly_and_keeps_the_last_good_one(folder, monkeypatch):
    daily.back_up_if_due()
    good = next(folder.iterdir()).rename(folder / "daily-20200101-000000.backup")
    damaged = folder / "daily-20200102-000000.backup"
    damaged.write_bytes(good.read_bytes()[:-1])
    made_earlier(good, damaged)
    usage = shutil.disk_usage(folder)
    # Removing the damaged one would be enough, if this disk's free space ever changed.
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage._replace(total=0, free=store_bytes() - 1000))
    daily.back_up_if_due()
    assert list(folder.iterdir()) == [good]
    assert "The daily backup failed" in notices() and "more room" in notices()


@any_engine
def test_an_upgrade_that_keeps_failing_keeps_the_backup_from_before_it(folder):
    for day, applied in enumerate((17, 18, 20, 21), 1):
        (folder / f"before-upgrade-00{applied}-2020010{day}-000000.backup").touch()
    for _ in range(3):
        newest = daily.back_up_before_upgrade(21)
    assert [path.name[15:19] for path in sorted(folder.iterdir())] == ["0018", "0020", "0021"]
    file.verify(newest)


@pytest.mark.parametrize(("host", "same"), [("db", True), ("127.0.0.1", True), ("nas.local", False)])
def test_a_database_in_a_container_counts_as_on_this_machine(db, settings, monkeypatch, host, same):
    connection.ensure_connection()
    monkeypatch.setitem(connection.settings_dict, "HOST", host)
    making.record("manual", settings.PULS_DATA_DIR)
    assert BackupEvent.objects.get().same_disk is same


@any_engine
def test_a_backup_whose_file_is_gone_does_not_count(folder):
    daily.back_up_if_due()
    next(folder.iterdir()).unlink()
    assert notices() == "The files of earlier backups are gone."
    daily.back_up_if_due()
    assert len(list(folder.iterdir())) == 1 and "The last backup" in notices()


@any_engine
def test_a_new_backup_folder_gets_a_backup_at_once(folder, settings):
    daily.back_up_if_due()
    settings.PULS_BACKUP_DIR = folder / "new"
    daily.back_up_if_due()
    assert len(list((folder / "new").iterdir())) == 1


@any_engine
def test_another_hosts_backup_counts_until_a_restore(folder):
    BackupEvent.objects.create(kind="daily", file="/elsewhere/daily.backup", host="another")
    daily.back_up_if_due()
    assert not list(folder.iterdir())
    BackupEvent.objects.create(kind="restore", data_from=timezone.now())
    daily.back_up_if_due()
    assert len(list(folder.iterdir())) == 1


@any_engine
def test_backups_made_after_the_restored_one_are_pruned(folder):
    of_a_dead_store, *later = (folder / f"daily-2020010{day}-030000.backup" for day in (1, 5, 6, 7))
    for path in (of_a_dead_store, *later):
        path.touch()
    BackupEvent.objects.create(kind="restore", data_from=datetime(2020, 1, 5, 3, 0, 1, tzinfo=UTC))
    daily.back_up_if_due()
    assert sorted(folder.iterdir())[:-1] == [of_a_dead_store, later[-1]]
