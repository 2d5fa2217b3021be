"""dvc.yaml lists exactly the code that each stage imports, and the params that it reads."""

import ast
from importlib import import_module

import pytest
import yaml
from imports import ROOT, files_under, imported_files

from bearing_rul.features.extraction import KINDS
from bearing_rul.stages.params import Params


def locked_stages(project):
    for name, stage in yaml.safe_load((project.path / "dvc.lock").read_text())["stages"].items():
        yield name, stage["cmd"].split()[2:], stage


def test_every_stage_lists_the_code_that_it_imports_and_no_other(full_project):
    for name, (module, *arguments), stage in locked_stages(full_project):
        code = [dep["path"] for dep in stage["deps"] if dep["path"].startswith("src/")]
        listed = {file for path in code for file in files_under(path) if file.suffix == ".py"}
        kinds = arguments[:1] if module == "features" else KINDS
        assert listed == imported_files(module, kinds), name


def test_an_init_file_holds_no_code_that_a_dependency_could_miss():
    for path in ROOT.glob("src/bearing_rul/*/**/__init__.py"):
        assert len(ast.parse(path.read_bytes()).body) == 1, path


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
        if "Params" not in vars(code):
            continue
        read.clear()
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
