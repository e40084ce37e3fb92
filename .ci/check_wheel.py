"""Builds the wheel, installs it in a clean environment as the Dockerfile does, and uses it from elsewhere."""

import subprocess
import sys
import tempfile
from pathlib import Path

from installed import check_serving

from tests.support.server import ROOT, fresh_server

with tempfile.TemporaryDirectory() as folder, fresh_server() as server:
    venv = Path(folder, "venv")
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    pip = [venv / "bin/pip", "-qq"]
    server.env.pop("PYTHONPATH", None)
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True, env=server.env)
    install = [*pip, "install", "--requirement", ROOT / "requirements.txt", *Path(folder).glob("*.whl")]
    subprocess.run(install, check=True, env=server.env)

    server.program = [str(venv / "bin/pulshealth")]
    check_serving(server.start())
print("the installed wheel serves the sync routes, the API and the console")
