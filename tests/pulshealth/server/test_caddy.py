import os
import shutil
import subprocess
from contextlib import suppress
from http.client import HTTPSConnection
from ssl import create_default_context

import pytest
import requests

from tests.support import factories as f
from tests.support.clients import ndjson
from tests.support.engines import any_engine
from tests.support.server import PASSWORD, ROOT, free_port, submit
from tests.support.state import eventually

OPTIONS = (
    "{\nadmin off\ndefault_bind 127.0.0.1\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\n}\n"
)


@pytest.mark.skipif(not shutil.which("caddy"), reason="needs caddy")
@any_engine
def test_the_recipe_publishes_the_api_and_keeps_the_console_private(server, tmp_path):
    port, home_port = free_port(), free_port()
    public, console = f"https://localhost:{port}", f"http://127.0.0.1:{home_port}"
    recipe = (ROOT / "deploy/Caddyfile.private-console").read_text()
    for old, new in {
        "health.example.net": f"localhost:{port}",
        ":8081 {": f":{home_port} {{",
        ":8080 {": f":{server.port} {{",
    }.items():
        recipe = recipe.replace(old, new)
    (tmp_path / "Caddyfile").write_text(OPTIONS + recipe)
    server.env |= {"PULS_PUBLIC_URL": public, "PULS_CONSOLE_URL": console, "TRUST_PROXY_HEADERS": "true"}
    server.start()
    client = requests.Session()
    client.trust_env, client.verify = False, str(tmp_path / "caddy/pki/authorities/local/root.crt")

    def is_up():
        with suppress(OSError):
            return client.get(f"{public}/healthz").ok

    def status_of(raw_path):
        """requests would tidy the path first."""
        connection = HTTPSConnection("localhost", port, context=create_default_context(cafile=client.verify))
        connection.request("GET", raw_path)
        return connection.getresponse().status

    home = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(tmp_path))
    with subprocess.Popen(["caddy", "run"], cwd=tmp_path, env=os.environ | home) as caddy:
        try:
            eventually(is_up)
            sync, read = ({"Authorization": f"Bearer shared-{kind}"} for kind in ("sync", "read"))
            assert (
                client.post(f"{public}/v1/batches", ndjson(f.quantity(1)), headers=sync).json()["accepted"]
                == 1
            )
            profile = client.get(f"{public}/v1/profile", headers=read)
            assert (profile.status_code, profile.headers["Strict-Transport-Security"]) == (
                200,
                "max-age=31536000",
            )
            assert client.get(f"{public}/v1/senders/health-connect/settings").status_code == 200
            assert client.post(f"{public}/mcp", json={}).status_code == 401
            found = client.get(f"{public}/.well-known/oauth-authorization-server/oauth").json()
            assert found["authorization_endpoint"].startswith(f"{console}/admin/")
            app = {"client_name": "Assistant", "redirect_uris": ["https://assistant.example/back"]}
            assert client.post(found["registration_endpoint"], json=app).status_code == 201
            assert client.post(found["token_endpoint"], {}).status_code in (400, 401)
            private = [
                found["authorization_endpoint"].removeprefix(console),
                "/",
                "/admin/login/",
                "/docs",
                "/static/console/console.css",
                "/%61dmin/login/",
            ]
            private += [
                "/v1/../admin/login/",
                "/admin/../v1/profile",
                "/mcp/../admin/login/",
                "//admin/login/",
            ]
            assert [path for path in private if status_of(path) != 404] == []

            assert server.setup_link().startswith(f"{console}/admin/welcome/")
            admin = submit(server.setup_link(), username="admin", password1=PASSWORD, password2=PASSWORD)
            assert f'value="{public}"' in admin.get(f"{console}/admin/accounts/token/pair/").text
        finally:
            caddy.terminate()


def test_no_hsts_without_an_https_address(client, db, settings):
    settings.PULS_PUBLIC_URL = "http://nas.local:8080"
    assert "Strict-Transport-Security" not in client.get("/admin/login/")
