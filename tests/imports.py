"""Which source files a stage really imports, read from the code."""

import ast
from pathlib import Path

from bearing_rul.features.extraction import KINDS
from bearing_rul.models.registry import MODELS

ROOT = Path(__file__).parents[1]


def source_of(module):
    return Path("src", *module.split(".")).with_suffix(".py")


def imported_files(stage, kinds=KINDS):
    """Imports inside functions count, and so do the modules that a registry names."""
    named = {
        "bearing_rul.features.extraction": [f"bearing_rul.features.{kind}" for kind in kinds],
        "bearing_rul.models.registry": [
            f"bearing_rul.models.{entry.rpartition('.')[0]}" for entry in MODELS.values()
        ],
    }
    found, pending = set(), ["run", f"bearing_rul.stages.{stage}"]
    while pending:
        module = pending.pop()
        path = source_of(module)
        if path in found or not (ROOT / path).is_file():
            continue
        found.add(path)
        pending += named.get(module, [])
        for node in ast.walk(ast.parse((ROOT / path).read_bytes())):
            if isinstance(node, ast.ImportFrom):
                pending += [node.module, *(f"{node.module}.{name.name}" for name in node.names)]
            elif isinstance(node, ast.Import):
                pending += [name.name for name in node.names]
    return found


def files_under(path):
    """The code that a dependency covers. An `__init__.py` holds none that a stage runs."""
    if (ROOT / path).is_file():
        return {Path(path)}
    files = (ROOT / path).rglob("*.py")
    return {file.relative_to(ROOT) for file in files if file.name != "__init__.py"}
