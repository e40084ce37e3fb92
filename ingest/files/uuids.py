"""UUIDs for the samples of a file that has none."""

import secrets
import time
from collections.abc import Iterator
from itertools import count


def new_uuids() -> Iterator[bytes]:
    """Count up from the present time (version 8), so that their index or keys touch few pages."""
    first = time.time_ns() // 1_000_000 << 80 | 8 << 76 | secrets.randbits(12) << 64 | 2 << 62
    first |= secrets.randbits(22) << 40
    for number in count(first):
        yield number.to_bytes(16)
