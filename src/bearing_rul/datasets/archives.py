"""Taking bearings' folders out of ZIP archives, and out of the archives within them."""

import lzma
import os
import re
import shutil
import stat
import zlib
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from bearing_rul.core.errors import InputError
from bearing_rul.datasets.lives import BEARING
from bearing_rul.datasets.raw_data import STORAGE_FAULTS

MAX_NESTING = 4  # NASA's archive has three levels
MAX_SNAPSHOT_BYTES = 10**7
MAX_INNER_BYTES = 20 * 10**9
# What zipfile raises on a damaged, encrypted or unusually compressed archive.
UNREADABLE = (BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class PackedFolder:
    """A bearing's folder in an open archive."""

    name: str
    members: Sequence[ZipInfo]  # its snapshot files
    archive: ZipFile
    origin: str

    def unpack(self, target: Path) -> None:
        target.mkdir()
        for member in sorted(self.members, key=lambda member: member.header_offset):
            _copy(
                self.archive, member, target / _path(member).name, self.origin, MAX_SNAPSHOT_BYTES
            )


def packed_folders(
    file: Path | IO[bytes], origin: str, snapshot: re.Pattern[str], scratch: Path, level: int = 1
) -> Generator[PackedFolder, None, None]:
    """Each bearing's folder, valid until the next is drawn. `origin` names `file` in errors."""
    if isinstance(file, Path) and not os.access(file, os.R_OK):
        raise InputError(f"{origin}: cannot be opened for reading")
    with _reading(origin):
        archive = ZipFile(file)
    with archive:
        folders = defaultdict(list)
        inner = []
        for member in archive.infolist():
            path = _path(member)
            if path.anchor or ".." in path.parts or stat.S_ISLNK(member.external_attr >> 16):
                raise InputError(f"{origin}: {member.filename!r} may point outside its folder")
            if member.is_dir() or path.name.startswith(".") or "__MACOSX" in path.parts:
                continue
            if BEARING.fullmatch(path.parent.name) and snapshot.fullmatch(path.name):
                folders[path.parent].append(member)
            elif path.suffix.lower() == ".zip" and level < MAX_NESTING:
                inner.append(member)
        # Of two copies of a bearing, the longer comes first.
        for path, members in sorted(folders.items(), key=lambda item: -len(item[1])):
            yield PackedFolder(path.name, members, archive, origin)
        # PHM2012's Test_set.zip holds no whole life, so it is seldom opened.
        for member in sorted(inner, key=lambda m: _path(m).stem.lower() == "test_set"):
            copy = scratch / f"{level}.zip"  # zipfile must seek, which is slow in a packed file
            try:
                _copy(archive, member, copy, origin, MAX_INNER_BYTES)
                name = f"{origin}/{member.filename}"
                yield from packed_folders(copy, name, snapshot, scratch, level + 1)
            finally:
                copy.unlink(missing_ok=True)


def _path(member: ZipInfo) -> PureWindowsPath:
    """Read by Windows' rules, which know both slashes and drive letters."""
    return PureWindowsPath(member.filename)


def _copy(archive: ZipFile, member: ZipInfo, target: Path, origin: str, limit: int) -> None:
    if member.file_size > limit:
        raise InputError(f"{origin}: {member.filename!r} is larger than {limit / 1e6:g} MB")
    if target.exists():
        raise InputError(f"{origin}: {member.filename!r} is there twice")
    # zipfile stops at the stated size, and compares the checksum at the end.
    with _reading(origin), archive.open(member) as source, target.open("wb") as copy:
        shutil.copyfileobj(source, copy)


@contextmanager
def _reading(origin: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except UNREADABLE as error:
        if isinstance(error, OSError) and error.errno in STORAGE_FAULTS:
            raise
        raise InputError(f"{origin}: cannot be unpacked: {error}") from None
