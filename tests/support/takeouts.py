"""Reads a takeout, and sends it to a server."""

import io
import zipfile


def batches(content):
    packed = zipfile.ZipFile(io.BytesIO(content))
    return [packed.read(name) for name in sorted(packed.namelist()) if name.endswith(".gz")]


def post_all(phone, content):
    for batch in batches(content):
        response = phone.post(batch, {"Content-Encoding": "gzip"})
        assert response.status_code == 200, response.content
