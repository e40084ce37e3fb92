"""What an installed server must do, whether it came from the wheel or the image."""

import gzip
import re

import requests

from tests.support.server import ROOT, USER, bearer


def check_serving(server):
    """Syncs a batch to a new server, reads it back, and loads pages with their files and translations."""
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
    # Django's own catalogs lack these words.
    for language, words in (("de", "Medikamente"), ("es", "Medicamentos")):
        page = admin.get(f"{server.url}/admin/people/1/medicines/", headers={"Accept-Language": language})
        assert words in page.text
