"""Reads one file of an export's clinical-records folder."""

from django.utils.translation import gettext

from ingest import fhir
from ingest.errors import Skip
from ingest.files.members import READ_ERRORS, Member


def resource(member: Member | None, source: str) -> fhir.Resource:
    if member is None:
        raise Skip(gettext("its file is not in the export"))
    try:
        with member.open() as stream:
            content = stream.read(fhir.MAX_BYTES + 1)
    except READ_ERRORS:
        raise Skip(gettext("its file is damaged")) from None
    if len(content) > fhir.MAX_BYTES:
        raise Skip(gettext("its file is larger than %(limit)s MiB") % {"limit": fhir.MAX_BYTES // 2**20})
    try:
        return fhir.read(content.decode("utf-8-sig"), " ".join(source.split())[:200])
    except UnicodeDecodeError:
        raise Skip(gettext("its file is not UTF-8")) from None
