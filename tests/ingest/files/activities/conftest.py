import pytest

from tests.support.exports import import_path


@pytest.fixture
def upload(person, tmp_path):
    """Imports these bytes from a file whose name says nothing."""

    def import_bytes(content):
        (tmp_path / "upload").write_bytes(content)
        return import_path(person, tmp_path / "upload")

    return import_bytes
