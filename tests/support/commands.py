"""Runs commands, and the manual's examples, against a real server."""

import os
import re
import subprocess

from tests.support.server import ROOT


def refusal(server, *args):
    done = server.command(*args, check=False)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def example(containing):
    blocks = re.findall(
        r"^```\w+\n(.*?)^```", (ROOT / "docs/connect.md").read_text(), re.DOTALL | re.MULTILINE
    )
    (found,) = [block for block in blocks if containing in block]
    return found


def run(server, *command):
    env = os.environ | {"SERVER": server.url, "TOKEN": "shared-read"}
    subprocess.run(command, env=env, cwd=server.folder, check=True)
