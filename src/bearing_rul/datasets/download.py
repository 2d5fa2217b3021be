"""Fetching a file over HTTP, whole or in parts, through drops, stalls and busy servers."""

import hashlib
import io
import re
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests
from tqdm import tqdm

from bearing_rul.core.errors import InputError

REACH_S = 5.0  # to learn that a host is out of reach
SILENCE_S = 30.0  # after which a connection has stalled
PAUSES_S = (1.0, 2.0, 4.0, 8.0)  # between attempts that bring nothing new
LONGEST_PAUSE_S = 60  # that a server may ask for
BUSY = (408, 429, 500, 502, 503, 504)
MAX_BYTES = 20 * 10**9
CHUNK_BYTES = 1 << 15  # the most that a dropped connection loses
BLOCK_BYTES = 1 << 22  # one request, when a file is read in parts


class Remote:
    """A file on a server. Every fault that outlasts the retries is an InputError."""

    def __init__(self, url: str) -> None:
        _require_reachable(url)
        self.url = url
        self.size: int | None = None  # as the last answer gave it
        self._ranged = False

    def save(self, path: Path, sha256: str | None) -> None:
        """Fetch what `path` still lacks. It is kept for the next try, unless its hash is wrong."""
        path.touch()
        start = path.stat().st_size
        bar = tqdm(desc="downloading", initial=start, unit="B", unit_scale=True, disable=None)
        with path.open("r+b") as file, bar:
            for offset, block in self.blocks(start):
                if offset == 0:
                    file.truncate(0)
                file.seek(offset)
                file.write(block)
                bar.total = self.size
                bar.update(file.tell() - bar.n)
            file.seek(0)
            found = sha256 and hashlib.file_digest(file, "sha256").hexdigest()
        if sha256 and found != sha256.lower():
            path.unlink()
            raise InputError(f"{self.url}: expected the SHA-256 {sha256}, got {found}")

    def open(self) -> io.BufferedReader | None:
        """The file, fetched as it is read; None if the server gives only the whole of it."""
        next(self.blocks(0, 1), None)
        if not (self._ranged and self.size):
            return None
        return io.BufferedReader(_Parts(self, self.size), BLOCK_BYTES)

    def blocks(self, start: int, stop: int | None = None) -> Iterator[tuple[int, bytes]]:
        """Consecutive blocks with their offsets; from 0 again if the server cannot resume."""
        furthest, pauses = start, iter(PAUSES_S)
        while True:
            asked_s = 0
            try:
                with self._get(start, stop) as response:
                    if response.status_code == 416:  # nothing lies past `start`
                        return
                    start = self._accept(response, start)
                    for block in response.iter_content(CHUNK_BYTES):
                        if start + len(block) > MAX_BYTES:
                            raise InputError(f"{self.url}: larger than {MAX_BYTES / 1e9:g} GB")
                        yield start, block
                        start += len(block)
                        if start > furthest:
                            furthest, pauses = start, iter(PAUSES_S)
                if start >= (stop or self.size or 0):
                    return
                cause = "the answer ended early"
            except requests.HTTPError as error:
                assert error.response is not None
                cause = f"HTTP {error.response.status_code}"
                retry_after = error.response.headers.get("Retry-After", "")
                asked_s = int(retry_after) if retry_after.isdecimal() else 0
                if error.response.status_code not in BUSY or asked_s > LONGEST_PAUSE_S:
                    raise InputError(f"{self.url}: {cause}") from None
            except (requests.exceptions.ProxyError, requests.TooManyRedirects, ValueError) as error:
                if isinstance(error, InputError):
                    raise
                raise InputError(f"{self.url}: {error}") from None
            except requests.RequestException as error:
                cause = f"the connection failed ({error})"
            pause_s = next(pauses, None)
            if pause_s is None:
                raise InputError(f"{self.url}: {cause}, after {len(PAUSES_S) + 1} attempts")
            time.sleep(max(pause_s, asked_s))

    def _get(self, start: int, stop: int | None) -> requests.Response:
        headers = {"Accept-Encoding": "identity"}  # offsets must count the file's own bytes
        if start or stop:
            headers["Range"] = f"bytes={start}-{stop - 1 if stop else ''}"
        return requests.get(self.url, headers=headers, stream=True, timeout=(REACH_S, SILENCE_S))

    def _accept(self, response: requests.Response, start: int) -> int:
        """The offset at which the answer begins."""
        response.raise_for_status()
        if response.headers.get("Content-Type", "").lower().startswith("text/html"):
            raise InputError(f"{self.url}: got a web page in place of the archive")
        self._ranged = response.status_code == 206
        if not self._ranged:
            length = response.headers.get("Content-Length", "")
            self.size = int(length) if length.isdecimal() else None
            return 0
        span = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
        if not span or int(span[1]) != start:
            raise InputError(f"{self.url}: got another part of the file than was asked for")
        self.size = int(span[2])
        return start


class _Parts(io.RawIOBase):
    """A remote file that makes one range request a read."""

    def __init__(self, remote: Remote, size: int) -> None:
        self._remote, self._size, self._position = remote, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, (0, self._position, self._size)[whence] + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        start, stop = self._position, min(self._position + len(buffer), self._size)
        if start >= stop:
            return 0
        for offset, block in self._remote.blocks(start, stop):
            if offset != self._position or offset + len(block) > stop:
                raise InputError("the server stopped answering range requests")
            self._position += len(block)
            buffer[offset - start : self._position - start] = block
        return self._position - start


def _require_reachable(url: str) -> None:
    """Give up on a host quickly: time-outs do not cover DNS, and count anew for each address."""
    proxy = requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url))
    target = urlsplit(requests.utils.prepend_scheme_if_needed(proxy, "http") if proxy else url)
    reached = threading.Event()

    def connect() -> None:
        with suppress(OSError, ValueError):
            port = target.port or (443 if target.scheme == "https" else 80)
            socket.create_connection((target.hostname, port), REACH_S / 2).close()
            reached.set()

    attempt = threading.Thread(target=connect, daemon=True)
    attempt.start()
    attempt.join(REACH_S)
    if not reached.is_set():
        raise InputError(f"{url}: cannot reach {target.hostname}")
