from accounts.refusals import Refusal

PROTOCOL_VERSION = 1


class UnsupportedVersion(Refusal):
    def __init__(self) -> None:
        super().__init__(400, "unsupported protocol version")

    def body(self) -> dict[str, object]:
        return {**super().body(), "supportedVersions": [PROTOCOL_VERSION]}


class BadField(Exception):
    """The reader adds the number of the line."""

    def __init__(self, field: str, problem: str, status: int = 400) -> None:
        super().__init__(f"{field}: {problem}")
        self.status = status
