"""The project's package, which may not be the one that `bearing-rul track` runs from."""

from functools import cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from bearing_rul.tracking.bearing_rul_loader import PREDICTING


@cache
def code_digest() -> str:
    """Of the code that decides an answer."""
    predicting = [file for file in _files().items() if file[0].startswith(PREDICTING)]
    return sha256(repr(predicting).encode()).hexdigest()[:16]


@cache
def code_archive() -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in _files().items():
            archive.writestr(name, content)
    return buffer.getvalue()


@cache
def _files() -> dict[str, bytes]:
    paths = sorted(Path("src/bearing_rul").rglob("[!.]*"))
    files = [path for path in paths if path.is_file() and "__pycache__" not in path.parts]
    return {file.relative_to("src").as_posix(): file.read_bytes() for file in files}
