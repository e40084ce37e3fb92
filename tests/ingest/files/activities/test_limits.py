"""Archives nest, and are refused past their limits."""

import gzip
import struct
import subprocess
import sys

import pytest

from ingest.files.activities import recording
from ingest.files.archives import limits, walking
from ingest.files.errors import BadExport
from ingest.models import Workout
from tests.support import workout_files as files


def nested(depth):
    content = gzip.compress(files.run())
    for _ in range(depth - 1):
        content = files.zipped({"inner": content})
    return content


def test_four_archives_deep_is_read_and_five_is_refused(upload):
    upload(nested(4))
    assert Workout.objects.count() == 1
    with pytest.raises(BadExport, match="more than 4 deep"):
        upload(nested(5))


@pytest.mark.parametrize(
    ("module", "limit", "value", "words"),
    [
        (limits, "MAX_MEMBERS", 2, "limit of 2 files"),
        (limits, "MAX_UNPACKED_BYTES", 3_000, "unpacks to more"),
        (limits, "MAX_INNER_ZIP_BYTES", 100, "A zip inside the archive is larger"),
        (limits, "MAX_DIRECTORY_BYTES", 10, "list of files is larger"),
    ],
)
def test_a_limit_counts_inner_archives_too(upload, monkeypatch, module, limit, value, words):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(BadExport, match=words):
        upload(nested(4))


@pytest.mark.parametrize(("module", "limit"), [(walking, "MAX_FILE_BYTES"), (recording, "MAX_POINTS")])
@pytest.mark.parametrize("file", [files.run(), files.tcx(), files.gpx(range(50))], ids=["fit", "tcx", "gpx"])
def test_a_workouts_file_has_limits_of_its_own(upload, monkeypatch, module, limit, file):
    monkeypatch.setattr(module, limit, 10)
    with pytest.raises(BadExport, match="the limit of"):
        upload(gzip.compress(file))


READ_UNDER_A_CAP = """
import pathlib, resource, sys
import django, psutil
django.setup()
from ingest.files.errors import BadExport
from ingest.files.kinds import open_file
cap = psutil.Process().memory_info().vms + 100 * 10**6
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    try:
        with open_file(path) as opened:
            list(opened.parser("UTC", {}).slices())
    except BadExport as error:
        print(error)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_files_that_would_fill_the_memory_are_refused_under_a_cap(tmp_path):
    def gigabyte(start, filler):
        return gzip.compress(start) + gzip.compress(filler * (10**6 // len(filler))) * 1000

    directory = (b"PK\x01\x02" + bytes(42)) * 800_000
    # The zip claims to have a single file.
    end = struct.pack("<4s4H2IH", b"PK\x05\x06", 0, 0, 1, 1, len(directory), 0, 0)
    hostile = [
        (directory + end, "limit of 200,000 files"),
        (gigabyte(b"<gpx><name>", b"x"), "limit of 150 MB"),
        (gigabyte(b'<gpx a="', b"x"), "damaged"),
        (gigabyte(b"<gpx>", b"<a>"), "damaged"),
        (gigabyte(b"<gpx><trk>", b"<trkpt><time>2024-06-10</time></trkpt>"), "limit of 200,000 points"),
    ]
    for number, (content, _) in enumerate(hostile):
        (tmp_path / str(number)).write_bytes(content)
    command = [sys.executable, "-c", READ_UNDER_A_CAP, tmp_path]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    for line, (_, words) in zip(said, hostile, strict=True):
        assert words in line
