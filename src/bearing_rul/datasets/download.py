"""Fetching an archive over HTTP."""

from pydantic import Field

from bearing_rul.core.settings import Settings


class Mirror(Settings):
    """An address of a data set's ZIP archive."""

    url: str = Field(pattern=r"^https?://\S+$")
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")
