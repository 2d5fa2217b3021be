"""The project's code as one archive, which a logged model carries."""

import re
from hashlib import sha256
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

PACKAGE = "bearing_rul"
ARCHIVE = "code.zip"


def pack_code(archive: Path) -> None:
    """The package is renamed for its content, as `bearing_rul_<digest>`.

    Python imports one module of a name. Under its own name, the code of an installed bearing-rul,
    or of a model that was loaded earlier, would take its place.
    """
    source = Path("src", PACKAGE)  # the project's, which `bearing-rul track` itself may not be
    names = sorted(path.relative_to(source) for path in source.rglob("*") if path.is_file())
    files = {
        name.as_posix(): (source / name).read_bytes()
        for name in names
        if not any(part == "__pycache__" or part.startswith(".") for part in name.parts)
    }
    package = f"{PACKAGE}_{sha256(repr(files).encode()).hexdigest()[:12]}"
    with ZipFile(archive, "w") as packed:
        for name, content in files.items():
            if name.endswith(".py"):
                content = re.sub(rf"\b{PACKAGE}\b".encode(), package.encode(), content)
            packed.writestr(ZipInfo(f"{package}/{name}"), content, ZIP_DEFLATED)


def package_in(archive: Path) -> str:
    with ZipFile(archive) as packed:
        return packed.namelist()[0].partition("/")[0]
