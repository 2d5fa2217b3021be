"""Fetching a file over HTTP, whole or in parts, through drops, stalls and busy servers."""

import hashlib
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import requests
from fsspec.spec import AbstractBufferedFile
from tqdm import tqdm

from bearing_rul.core.errors import InputError

REACH_S = 5.0  # to learn that an address is out of reach
SILENCE_S = 30.0  # after which a connection has stalled
PAUSES_S = (1.0, 2.0, 4.0, 8.0)  # between attempts that bring nothing new
LONGEST_PAUSE_S = 300  # that a server may ask for: the window of Hugging Face's rate limit
BUSY = (408, 429, 500, 502, 503, 504)
MAX_BYTES = 20 * 10**9
CHUNK_BYTES = 1 << 15  # the most that a dropped connection loses
BLOCK_BYTES = 1 << 22  # one request, when a file is read in parts


class Remote:
    """A file on a server. Every fault that outlasts the retries is an InputError."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.size: int | None = None  # as the last answer gave it
        self._status: int | None = None  # of the last answer

    def save(self, path: Path, sha256: str | None) -> None:
        """Fetch what `path` still lacks. It is kept for the next try, unless its hash is wrong."""
        bar = tqdm(desc="downloading", unit="B", unit_scale=True, disable=None)
        with path.open("a+b") as file, bar:
            for offset, block in self.blocks(file.tell()):
                if offset == 0:
                    file.truncate(0)
                file.write(block)
                bar.total = self.size
                bar.update(offset + len(block) - bar.n)
            file.seek(0)
            found = sha256 and hashlib.file_digest(file, "sha256").hexdigest()
        if sha256 and found != sha256.lower():
            path.unlink()
            raise InputError(f"{self.url}: expected the SHA-256 {sha256}, got {found}")

    def open(self) -> IO[bytes] | None:
        """The file, fetched as it is read; None if the server gives only the whole of it."""
        next(self.blocks(0, 1), None)
        if self._status != 206:
            return None
        return _Parts(self, self.url, block_size=BLOCK_BYTES, size=self.size)

    def blocks(self, start: int, stop: int | None = None) -> Iterator[tuple[int, bytes]]:
        """Consecutive blocks with their offsets; from 0 again if the server cannot resume."""
        furthest, pauses = start, iter(PAUSES_S)
        while True:
            try:
                for offset, block in self._attempt(start, stop):
                    yield offset, block
                    start = offset + len(block)
                    if start > furthest:
                        furthest, pauses = start, iter(PAUSES_S)
                return
            except requests.RequestException as error:
                time.sleep(self._pause_s(error, next(pauses, None)))

    def _attempt(self, start: int, stop: int | None) -> Iterator[tuple[int, bytes]]:
        headers = {"Accept-Encoding": "identity"}  # offsets must count the file's own bytes
        if start or stop:
            headers["Range"] = f"bytes={start}-{stop - 1 if stop else ''}"
        timeout = REACH_S, SILENCE_S
        with requests.get(self.url, headers=headers, stream=True, timeout=timeout) as response:
            self._status = response.status_code
            if self._status == 416:  # nothing lies past `start`
                return
            offset = self._accept(response, start)
            for block in response.iter_content(CHUNK_BYTES):
                if offset + len(block) > MAX_BYTES:
                    raise InputError(f"{self.url}: larger than {MAX_BYTES / 1e9:g} GB")
                yield offset, block
                offset += len(block)
        if offset < min(stop or MAX_BYTES, self.size or 0):
            raise requests.ConnectionError("the answer ended early")

    def _accept(self, response: requests.Response, start: int) -> int:
        """The offset at which the answer begins."""
        response.raise_for_status()
        if response.headers.get("Content-Type", "").lower().startswith("text/html"):
            raise InputError(f"{self.url}: got a web page in place of the archive")
        if response.status_code != 206:
            length = response.headers.get("Content-Length", "")
            self.size = int(length) if length.isdecimal() else None
            return 0
        span = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
        if not span or int(span[1]) != start:
            raise InputError(f"{self.url}: got another part of the file than was asked for")
        self.size = int(span[2])
        return start

    def _pause_s(self, error: requests.RequestException, planned_s: float | None) -> float:
        """How long to wait before the next attempt, if one is worth making."""
        cause, asked_s = f"the connection failed ({error})", 0
        if self._status is None and not isinstance(error, requests.ReadTimeout):
            raise InputError(f"{self.url}: cannot be reached ({error})") from None
        if error.response is not None:
            cause = f"HTTP {error.response.status_code}"
            asked_s = _asked_pause_s(error.response)
            if error.response.status_code not in BUSY or asked_s > LONGEST_PAUSE_S:
                raise InputError(f"{self.url}: {cause}") from None
        if planned_s is None:
            raise InputError(f"{self.url}: {cause}, after {len(PAUSES_S) + 1} attempts") from None
        if asked_s > max(PAUSES_S):
            tqdm.write(f"{cause}: waiting {asked_s} s, as the server asks", file=sys.stderr)
        return max(planned_s, asked_s)


def _asked_pause_s(response: requests.Response) -> int:
    """By `Retry-After`, or until each spent quota in `RateLimit: "resolvers";r=0;t=55` resets."""
    asked = re.findall(r"^\d{1,9}$", response.headers.get("Retry-After", ""))
    for quota in response.headers.get("RateLimit", "").split(","):
        fields = dict(re.findall(r";\s*([rt])=(\d{1,9})", quota))
        if fields.get("r") == "0" and "t" in fields:
            asked.append(fields["t"])
    return max(map(int, asked), default=0)


class _Parts(AbstractBufferedFile):
    """fsspec seeks and reads ahead, and asks this hook for each range of the `Remote`."""

    def _fetch_range(self, start: int, end: int) -> bytes:
        content = bytearray()
        for offset, block in self.fs.blocks(start, end):
            if offset != start + len(content) or offset + len(block) > end:
                raise InputError("the server stopped answering range requests")
            content += block
        return bytes(content)
