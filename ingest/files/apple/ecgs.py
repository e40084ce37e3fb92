"""Parses an ECG's CSV file. Its keys are translated, so lines are recognised by order and form."""

import re
from contextlib import suppress

from django.utils.translation import gettext

from ingest import catalog, feeds
from ingest.batch import NewSample, Traits
from ingest.errors import Skip
from ingest.files.apple.values import instant
from ingest.files.members import READ_ERRORS, Member
from ingest.instants import SECOND
from ingest.models import Kind
from ingest.models.fields import json_text
from ingest.wire import ecg_words, lines
from ingest.wire.samples import ecg_detail
from ingest.wire.values import storable

MAX_BYTES = 2 * 1024 * 1024
_NUMBER = r"[-−]?[0-9]{1,9}(?:[.,][0-9]{1,20})?(?:[eE][-−+]?[0-9]{1,2})?"
_VOLTAGE = re.compile(rf'"?({_NUMBER})"?[,;]?')
_RATE = re.compile(rf"({_NUMBER})\s*[^\d\s.,]\D*")
_MICROVOLTS = {"µv": 1, "μv": 1, "uv": 1, "мкв": 1, "微伏": 1, "mv": 1000}
_METADATA = json_text(["Classification", "Symptoms"])


def ecg(member: Member, uuid: bytes) -> NewSample:
    header, voltages = _split(_text(member))
    start, rest = _from_recorded_date(header)
    rate = _RATE.fullmatch(rest[4]) if len(rest) > 4 else None
    if not rate or not 1 <= (hertz := _number(rate[1])) <= 100_000:
        raise Skip(gettext("the file has no sample rate"))
    if not (factor := _MICROVOLTS.get(header[-1].lower())):
        raise Skip(gettext("the voltages are not in a known unit"))
    verdict, symptoms, software, device = rest[:4]
    detail = lines.Ecg(
        classification=ecg_words.classification(verdict),
        sampling_frequency_hz=hertz,
        symptoms_status=ecg_words.symptoms_status(symptoms),
        voltages_uv=[voltage * factor for voltage in voltages],
    )
    traits = Traits(
        catalog.ECG,
        Kind.ECG,
        source_name="ECG",
        source_version=software,
        device=device,
        metadata_keys=_METADATA,
        feed=feeds.APPLE_EXPORT,
    )
    end = start + round(len(voltages) / hertz * SECOND)
    return NewSample(uuid, start, end, None, traits, json_text([verdict, symptoms]), ecg_detail(detail))


def _text(member: Member) -> str:
    if member.size > MAX_BYTES:
        raise Skip(gettext("the file is larger than %(limit)s MiB") % {"limit": MAX_BYTES // 2**20})
    try:
        with member.open() as stream:
            return storable(stream.read(MAX_BYTES).decode("utf-8-sig"))
    except READ_ERRORS:
        raise Skip(gettext("the file is damaged, or not UTF-8")) from None


def _split(text: str) -> tuple[list[str], list[float]]:
    """The header's values, and the voltages. Not read as CSV, since decimal commas come unquoted."""
    header: list[str] = []
    voltages: list[float] = []
    for line in map(str.strip, text.splitlines()):
        if voltage := _VOLTAGE.fullmatch(line):
            voltages.append(_number(voltage[1]))
        elif line.strip(",;"):
            if voltages:
                raise Skip(gettext("a voltage is not a number"))
            header.append(re.sub(r"^[^,;]*[,;]?", "", line, count=1).strip('" '))
    if not voltages:
        raise Skip(gettext("the file has no voltages"))
    return header, voltages


def _from_recorded_date(header: list[str]) -> tuple[int, list[str]]:
    """The recording's time, and the values after it. The name and birth date before it are dropped."""
    for index, value in enumerate(header):
        with suppress(Skip):
            return instant(value), header[index + 1 :]
    raise Skip(gettext("the file has no recorded date"))


def _number(text: str) -> float:
    return float(text.replace(",", ".").replace("−", "-"))
