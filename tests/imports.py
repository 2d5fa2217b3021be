"""Which source files a stage really imports, read from the code."""

import ast
import sys
from pathlib import Path

from bearing_rul.features.kinds import KINDS
from bearing_rul.models.registry import MODELS, model_class

ROOT = Path(__file__).parents[1]


def imported_names(path):
    """Imports inside functions count. `from a import b` gives both `a` and `a.b`."""
    for node in ast.walk(_without_type_checking(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield node.module
            yield from (f"{node.module}.{name.name}" for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names)


def _without_type_checking(tree):
    tree.body = [node for node in tree.body if not ast.unparse(node).startswith("if TYPE_CHECKING")]
    return tree


def source_of(module):
    """The module's file from the root, or None if it is not one of ours."""
    path = Path("src", *module.split("."))
    files = path.with_suffix(".py"), path / "__init__.py"
    return next((file for file in files if (ROOT / file).is_file()), None)


def imported_files(modules, *, models=MODELS, kinds=KINDS):
    """The modules' files and all that they import, with the registries' chosen entries."""
    named = {
        "bearing_rul.features.kinds": [f"bearing_rul.features.{kind}" for kind in kinds],
        "bearing_rul.models.registry": [model_class(model).__module__ for model in models],
    }
    found, pending = set(), list(modules)
    while pending:
        module = pending.pop()
        path = source_of(module)
        if path is None or path in found:
            continue
        found.add(path)
        pending += named.get(module, [])
        pending += imported_names(ROOT / path)
        if "." in module:
            pending.append(module.rpartition(".")[0])  # Python runs the package's __init__.py first
    return found


def holds_code(path):
    """Whether the file has more than a docstring."""
    tree = ast.parse((ROOT / path).read_bytes())
    return len(tree.body) > bool(ast.get_docstring(tree))


def third_party_modules():
    names = {name for path in (ROOT / "src").rglob("*.py") for name in imported_names(path)}
    return {name.partition(".")[0] for name in names} - {"bearing_rul", *sys.stdlib_module_names}
