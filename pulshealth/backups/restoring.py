"""Restoring a backup. All the work is done on a draft, which takes the store's place in one step."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django_mcpz.oauth.models import AccessToken, AuthorizationCode

from accounts.models import FailureBudget, Invitation, Person, Token, new_epoch
from database import snapshots
from database.location import store_file
from database.locks import holding
from database.snapshots import DRAFT
from database.upkeep import give_back_free_pages, prepare_to_replace
from ingest import display
from ingest.instants import from_datetime
from ingest.models import Deletion, Job, Sample
from ingest.progress import Progress, part
from ingest.store.identity import rebuild as rebuild_sample_keys
from pulshealth.backups import daily, encryption, endings, file, forgotten, making
from pulshealth.backups.file import BackupFailed
from pulshealth.backups.replaced import Replaced, read_store
from pulshealth.models import AlertCursor, BackupEvent, Delivery
from pulshealth.server import upgrade


class Restored(NamedTuple):
    data_from: datetime
    # The copy of the store that was replaced.
    aside: Path | None
    # None if the store that was replaced could not be read.
    report: endings.Report | None


def restore(path: Path, force: bool, progress: Progress, identity: Path | None = None) -> Restored:
    """`identity` is the key file for an encrypted backup."""
    # A SQLite store is replaced as a file. On PostgreSQL this is None, and the rows are replaced.
    store = store_file()
    with (
        making.as_backup_failure(path),
        holding("serving", wait=1) as alone,
        file.draft_beside(store or settings.PULS_DATA_DIR / "store") as draft,
    ):
        if not alone:
            raise BackupFailed("This store is in use. Stop the server, and any import, first.")
        data_from = _open(path, identity, draft, part(progress, 0, 0.5 if store else 0.1))
        has_data, replaced = _look_at_store()
        with snapshots.opened(draft) as database:
            _upgrade(database, path)
            if has_data and not force:
                raise BackupFailed(
                    "This store has data. Add --force to replace it; the old data is saved as a backup."
                )
            forgotten.reserve_ids_of_backups_note()
            report = endings.carry_over(replaced, data_from) if replaced else None
            _prepare()
            _log(path, data_from, replaced, report)
            if store:
                # SQLite finds samples by UUID in a key table, which a backup of PostgreSQL lacks.
                rebuild_sample_keys(database.connection)
                give_back_free_pages(database.connection)
        if store:
            aside = _replace_file(draft, store, has_data, part(progress, 0.5, 1))
        else:
            aside = _replace_tables(draft, has_data, part(progress, 0.1, 1))
    return Restored(data_from, aside, report)


def _open(path: Path, identity: Path | None, draft: Path, progress: Progress) -> datetime:
    if not encryption.is_encrypted(path):
        return file.unseal(path, draft, progress)
    encryption.decrypt(path, identity, draft, part(progress, 0, 0.6))
    return file.unseal_in_place(draft, path, part(progress, 0.6, 1))


def _look_at_store() -> tuple[bool, Replaced | None]:
    """Whether the store has data, and who has access to it. That is None if the file is damaged."""
    try:
        return upgrade.has_data(), read_store()
    except DatabaseError:
        if not store_file():
            raise
        return True, None


def _upgrade(database: Any, path: Path) -> None:
    executor = MigrationExecutor(database)
    if unknown := upgrade.unknown_migration(executor):
        raise BackupFailed(f"{path} is from a newer version ({unknown}). Upgrade the server first.")
    executor.migrate(executor.loader.graph.leaf_nodes())


def _prepare() -> None:
    for person in Person.objects.using(DRAFT).all():
        person.epoch = new_epoch()
        person.save(update_fields=["epoch"])
    # A link or a refresh token that has been used since, or a browser that has logged out, stays ended.
    assistants = Token.objects.using(DRAFT).filter(kind=Token.Kind.ASSISTANT, revoked_at=None)
    assistants.update(revoked_at=timezone.now(), revoked_by=endings.WHO)
    for model in (Invitation, Session, FailureBudget, AccessToken, AuthorizationCode):
        model._default_manager.using(DRAFT).all().delete()
    Job.objects.using(DRAFT).filter(kind=Job.Kind.IMPORT, state__in=Job.OPEN).update(
        state=Job.State.FAILED, error=gettext_noop("The uploaded file is not in a backup. Upload it again.")
    )
    _drop_old_news()
    _skip_used_ids()
    daily.waiting.using(DRAFT).delete()


def _log(path: Path, data_from: datetime, replaced: Replaced | None, report: endings.Report | None) -> None:
    """Log the backup, which was made before its own entry in the log was, and then the restore."""
    events = BackupEvent.objects.using(DRAFT)
    backup = events.create(
        kind=BackupEvent.Kind.MANUAL, file=str(path), same_disk=making.is_on_data_disk(path)
    )
    known: dict[str, Any] = {"created_at": data_from}
    newest_first = replaced.where(BackupEvent, file=str(path)) if replaced else []
    for event in newest_first:
        if event["kind"] != BackupEvent.Kind.RESTORE:
            known |= {name: event[name] for name in ("kind", "copy_ended_at", "copy_error") if name in event}
            break
    events.filter(pk=backup.pk).update(**known)
    events.create(kind=BackupEvent.Kind.RESTORE, file=str(path), data_from=data_from, report=report)


def _drop_old_news() -> None:
    """What was waiting to be checked or sent when the backup was made has been dealt with since."""
    Delivery.objects.using(DRAFT).update(next_try=None)
    last = Sample.objects.using(DRAFT).order_by("-pk").values_list("pk", flat=True).first() or 0
    for person in Person.objects.using(DRAFT).all():
        AlertCursor.objects.using(DRAFT).update_or_create(person=person, defaults={"sample_id": last})


def _skip_used_ids() -> None:
    """Later samples must get higher ids than deleted ones. A backup of PostgreSQL lacks its sequences."""
    used = Deletion.objects.using(DRAFT).aggregate(last=Max("after_id"))["last"]
    snapshots.skip_ids(Sample, used or 0)


def _replace_file(draft: Path, store: Path, has_data: bool, progress: Progress) -> Path | None:
    aside = None
    if has_data:
        with suppress(BackupFailed):
            aside = _back_up_aside(progress)
    connection.close()
    # If the old store is damaged, or there is no room for a backup of it, keep the file itself.
    name = f"before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}.sqlite3"
    kept = store.with_name(name) if has_data and not aside else None
    prepare_to_replace(store, keep_as=kept)
    file.publish(draft, store)
    return aside or kept


def _replace_tables(draft: Path, has_data: bool, progress: Progress) -> Path | None:
    aside = _back_up_aside(part(progress, 0, 0.4)) if has_data else None
    if newer := upgrade.unknown_migration(MigrationExecutor(connection)):
        raise BackupFailed(f"This store was written by a newer version ({newer}). Upgrade the server.")
    upgrade.apply_migrations()
    snapshots.into_postgres(draft, part(progress, 0.4 if aside else 0, 1))
    return aside


def _back_up_aside(progress: Progress) -> Path:
    aside = making.named_for_now(settings.PULS_DATA_DIR, "before-restore")
    making.back_up(aside, progress)
    return aside


def restore_advice(data_from: datetime) -> str:
    advice = gettext(
        "The backup was made on %(time)s UTC. Phones do not resend by themselves "
        "what this server has acknowledged, so on each phone, sync again everything from that time on. "
        "Phones paired after it must pair again, and later logins and sharing must be set up again. "
        "Assistants must log in again. "
        "People deleted since are back, and later imports need uploading again."
    )
    return advice % {"time": display.moment(from_datetime(data_from), "UTC", "{date}, {time}")}
