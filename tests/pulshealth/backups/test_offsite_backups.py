"""Encrypted backups, copying them away, and the Backups page."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import psutil
import pytest
from django.core.management import call_command
from django.db.models import F

from pulshealth import config
from pulshealth.alerts.server_notices import backup_notices
from pulshealth.backups import copying, daily, encryption, file, making, older
from pulshealth.backups.file import BackupFailed
from pulshealth.models import BackupEvent
from tests.support import factories as f
from tests.support.clients import fetch, ndjson, upload
from tests.support.commands import refusal
from tests.support.console import words
from tests.support.engines import any_engine
from tests.support.routes import every_route
from tests.support.server import ROOT, USER, fresh_server
from tests.support.state import eventually

pytestmark = any_engine

committing = pytest.mark.django_db(transaction=True)
needs_programs = pytest.mark.skipif(
    not (shutil.which("age") and shutil.which("rclone")), reason="needs age and rclone"
)
PAGE = "/admin/pulshealth/backupevent/"


@pytest.fixture
def folder(person, settings, tmp_path):
    settings.PULS_BACKUP_DIR, settings.PULS_BACKUP_KEEP = tmp_path / "backups", 2
    return settings.PULS_BACKUP_DIR


@pytest.fixture
def key(tmp_path, settings, capsys):
    call_command("backup_key")
    said = capsys.readouterr()
    (path := tmp_path / "key.txt").write_text(said.out)
    settings.PULS_BACKUP_RECIPIENT = config.age_recipients(said.err.partition("PULS_BACKUP_RECIPIENT=")[2])
    return path


def python(code):
    return [sys.executable, "-c", code]


@committing
@needs_programs
def test_age_opens_it_with_either_key_and_no_plain_byte_enters_the_folder(folder, key, settings, tmp_path):
    def look(done):
        starts.update(path.read_bytes()[:6] for path in folder.iterdir())

    subprocess.run(["age-keygen", "-o", second := tmp_path / "second"], check=True, capture_output=True)
    settings.PULS_BACKUP_RECIPIENT += re.findall(r"age1\w+", second.read_text())
    starts, path = set(), making.named_for_now(folder, "daily")
    making.back_up(path, look)
    assert starts == {b"", b"age-en"} and list(folder.iterdir()) == [path]
    assert not list(settings.PULS_DATA_DIR.glob(".puls-*"))
    for identity in (key, second):
        subprocess.run(["age", "-d", "-i", identity, "-o", tmp_path / "plain", path], check=True)
        file.verify(tmp_path / "plain")


def test_a_write_that_fails_at_the_very_end_is_noticed(key, tmp_path):
    (plain := tmp_path / "plain").write_bytes(b"x" * 5000)
    with pytest.raises(OSError, match="No space"):
        encryption.encrypt(plain, Path("/dev/full"), lambda done: None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_as_any_editor_saves_it(key, tmp_path, encoding):
    (plain := tmp_path / "plain").write_bytes(b"made-up")
    encryption.encrypt(plain, tmp_path / "sealed", lambda done: None)
    key.write_text(key.read_text().lower(), encoding=encoding, newline="\r\n")
    encryption.decrypt(tmp_path / "sealed", key, tmp_path / "opened", lambda done: None)
    assert (tmp_path / "opened").read_bytes() == b"made-up"


def test_a_private_key_is_refused_as_a_recipient_and_not_repeated(key):
    with pytest.raises(ValueError, match="public keys") as error:
        config.age_recipients(key.read_text().split()[-1])
    assert "SECRET" not in str(error.value)


@committing
def test_encrypted_backups_replace_plain_ones_but_no_strangers_file(folder, key):
    folder.mkdir()
    for name in ("daily-20200101-000000.backup", "daily-20210101-000000.backup.age"):
        (folder / name).touch()
        BackupEvent.objects.create(kind="daily", file=str(folder / name))
    BackupEvent.objects.update(created_at=F("created_at") - timedelta(2))
    daily.back_up_if_due()
    assert [path.suffix for path in folder.iterdir()] == [".age"] * 2
    (other := folder / "letters.age").write_bytes(b"age-encryption.org/v1\n")
    with pytest.raises(BackupFailed, match="left alone"):
        making.back_up(other)


@committing
def test_no_plain_file_leaves_once_a_recipient_is_set(folder, console, request, settings, tmp_path):
    daily.back_up_if_due()
    (plain,) = folder.iterdir()
    content, link = plain.read_bytes(), f"/admin/backups/{BackupEvent.objects.get().pk}/download/"
    (strangers := folder / "daily-20200101-000000.backup").write_bytes(content)
    key = request.getfixturevalue("key")
    (away := tmp_path / "away").mkdir()
    settings.PULS_BACKUP_COMMAND = ["cp", "-t", str(away)]
    copying.copy_if_due()
    assert not list(away.iterdir()) and console.get(link).status_code == 404

    older.encrypt_all()
    copying.copy_if_due()
    (copy,) = away.iterdir()
    assert sorted(folder.iterdir()) == [strangers, folder / f"{plain.name}.age"]
    encryption.decrypt(copy, key, tmp_path / "opened", lambda done: None)
    assert (tmp_path / "opened").read_bytes() == content
    assert b"".join(console.get(link).streaming_content) == copy.read_bytes()


@committing
def test_a_backup_holds_no_session(folder, console):
    daily.back_up_if_due()
    (backup,) = folder.iterdir()
    assert console.session.session_key.encode() not in backup.read_bytes()
    assert console.get("/admin/").status_code == 200


@committing
def test_the_command_gets_the_path_once_without_a_shell_or_secrets(folder, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("PULS_TOKEN", "made-up")
    monkeypatch.setenv("DATABASE_URL", "made-up")
    secrets = "os.getenv('PULS_TOKEN') or os.getenv('DATABASE_URL')"
    code = f"import json, os, sys; json.dump([sys.argv[2:], {secrets}], open(sys.argv[1], 'a'))"
    settings.PULS_BACKUP_COMMAND = config.command_line(
        shlex.join([*python(code), str(tmp_path / "said")]) + " $HOME;"
    )
    daily.back_up_if_due()
    for _ in range(2):
        copying.copy_if_due()
    assert json.loads((tmp_path / "said").read_text()) == [["$HOME;", BackupEvent.objects.get().file], None]
    assert [notice.tone for notice in backup_notices()] == ["good"]


@committing
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (python("raise SystemExit('no such remote')"), "status 1: no such remote"),
        (["no-such-program"], "could not be started"),
    ],
)
def test_a_failed_copy_warns_and_is_tried_again(folder, settings, command, cause):
    settings.PULS_BACKUP_COMMAND = command
    daily.back_up_if_due()
    copying.copy_if_due()
    settings.PULS_BACKUP_COMMAND = ["true"]
    copying.copy_if_due()
    assert [cause in notice.detail for notice in backup_notices() if notice.rule == "backup"] == [True]
    BackupEvent.objects.update(copy_ended_at=F("copy_ended_at") - timedelta(hours=1))
    copying.copy_if_due()
    assert not any(notice.rule for notice in backup_notices())


@committing
def test_a_command_that_hangs_is_ended_with_its_children(folder, settings, tmp_path):
    settings.PULS_BACKUP_COMMAND = ["sh", "-c", f"sleep 600 & echo $! > {tmp_path / 'pid'}; wait"]
    settings.PULS_BACKUP_COMMAND_SECONDS = 1
    daily.back_up_if_due()
    copying.copy_if_due()
    assert "stopped after 1 seconds" in BackupEvent.objects.get().copy_error
    pid = int((tmp_path / "pid").read_text())
    eventually(lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie", 5)


@committing
def test_back_up_now_and_download(folder, console):
    daily.back_up_if_due()
    for _ in range(2):
        assert "A backup is being made" in words(console.post(PAGE, follow=True))
    daily.back_up_if_asked()
    daily.back_up_if_asked()
    asked, _ = sorted(folder.iterdir())
    link, _ = re.findall(r'href="(/admin/backups/\d+/download/)"', console.get(PAGE).text)
    assert b"".join(console.get(link).streaming_content) == asked.read_bytes()
    asked.write_text("something else")
    assert console.get(link).status_code == 404
    asked.unlink()
    assert "No longer there" in words(console.get(PAGE))


@needs_programs
def test_the_drill(server, tmp_path):
    """Sync, back up, copy away, lose everything, restore, reconcile, and compare."""

    def answers(server):
        routes = every_route(early)
        del routes["/v1/users"], routes["/v1/changes"], routes["/v1/summary"], routes["/v1/fhir"]
        return {path: fetch(server, "shared-read", path, **params).text for path, params in routes.items()}

    made = server.command("backup_key")
    (key := tmp_path / "key.txt").write_text(made.stdout)
    (recipe,) = re.findall(r"^PULS_BACKUP_COMMAND=.*", (ROOT / "docs/backups.md").read_text(), re.MULTILINE)
    lines = [made.stderr.splitlines()[-1], recipe.replace("offsite:pulshealth", str(tmp_path / "away"))]
    (server.folder / ".env").write_text("\n".join(lines))
    del server.env["PULS_BACKUP_RECIPIENT"], server.env["PULS_BACKUP_COMMAND"]
    token, admin = server.token("device", USER), server.start().admin_session()
    early, late = (
        [*f.one_of_everything(), regretted := f.quantity(7)],
        [f.quantity(30), f.quantity(70, type=f.WEIGHT)],
    )
    assert upload(server, token, ndjson(*sorted(early, key=lambda line: "uuid" not in line))).ok
    admin.post(server.url + PAGE, {"csrfmiddlewaretoken": admin.cookies["csrftoken"]}).raise_for_status()
    eventually(lambda: "Copied away on" in admin.get(server.url + PAGE).text)
    assert upload(server, token, ndjson(*late, f.deletion(regretted))).ok
    before = answers(server)
    server.kill()
    shutil.rmtree(server.data)

    (backup,) = (tmp_path / "away").iterdir()
    (wrong := tmp_path / "wrong.txt").write_text(encryption.new_key()[0])
    (cut := tmp_path / "cut").write_bytes(backup.read_bytes()[:-9])
    with fresh_server(PULS_API_TOKEN="shared-read") as new:
        assert "--identity KEYFILE. Nothing was changed" in refusal(new, "restore", backup)
        assert "is not one that opens" in refusal(new, "restore", backup, "--identity", wrong)
        assert "damaged or cut short" in refusal(new, "restore", cut, "--identity", key)
        assert not list(new.data.glob(".puls-*"))
        said = new.command("restore", backup, "--identity", key).stdout
        assert "deleted since are back, and later imports need uploading again" in said
        new.start()
        gone = {line["deleted"]["uuid"] for line in early if "deleted" in line} | {regretted["uuid"]}
        for type in (f.STEPS, f.WEIGHT):
            own = {s["uuid"]: s for s in early + late if s.get("type") == type and s["uuid"] not in gone}
            asked = {"type": type, "from": f.T0, "to": f.T0 + f.DAY}
            theirs = set(map(str.upper, fetch(new, token, "/v1/uuids", **asked).json()["uuids"]))
            extra = [f.deletion({"uuid": uuid, "type": type}) for uuid in theirs - own.keys()]
            assert upload(new, token, ndjson(*(own[uuid] for uuid in own.keys() - theirs), *extra)).ok
        assert answers(new) == before
