"""dvc.yaml covers the code that each stage imports, and lists the params that it reads."""

import tomllib
from importlib import import_module
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from dvc.repo import Repo
from imports import ROOT, holds_code, imported_files, third_party_modules
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from projects import Project

from bearing_rul.core.params import Params, Run

PACKAGE = Path("src/bearing_rul")
RUNTIME = PACKAGE / "runtime"
SERVED = ["bearing_rul.tracking.serving"]  # what `track` ships inside each model


@pytest.fixture(scope="module")
def stages(tmp_path_factory):
    """Each stage's words after `run.py`, and its source paths. No group under `run` is empty."""
    project = Project.create(tmp_path_factory.mktemp("stages"), "unused")
    project.set(
        {f"run.{group}": ["cnn_lstm"] for group in ("fft_subsampled", "fft_synthesized", "other")}
    )
    with Repo(str(project.path)) as repo:
        found = {
            stage.name: (
                stage.cmd.split()[2:],
                [Path(dep.def_path) for dep in stage.deps if dep.def_path.startswith("src")],
            )
            for stage in repo.index.stages
            if not stage.always_changed
        }
    assert {f"train_{group}" for group in Run.model_fields} < {n.split("@")[0] for n in found}
    return found


def code_of(module, *arguments):
    modules, chosen = ["run", f"bearing_rul.stages.{module}"], {}
    if module == "track":
        modules += SERVED
    if module == "features":
        chosen = {"kinds": arguments[:1]}
    if module == "train":
        chosen = {"models": [Params(ROOT / "params.yaml").value(f"variants.{arguments[0]}.model")]}
    return imported_files(modules, **chosen)


def test_every_stage_covers_the_code_that_it_imports(stages):
    missed = {
        (name.split("@")[0], file.as_posix())
        for name, (words, listed) in stages.items()
        for file in code_of(*words)
        if holds_code(file) and not any(map(file.is_relative_to, [*listed, RUNTIME]))
    }
    assert not missed, "\n".join(f"{stage} lacks {file}" for stage, file in sorted(missed))


def test_no_stage_lists_the_runtime_or_a_path_that_it_imports_nothing_from(stages):
    idle = set()
    for name, (words, listed) in stages.items():
        code = code_of(*words)
        for path in listed:
            assert not path.is_relative_to(RUNTIME) and not RUNTIME.is_relative_to(path), name
            if not any(file.is_relative_to(path) for file in code):
                idle.add((name.split("@")[0], path.as_posix()))
    assert not idle, "\n".join(f"{stage} needs no {path}" for stage, path in sorted(idle))


def locked_stages(project):
    for name, stage in yaml.safe_load((project.path / "dvc.lock").read_text())["stages"].items():
        yield name, stage["cmd"].split()[2:], stage


def test_the_libraries_that_are_imported_are_those_that_are_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    requirements = [*project["dependencies"], *extras["cluster"], *extras["notify"]]
    declared = {canonicalize_name(Requirement(line).name) for line in requirements}
    providers = packages_distributions()
    imported = {
        module: {canonicalize_name(name) for name in providers[module]}
        for module in third_party_modules()
    }
    assert [module for module, names in imported.items() if not names & declared] == []
    unimported = {"dvc", "ruamel-yaml-clib", "tzdata"}  # a program, its parser, and data
    assert declared - set().union(*imported.values()) == unimported


def test_every_stage_lists_the_params_that_it_reads(full_project, tmp_path, monkeypatch):
    project = full_project.copy(tmp_path / "p")
    monkeypatch.chdir(project.path)
    monkeypatch.setenv("BEARING_RUL_DATA", str(project.raw))
    read, value = set(), Params.value

    class ReachedTheWork(Exception):
        pass

    def stop(*_, **__):
        raise ReachedTheWork

    monkeypatch.setattr(Params, "value", lambda self, key: read.add(key) or value(self, key))
    for name, (module, *arguments), stage in locked_stages(project):
        code = import_module(f"bearing_rul.stages.{module}")
        if "Params" not in vars(code) or module == "inputs":  # which always runs
            continue
        if any(dep["path"] == "params.yaml" for dep in stage["deps"]):
            continue
        read.clear()
        for flag in Path("data/needed").rglob("*"):
            if flag.is_file():
                flag.write_text("true")  # so that no stage skips its work
        if hasattr(code, "in_parallel"):
            monkeypatch.setattr(code, "in_parallel", stop)
            with pytest.raises(ReachedTheWork):
                code.main(*arguments)
        else:
            code.main(*arguments)
        listed = stage["params"]["params.yaml"]
        # `budget` only picks the section that is listed.
        for key in read - {"budget"}:
            assert any(f"{key}.".startswith(f"{entry}.") for entry in listed), (name, key)
