"""Builds the wheel, installs it in a clean environment as the Dockerfile does, and uses it from elsewhere."""

import gzip
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import requests

from tests.support.server import ROOT, USER, bearer, fresh_server

with tempfile.TemporaryDirectory() as folder, fresh_server() as server:
    venv = Path(folder, "venv")
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    pip = [venv / "bin/pip", "-qq"]
    server.env.pop("PYTHONPATH", None)
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True, env=server.env)
    install = [*pip, "install", "--requirement", ROOT / "requirements.txt", *Path(folder).glob("*.whl")]
    subprocess.run(install, check=True, env=server.env)

    server.program = [str(venv / "bin/pulshealth")]
    server.start()
    batch = gzip.compress((ROOT / "fixtures/example-batch.ndjson").read_bytes())
    phone = bearer(server.token("device", USER)) | {"Content-Encoding": "gzip"}
    assert requests.post(f"{server.url}/v1/batches", batch, headers=phone).json()["accepted"] == 4
    types = requests.get(f"{server.url}/v1/catalog/types", headers=bearer(server.token("read", USER)))
    assert len(types.json()["types"]) == 4

    admin = server.admin_session()
    for page in ("/admin/people/1/", "/docs"):
        files = re.findall(r'"(/static/[^"]+)"', admin.get(server.url + page).text)
        assert len(files) > 2
        assert all(requests.get(server.url + name).ok for name in files)
print("the installed wheel serves the sync routes, the API and the console")
