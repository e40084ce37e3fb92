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
SETTINGS = {name: f"made-up-{number}" for number, name in enumerate(SETTING_NAMES)} | {
    "PULS_DATA_DIR": "/srv/health",
    "PULS_BACKUP_DIR": "/mnt/backups",
    "PULS_BIND": "127.0.0.1:9000",
    "PULS_BACKUP_COMMAND": RECIPE,
}


def configuration(files, **settings):
    with tempfile.TemporaryDirectory() as folder:
        deploy = shutil.copytree(ROOT / "deploy", Path(folder) / "deploy")
        lines = {"POSTGRES_PASSWORD": "secret", "COMPOSE_FILE": ":".join(files), **settings}
        (deploy / ".env").write_text("".join(f"{name}={value}\n" for name, value in lines.items()))
        env = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        said = subprocess.check_output([*sys.argv[1:], "config", "--format", "json"], cwd=deploy, env=env)
    # It prints a dollar sign doubled.
    return json.loads(said.replace(b"$$", b"$"))


for base, own in (("compose.sqlite.yaml", ()), ("compose.yaml", ("DATABASE_URL",))):
    server = configuration([base], **SETTINGS)["services"]["server"]
    lost = {name for name, value in SETTINGS.items() if server["environment"].get(name) != value}
    assert lost == {"PULS_BIND", *own}, (base, lost)
    assert [(port["host_ip"], port["published"]) for port in server["ports"]] == [("127.0.0.1", "9000")]
    assert [volume["source"] for volume in server["volumes"]] == ["/srv/health", "/mnt/backups"]

    whole = configuration([base, "compose.https.yaml"], PULS_HOST="health.example.net")
    server = whole["services"]["server"]
    assert not server.get("ports") and server["healthcheck"]
    assert server["environment"]["PULS_PUBLIC_URL"] == "https://health.example.net"
    assert bool(server["environment"]["DATABASE_URL"]) == bool(own)
    # Other names would leave an installation's data behind.
    names = {volume["name"] for volume in whole["volumes"].values()}
    assert {"deploy_data", "deploy_backups", *["deploy_postgres"] * len(own)} <= names
print(f"compose: {len(SETTINGS)} settings take effect")
