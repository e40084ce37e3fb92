"""Every setting in deploy/.env reaches the server. The arguments are the compose command."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.server import ROOT, SETTING_NAMES

(RECIPE,) = re.findall(r"^PULS_BACKUP_COMMAND=(.*)", (ROOT / "docs/backups.md").read_text(), re.MULTILINE)
FOLDERS = ("PULS_DATA_DIR", "PULS_BACKUP_DIR")
SETTINGS = {name: f"made-up-{number}" for number, name in enumerate(SETTING_NAMES)} | {
    "PULS_DATA_DIR": "/srv/health",
    "PULS_BACKUP_DIR": "/mnt/backups",
    "PULS_BIND": "127.0.0.1:9000",
    "PULS_BACKUP_COMMAND": RECIPE,
}


def configuration(files, **settings):
    """Returns what Compose makes of the files. The clone's folder is given as /clone."""
    with tempfile.TemporaryDirectory() as folder:
        deploy = shutil.copytree(ROOT / "deploy", Path(folder) / "deploy")
        lines = {"POSTGRES_PASSWORD": "secret", "COMPOSE_FILE": ":".join(files), **settings}
        (deploy / ".env").write_text("".join(f"{name}={value}\n" for name, value in lines.items()))
        env = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        command = [*sys.argv[1:], "config", "--format", "json"]
        done = subprocess.run(command, cwd=deploy, env=env, capture_output=True, text=True)
    if done.returncode:
        raise ValueError(done.stderr)
    # It prints a dollar sign doubled.
    return json.loads(done.stdout.replace("$$", "$").replace(folder, "/clone"))


def check_folders(base, data, backups, expected):
    """`expected` has the source and the target of each mount. The server must use those targets."""
    server = configuration([base], PULS_DATA_DIR=data, PULS_BACKUP_DIR=backups)["services"]["server"]
    mounts = []
    for name, volume in zip(FOLDERS, server["volumes"], strict=True):
        assert volume["target"].startswith("/"), volume
        assert server["environment"][name].startswith("/"), name
        assert Path(server["environment"][name]).resolve() == Path(volume["target"]).resolve()
        mounts.append((volume["source"].rstrip("/"), volume["target"]))
    assert mounts == expected, mounts


def check_bare_name_is_refused(base, name, value):
    """Compose would take it for a volume, and leave the folder of that name empty."""
    try:
        configuration([base], **{name: value})
    except ValueError as error:
        assert value in str(error), error
    else:
        raise AssertionError(f"{name}={value} was accepted")


for base, own in (("compose.sqlite.yaml", ()), ("compose.yaml", ("DATABASE_URL",))):
    server = configuration([base], **SETTINGS)["services"]["server"]
    lost = {name for name, value in SETTINGS.items() if server["environment"].get(name) != value}
    assert lost == {"PULS_BIND", *FOLDERS, *own}, (base, lost)
    assert [(port["host_ip"], port["published"]) for port in server["ports"]] == [("127.0.0.1", "9000")]

    check_folders(base, "", "", [("data", "/data"), ("backups", "/backups")])
    check_folders(base, "/srv/health", "/mnt/copies", [("/srv/health",) * 2, ("/mnt/copies",) * 2])
    inside, beside = ("/clone/deploy/data", "/relative/.../data"), ("/clone/data", "/relative/..../data")
    check_folders(base, "./data", "../data", [inside, beside])
    check_folders(base, "", "./data", [("data", "/data"), inside])
    check_bare_name_is_refused(base, "PULS_DATA_DIR", "data")
    check_bare_name_is_refused(base, "PULS_BACKUP_DIR", "backups")

    whole = configuration([base, "compose.https.yaml"], PULS_HOST="health.example.net")
    server = whole["services"]["server"]
    assert not server.get("ports") and server["healthcheck"]
    assert server["environment"]["PULS_PUBLIC_URL"] == "https://health.example.net"
    assert bool(server["environment"]["DATABASE_URL"]) == bool(own)
    # Other names would leave an installation's data behind.
    names = {volume["name"] for volume in whole["volumes"].values()}
    assert {"deploy_data", "deploy_backups", *["deploy_postgres"] * len(own)} <= names
print(f"compose: {len(SETTINGS)} settings take effect")
