"""Which copy of the code runs.

A project holds its own copy in `src/`, which its user may edit. Inside a project that the user
trusts, `import bearing_rul` gives that copy, so a model predicts with the code that trained it.
Nothing that arrives in a folder can earn that trust, and a model's location plays no part.

This is imported before the choice is made, so it imports nothing else from the package.
"""

import filecmp
import os
import sys
import warnings
from functools import cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
CODE = Path("src/bearing_rul")
TOKEN = ".trusted"  # not in git


def project_here() -> Path | None:
    """The nearest project at or above the current folder."""
    try:
        here = Path.cwd()
        return next(filter(_is_project, (here, *here.parents)), None)
    except OSError:
        return None


def template() -> Path | None:
    """Where this copy's dvc.yaml and params.yaml are: in the wheel, or in its own project."""
    return next((p for p in (PACKAGE / "template", PACKAGE.parents[1]) if _has_pipeline(p)), None)


def trust(project: Path) -> None:
    (project / TOKEN).write_text(os.urandom(16).hex())
    record = _record(project)
    record.parent.mkdir(parents=True, exist_ok=True)
    record.write_bytes(os.fsencode(project.resolve()))


def hand_over() -> None:
    """Put a trusted project's package in this one's place."""
    project = _other_project()
    if project and (project / TOKEN).is_file() and _record(project).is_file():
        sys.path.insert(0, str(project / "src"))
        for name in [name for name in sys.modules if name.partition(".")[0] == "bearing_rul"]:
            del sys.modules[name]
        import_module("bearing_rul")


@cache
def warn_of_unused_code() -> None:
    if project := _other_project():
        names = [path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py")]
        names = [name for name in names if name.parts[0] != "template"]
        if any(filecmp.cmpfiles(PACKAGE, project / CODE, names, shallow=False)[1:]):
            warnings.warn(
                f"the code in {project / 'src'} differs from the copy that runs, {PACKAGE}. "
                "If the project is yours, `bearing-rul trust` makes its own code run",
                stacklevel=1,
            )


def _other_project() -> Path | None:
    """The project here, if this is not its copy."""
    project = project_here()
    return project if project and (project / CODE).resolve() != PACKAGE else None


def _record(project: Path) -> Path:
    """Named for the token too, so that another folder put at the same path is not trusted."""
    from platformdirs import user_state_path

    with (project / TOKEN).open("rb") as token:
        name = sha256(token.read(32) + os.fsencode(project.resolve())).hexdigest()
    return user_state_path("bearing-rul") / "trusted" / name


def _is_project(folder: Path) -> bool:
    return _has_pipeline(folder) and (folder / CODE / "__init__.py").is_file()


def _has_pipeline(folder: Path) -> bool:
    return (folder / "dvc.yaml").is_file() and (folder / "src/run.py").is_file()
