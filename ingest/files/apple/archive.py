"""An export's files, whether it comes as the zip, its unpacked folder or the bare XML."""

import re
from pathlib import Path, PurePosixPath
from typing import ClassVar

from django.utils.translation import gettext

from ingest.files.apple.parser import ExportParser
from ingest.files.errors import BadExport
from ingest.files.given import Given, members_in
from ingest.files.members import HEAD_BYTES, ROOT, ExportFiles, Member, route_key

MAX_XML_BYTES = 64 * 10**9
MAX_XML_FILES = 100
_FOLDERS = {"workout-routes": ".gpx", "electrocardiograms": ".csv", "clinical-records": ".json"}
_CLINICAL_ROOT = re.compile(rb"<ClinicalDocument[\s/>]")


class Export:
    """Implements `slices.ImportFile` for an Apple Health export."""

    kind: ClassVar[str] = "apple"
    suffixes: ClassVar[tuple[str, ...]] = (".zip", ".xml")

    @staticmethod
    def recognises(given: Given) -> bool:
        candidates = given.members
        if given.container:
            candidates = _xml_files(given.members)[:MAX_XML_FILES]
        return any(ROOT.search(_head(member)) for member in candidates)

    @staticmethod
    def resembles(given: Given) -> bool:
        """Whether it is a damaged export or a part of one. Opening it then says which."""
        candidates = given.members
        if given.container:
            if any(is_part_of_export(member.path) for member in given.members):
                return True
            candidates = _xml_files(given.members)[:MAX_XML_FILES]
        heads = (_head(member).replace(b"\0", b"") for member in candidates)
        return any(ROOT.search(head) or _CLINICAL_ROOT.search(head) for head in heads)

    def __init__(self, given: Given) -> None:
        main, others = _find(given)
        if main.size > MAX_XML_BYTES:
            message = gettext("%(name)s is larger than the limit of %(limit)s GB.")
            raise BadExport(message % {"name": main.path.name, "limit": MAX_XML_BYTES // 10**9})
        attached = [
            member
            for member in sorted(others, key=lambda member: member.path)
            if member.path.parent.parent == main.path.parent
            and _FOLDERS.get(member.path.parent.name) == member.path.suffix.lower()
            and not member.path.name.startswith(".")
        ]
        routes = {route_key(m.path.name): m for m in attached if m.path.parent.name == "workout-routes"}
        ecgs = [member for member in attached if member.path.parent.name == "electrocardiograms"]
        clinical = {route_key(m.path.name): m for m in attached if m.path.parent.name == "clinical-records"}
        self.files = ExportFiles(main, routes, ecgs, clinical)

    @property
    def size(self) -> int:
        return self.files.main.size

    def parser(self, zone: str, stored_units: dict[str, str | None]) -> ExportParser:
        return ExportParser(self.files, zone, stored_units)


def is_part_of_export(path: PurePosixPath) -> bool:
    """Whether it is named like an export's XML. Only the main one's name is translated."""
    if path.suffix.lower() != ".xml":
        return False
    return path.stem.lower() in ("export", "export_cda") or path.parent.name == "apple_health_export"


def _xml_files(members: list[Member]) -> list[Member]:
    return [member for member in members if member.path.suffix.lower() == ".xml"]


def _find(given: Given) -> tuple[Member, list[Member]]:
    """The main XML, and the files that may belong to it."""
    if given.container:
        main = _main(given.members)
    else:
        main = given.members[0]
        _check_bare(_head(main))
    if given.container == "zip":
        return main, given.members
    others = []
    for name in _FOLDERS:
        others += members_in(Path(main.path.parent), f"{name}/*")
    return main, others


def _check_bare(head: bytes) -> None:
    if ROOT.search(head):
        return
    if ROOT.search(head.replace(b"\0", b"")):
        raise BadExport(gettext("The XML has been saved as UTF-16. Use the original, or save it as UTF-8."))
    raise BadExport(_about_clinical_copy())


def _main(members: list[Member]) -> Member:
    """Find the main XML by its root element, since its file name is translated."""
    xml = _xml_files(members)
    if len(xml) > MAX_XML_FILES:
        message = gettext("It has over %(limit)s XML files, so it is no Apple Health export.")
        raise BadExport(message % {"limit": MAX_XML_FILES})
    found = [member for member in xml if ROOT.search(_head(member))]
    if not found:
        if any(_CLINICAL_ROOT.search(_head(member)) for member in xml):
            message = gettext("It holds no Apple Health export.")
            raise BadExport(f"{message} {_about_clinical_copy()}")
        raise BadExport(
            gettext("It holds no Apple Health export: no UTF-8 XML file in it has a HealthData root.")
        )
    if len(found) > 1:
        names = ", ".join(sorted(str(member.path) for member in found))
        message = gettext("It holds several exports (%(names)s). Import one at a time.")
        raise BadExport(message % {"names": names})
    return found[0]


def _about_clinical_copy() -> str:
    return gettext(
        "export_cda.xml is a partial copy for clinics, and cannot be imported. "
        "Choose the whole export.zip, or the export.xml beside that file."
    )


def _head(member: Member) -> bytes:
    with member.open() as stream:
        return stream.read(HEAD_BYTES)
