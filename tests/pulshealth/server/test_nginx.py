import gzip
import os
import re
import shutil
import subprocess

import pytest
import requests

from tests.support import factories as f
from tests.support.clients import ndjson
from tests.support.engines import any_engine
from tests.support.server import PASSWORD, ROOT, free_port
from tests.support.state import eventually

NGINX = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
FRAME = "daemon off; master_process off; pid nginx.pid; events {{}} http {{ {temporary} {example} }}"


@pytest.mark.skipif(not NGINX or not shutil.which("openssl"), reason="needs nginx and openssl")
@any_engine
def test_the_example_serves_everything_over_https_under_a_prefix(server, tmp_path):
    port = free_port()
    base = f"https://localhost:{port}/puls"
    keys = "-keyout privkey.pem -out fullchain.pem -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    subprocess.run(f"openssl req -x509 -newkey rsa:2048 -nodes {keys}".split(), cwd=tmp_path, check=True)
    example = (ROOT / "deploy/nginx.conf").read_text().replace("listen 443", f"listen 127.0.0.1:{port}")
    example = example.replace("/etc/ssl/health.example.net", str(tmp_path)).replace(
        ":8080", f":{server.port}"
    )
    temporary = "".join(
        f"{name}_temp_path {name};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(FRAME.format(temporary=temporary, example=example))
    server.env |= {"PULS_PUBLIC_URL": base, "TRUST_PROXY_HEADERS": "true"}
    server.start()
    client = requests.Session()
    client.trust_env, client.verify = False, str(tmp_path / "fullchain.pem")

    with subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            eventually((tmp_path / "nginx.pid").exists)
            batch = gzip.compress(
                ndjson(*(f.quantity(1, metadata={"a": os.urandom(1500).hex()}) for _ in range(1000)))
            )
            assert len(batch) > 1_500_000
            headers = {"Authorization": "Bearer shared-sync", "Content-Encoding": "gzip"}
            assert client.post(f"{base}/v1/batches", batch, headers=headers).json()["accepted"] == 1000

            asked = {
                "dataset": "samples",
                "format": "csv",
                "type": f.STEPS,
                "start": f.T0,
                "end": f.T0 + f.DAY,
            }
            export = client.get(
                f"{base}/v1/export", params=asked, headers={"Authorization": "Bearer shared-read"}
            )
            assert (len(export.text.splitlines()), export.headers["Transfer-Encoding"]) == (1001, "chunked")
            assert client.get(f"{base}/openapi.json").json()["servers"] == [{"url": base}]

            client.get(link := server.setup_link())
            form = {"username": "admin", "password1": PASSWORD, "password2": PASSWORD}
            home = client.post(
                link, form | {"csrfmiddlewaretoken": client.cookies["csrftoken"]}, headers={"Referer": link}
            )
            assert home.url == f"{base}/admin/"
            pages = home.text + client.get(f"{base}/admin/people/1/").text + client.get(f"{base}/docs").text
            links = set(re.findall(r'(?:href|src|data-url)="(/[^"]*)"', pages))
            assert len(links) > 20 and all(link.startswith("/puls/") for link in links)
            assert all(
                client.get(f"https://localhost:{port}{link}").ok for link in links if "/static/" in link
            )
        finally:
            nginx.terminate()
