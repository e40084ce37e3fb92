"""A file or folder that was given to import, with the files that it holds."""

import zipfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ingest.files.archives import limits
from ingest.files.members import Member


class Given(NamedTuple):
    # An upload has lost its name, so only the content can tell its kind.
    path: Path
    # "zip" or "folder". None for any other file.
    container: str | None
    # The files in a zip, or in the first two levels of a folder. Any other file is its own only member.
    members: list[Member]


def look_inside(path: Path, stack: ExitStack) -> Given:
    """List the members. They can be opened until `stack` is closed."""
    if path.is_dir():
        return Given(path, "folder", members_in(path, "*") + members_in(path, "*/*"))
    if not zipfile.is_zipfile(path):
        return Given(path, None, [_on_disk(path)])
    with path.open("rb") as zip_file:
        limits.check_directory(zip_file)
    return Given(path, "zip", members_of_zip(stack.enter_context(zipfile.ZipFile(path))))


def members_of_zip(archive: zipfile.ZipFile) -> list[Member]:
    """Its files, without the entries for folders."""
    members = []
    for info in archive.infolist():
        name = info.filename.replace("\\", "/")
        if not name.endswith("/"):
            members.append(Member(PurePosixPath(name), info.file_size, partial(archive.open, info)))
    return members


def members_in(folder: Path, pattern: str) -> list[Member]:
    """The matching files, except symbolic links that lead out of the folder."""
    members = []
    for file in folder.glob(pattern):
        if file.is_file() and file.resolve().is_relative_to(folder.resolve()):
            members.append(_on_disk(file))
    return members


def _on_disk(file: Path) -> Member:
    return Member(PurePosixPath(file), file.stat().st_size, lambda: file.open("rb"))
