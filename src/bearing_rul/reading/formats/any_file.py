"""Reading a file in the format that its first bytes show, whatever its extension."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bearing_rul.core.errors import InputError
from bearing_rul.reading.formats import arrays, channels, labview
from bearing_rul.reading.formats.table import (
    MAX_FILE_BYTES,
    DamagedError,
    Matrix,
    Table,
    check_bytes,
)
from bearing_rul.reading.formats.text import decode, read_text
from bearing_rul.reading.formats.workbook import read_workbook

COMPRESSED = re.compile(r"\.(gz|bz2|xz|zip)$", re.IGNORECASE)
_ZIP, _HDF5 = b"PK\x03\x04", b"\x89HDF"
_DECOMPRESSORS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7z": lzma.open,
}
_READERS: dict[tuple[bytes, ...], Callable[[bytes, Matrix], Table]] = {
    (b"RIFF", b"RIFX", b"RF64", b"fLaC"): channels.read_sound,
    (b"PAR1",): channels.read_parquet,
    (b"TDSm",): channels.read_tdms,
    (b"\x93NUMPY",): arrays.read_npy,
    (b"MATLAB 7.3", _HDF5): arrays.read_hdf5,
    (b"MATLAB 5.0",): arrays.read_mat,
    (b"\xd0\xcf\x11\xe0",): read_workbook,
}
_UFF = re.compile(rb"\s* {4}-1 *\r?\n +(58|15|18|82|151|164|1858|2411|2420)[b\s]")


def read_table(path: Path, matrix: Matrix = None) -> Table:
    """The file's columns. Errors give the cause; the caller adds the file's name."""
    content = read_content(path)
    with _library_errors():
        return _parse(content, COMPRESSED.sub("", path.name), matrix)


def read_content(path: Path) -> bytes:
    """The file's bytes, unpacked."""
    check_bytes(path.stat().st_size)
    content = path.read_bytes()
    with _library_errors():
        if decompress := _DECOMPRESSORS.get(content[:3]):
            content = decompress(io.BytesIO(content)).read(MAX_FILE_BYTES + 1)
        elif content.startswith(_ZIP):
            content = _only_member(content)
    check_bytes(len(content))
    if not content:
        raise DamagedError("the file is empty")
    return content


def members(archive: zipfile.ZipFile) -> list[str]:
    """The files in an archive, without those that macOS adds."""
    return [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX)", name)]


def _only_member(content: bytes) -> bytes:
    """Arrays and workbooks are ZIP archives too, and stay packed."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        names = members(archive)
        return archive.read(names[0]) if len(names) == 1 and not _are_arrays(names) else content


def _are_arrays(names: list[str]) -> bool:
    return all(name.endswith(".npy") for name in names)


def _parse(content: bytes, name: str, matrix: Matrix) -> Table:
    for marks, read in _READERS.items():
        if content.startswith(marks):
            return read(content, matrix)
    if content.startswith(_ZIP):
        names = members(zipfile.ZipFile(io.BytesIO(content)))
        if _are_arrays(names):
            return arrays.read_npz(content, matrix)
        if "mimetype" in names or "[Content_Types].xml" in names:
            return read_workbook(content, matrix)
        raise DamagedError(f"it is an archive of {len(names)} files: unpack it")
    if name.lower().endswith(".mat"):  # version 4 has no signature
        return arrays.read_mat(content, matrix)
    if _UFF.match(content, 0, 400):
        return channels.read_uff(content, matrix)
    # HDF5 may follow a block of the user's, of 512 bytes or twice that and so on.
    if b"\0" in content and any(content.startswith(_HDF5, 2**power) for power in range(9, 28)):
        return arrays.read_hdf5(content, matrix)
    text = decode(content)
    if text.startswith(labview.SIGNATURE):
        return labview.read_labview(text)
    return read_text(text, matrix)


@contextmanager
def _library_errors() -> Iterator[None]:
    """Each library has errors of its own for a damaged file."""
    try:
        yield
    except (InputError, ImportError):
        raise
    except Exception as error:
        cause = ascii(str(error) or type(error).__name__)[1:-1][:200]
        raise DamagedError(f"it cannot be read ({cause})") from None
