"""Builds deploy/Dockerfile with buildah on a base made from Debian, serves it, and syncs a batch to it.

Needs root, buildah and debootstrap. The server runs in a chroot, on this machine's network.
"""

import json
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import debian_base
import psutil
from installed import check_serving

from tests.support.server import ROOT, Server


def twice_if_need_be(step, *arguments):
    """For the steps that download, which may fail by chance."""
    try:
        step(*arguments)
    except subprocess.CalledProcessError as error:
        print(f"{error} Trying once more.", flush=True)
        step(*arguments)


def output(*command):
    return subprocess.check_output(command, text=True).strip()


@contextmanager
def scratch_folder():
    """In memory where that is allowed, since writing and deleting the images takes minutes on a slow disk."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        in_memory = subprocess.run(["mount", "-t", "tmpfs", "tmpfs", name]).returncode == 0
        try:
            # User 1000 must be able to reach the container's files.
            Path(name).chmod(0o711)
            yield Path(name)
        finally:
            if in_memory:
                subprocess.run(["umount", "--recursive", "--lazy", name])


def copy_clone(context):
    """Copies the tracked files, since other checks write to the clone meanwhile."""
    for name in output("git", "-C", ROOT, "ls-files").splitlines():
        (context / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, context / name)


def check_private_files_stay_out(buildah, context):
    private = [".env", "deploy/.env", "deploy/data/pulshealth.sqlite3", "backups/daily.backup"]
    for name in private:
        (context / name).parent.mkdir(exist_ok=True)
        (context / name).write_text("made up")
    container = output(*buildah, "from", "scratch")
    output(*buildah, "copy", "--contextdir", context, container, context, "/")
    copied = Path(output(*buildah, "mount", container))
    assert (copied / "pyproject.toml").exists()
    leaked = [name for name in private if (copied / name).exists()]
    assert not leaked, leaked


def build(buildah, context, root):
    dockerfile = context / "deploy/Dockerfile"
    (base,) = set(re.findall(r"^FROM (\S+)", dockerfile.read_text(), re.MULTILINE))
    twice_if_need_be(debian_base.make, root)
    container = output(*buildah, "from", "scratch")
    output(*buildah, "add", container, root, "/")
    output(*buildah, "config", "--env", f"PATH={debian_base.PATH}", container)
    output(*buildah, "commit", "--quiet", "--rm", container, base)
    options = ["--isolation", "chroot", "--pull-never", "--tag", "pulshealth", "--file", dockerfile]
    twice_if_need_be(subprocess.check_call, [*buildah, "build", *options, context])


def serve_and_sync(buildah, server):
    image = json.loads(output(*buildah, "inspect", "--type", "image", "pulshealth"))["OCIv1"]["config"]
    assert image["Cmd"] == ["serve"]
    assert "PULS_BIND=0.0.0.0:8080" in image["Env"]
    container = output(*buildah, "from", "--pull-never", "pulshealth")
    # This takes the user, the volumes and the settings from the image, but not the command.
    run = [*buildah, "run", "--isolation", "chroot", "--env", f"PULS_BIND=127.0.0.1:{server.port}"]
    run += [container, "--"]
    server.program = [*run, *image["Entrypoint"]]
    try:
        check_serving(server.start())
        server.command("backup", "/backups/first.backup")
        owners = output(*run, "stat", "--format", "%u", "/data/pulshealth.sqlite3", "/backups/first.backup")
        assert owners.split() == ["1000", "1000"]
        assert output(*run, "rclone", "version").startswith("rclone")
    finally:
        # buildah starts the server in a session of its own, which `kill` does not reach.
        with suppress(psutil.NoSuchProcess):
            for process in server.processes():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        server.kill()


with scratch_folder() as folder:
    # vfs only copies files, so it works on any file system.
    buildah = ["buildah", "--storage-driver", "vfs", "--root", folder / "images", "--runroot", folder / "run"]
    copy_clone(folder / "clone")
    check_private_files_stay_out(buildah, folder / "clone")
    build(buildah, folder / "clone", folder / "debian")
    serve_and_sync(buildah, Server(folder))
print("the image serves the sync routes, the API and the console, and makes a backup")
