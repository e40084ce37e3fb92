import shutil
from datetime import timedelta

import pytest
from django.db.models import F

from pulshealth.backups import daily, engines, file
from pulshealth.console.backups import backup_notices
from pulshealth.models import BackupEvent

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def folder(person, settings, tmp_path):
    settings.PULS_BACKUP_DIR, settings.PULS_BACKUP_KEEP = tmp_path, 2
    return tmp_path


def days_later(days):
    BackupEvent.objects.update(created_at=F("created_at") - timedelta(days))


def notices():
    return " ".join(notice.text for notice in backup_notices())


def test_one_a_day_and_only_a_few_are_kept(folder, settings):
    for name in ("daily-20200101-000000.backup", "daily-20200102-000000.backup", "mine.backup"):
        (folder / name).touch()
    daily.back_up_if_due()
    daily.back_up_if_due()
    older, newest, mine = sorted(folder.iterdir())
    assert (older.name, mine.name, BackupEvent.objects.count()) == (
        "daily-20200102-000000.backup",
        "mine.backup",
        1,
    )
    file.verify(newest)
    assert "same disk" in notices()
    days_later(3)
    settings.PULS_BACKUP_KEEP = 0
    daily.back_up_if_due()
    assert "which is old. Daily backups are off" in notices()


def test_without_room_it_fails_visibly_and_keeps_the_last_good_one(folder, monkeypatch):
    daily.back_up_if_due()
    good = next(folder.iterdir()).rename(folder / "daily-20200101-000000.backup")
    damaged = folder / "daily-20200102-000000.backup"
    damaged.write_bytes(good.read_bytes()[:-1])
    days_later(1)
    usage = shutil.disk_usage(folder)
    # Removing the damaged one would be enough, if this disk's free space ever changed.
    monkeypatch.setattr(
        shutil, "disk_usage", lambda path: usage._replace(total=0, free=engines.store_bytes() - 1000)
    )
    daily.back_up_if_due()
    assert list(folder.iterdir()) == [good]
    assert "The daily backup failed" in notices() and "more room" in notices()
