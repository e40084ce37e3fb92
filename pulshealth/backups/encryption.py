"""Backups in the age format. The server has only public keys, so it cannot open what it has written."""

import re
from pathlib import Path
from typing import IO, Any

import pyrage
from django.conf import settings
from django.utils import timezone
from tqdm.utils import CallbackIOWrapper

from ingest.progress import Progress
from pulshealth.backups.file import BackupFailed

SUFFIX = ".age"
_HEADER = b"age-encryption.org/v1\n"
_PRIVATE_KEY = re.compile(rb"AGE-SECRET-KEY-1[0-9A-Z]+")
_MAX_KEY_FILE_BYTES = 1024 * 1024


class _Checked:
    """Remembers a failed write, since pyrage ignores a failure of its last one."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.error: OSError | None = None

    def write(self, data: bytes) -> int:
        try:
            return self.file.write(data)
        except OSError as error:
            self.error = error
            raise

    def flush(self) -> None:
        """Closing the file does that."""


def is_encrypted(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_HEADER)) == _HEADER


def may_leave(path: Path) -> bool:
    """Once a recipient is set, only encrypted files are copied away or downloaded."""
    return not settings.PULS_BACKUP_RECIPIENT or is_encrypted(path)


def new_key() -> tuple[str, str]:
    """The text of a key file as age-keygen writes it, and its public key."""
    identity = pyrage.x25519.Identity.generate()
    public = str(identity.to_public())
    return f"# created: {timezone.now():%Y-%m-%dT%H:%M:%SZ}\n# public key: {public}\n{identity}\n", public


def encrypt(plain: Path, target: Path, progress: Progress) -> None:
    recipients = [pyrage.x25519.Recipient.from_str(key) for key in settings.PULS_BACKUP_RECIPIENT]
    with plain.open("rb") as source, target.open("wb") as sink:
        checked = _Checked(sink)
        try:
            pyrage.encrypt_io(_watched(source, plain, progress), checked, recipients)
        except pyrage.EncryptError as error:
            raise checked.error or BackupFailed(f"Encrypting failed: {error}.") from None
        if checked.error:
            raise checked.error


def decrypt(path: Path, key_file: Path | None, target: Path, progress: Progress) -> None:
    if key_file is None:
        raise BackupFailed(f"{path} is encrypted. Give the file with its private key: --identity KEYFILE.")
    identities = _identities(key_file)
    with path.open("rb") as source, target.open("wb") as sink:
        try:
            pyrage.decrypt_io(_watched(source, path, progress), sink, identities)
        except (pyrage.DecryptError, OSError) as error:
            if "No matching keys" in str(error):
                raise BackupFailed(f"The key in {key_file} is not one that opens {path}.") from None
            raise BackupFailed(f"{path} is damaged or cut short, or the disk is full ({error}).") from None


def _identities(key_file: Path) -> list[Any]:
    try:
        with key_file.open("rb") as file:
            # Without NUL bytes, a file that Windows saved as UTF-16 reads the same.
            keys = _PRIVATE_KEY.findall(file.read(_MAX_KEY_FILE_BYTES).replace(b"\0", b"").upper())
        identities = [pyrage.x25519.Identity.from_str(key.decode()) for key in keys]
    except OSError as error:
        raise BackupFailed(f"{key_file}: {error.strerror}.") from None
    except pyrage.IdentityError:
        raise BackupFailed(f"The key in {key_file} is mistyped or cut short.") from None
    if not identities:
        raise BackupFailed(
            f"{key_file} has no private key, which is a line that starts with AGE-SECRET-KEY-1."
        )
    return identities


def _watched(file: IO[bytes], path: Path, progress: Progress) -> Any:
    size = max(path.stat().st_size, 1)
    return CallbackIOWrapper(lambda _: progress(file.tell() / size), file, "read")
