"""Each page opens with a command, and each command prints what the page shows."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from manual import PAGES, ROOT, at_a_terminal, blocks, check, examples
from projects import Project

IN_A_CLONE = ["README", "general", "predict", "trends", "datasets", "evaluation", "claims"]
IN_A_CLONE += ["models", "synthesis", "install", "cluster"]
ON_SAMPLES = ["recordings", "diagnose", "fleet", "fleet-report", "fleet-cache"]
AFTER_A_RUN = ["architecture", "ci", "mlflow", "forecaster", "parameters", "experiments"]
ALONE = ["plant", "speed"]  # the first in commands/test_plant_guide.py
OPENING_LINES = 20


def follow(page, folder, env=os.environ, **options):
    for command, shown in examples(page):
        check(at_a_terminal(command, folder, env), shown, **options)


def test_every_page_opens_with_a_command_and_its_output_and_is_run():
    assert sorted(IN_A_CLONE + ON_SAMPLES + AFTER_A_RUN + ALONE) == sorted(PAGES)
    for page, path in PAGES.items():
        assert "```console" in path.read_text().splitlines()[:OPENING_LINES], page
        assert any(shown for _, shown in examples(page)[:2]), page


def test_every_link_between_pages_leads_to_a_file_and_a_heading():
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}

    for path in [*PAGES.values(), ROOT / "CHANGELOG.md"]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text()):
            target = path.parent / name if name else path
            assert target.exists(), (path.name, name)
            assert not anchor or anchor in anchors(target), (path.name, name, anchor)


@pytest.mark.parametrize(
    ("printed", "figures"),
    [("2 ok 0.6", True), ("3 ok 0.5", True), ("2 bad 0.5", False), ("2 ok 0.5 more", False)],
)
def test_another_output_is_noticed(printed, figures):
    check("a\nb\n2  ok 0.5001", "...\n2 ok 0.5", figures=figures)
    with pytest.raises(AssertionError):
        check(printed, "...\n2 ok 0.5", figures=figures)


@pytest.mark.parametrize("page", IN_A_CLONE)
def test_in_a_clone(page, tmp_path):
    for name in ("data", "docs"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "gitconfig").write_text("[user]\nname = test\nemail = test@example.com\n")
    env = {"BEARING_RUL_DATA": str(tmp_path / "raw"), "CUDA_VISIBLE_DEVICES": ""}
    env |= {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"), "BEARING_RUL_DEVICE": ""}
    follow(page, tmp_path, os.environ | env)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual") / "samples"
    subprocess.run([sys.executable, ROOT / "docs/samples.py", folder], check=True)
    return folder


@pytest.mark.parametrize("page", ON_SAMPLES)
def test_on_the_sample_files(page, samples, tmp_path):
    folder = shutil.copytree(samples, tmp_path / "samples")
    if page.startswith("fleet"):
        fleet, *_ = blocks("fleet" if page == "fleet" else "plant", "yaml")
        (folder / "fleet.yaml").write_text(fleet)
    follow(page, folder, figures=page != "fleet-cache")  # whose sizes depend on the file system


@pytest.mark.slow
def test_after_a_run(samples, tmp_path):
    """The default run, less its networks. Trained models' figures depend on the processor."""
    Project(tmp_path, tmp_path).run("bearing-rul", "init", "study")
    study = Project(tmp_path / "study", tmp_path / "raw")
    del study.env["BEARING_RUL_WORKERS"]
    study.run("git", "branch", "--move", "--force", "main")
    study.only(["forecaster"])
    study.run("dvc", "repro")
    study.commit()
    shutil.copytree(samples / "rig", study.path / "samples/rig")
    for page in AFTER_A_RUN:
        follow(page, study.path, study.env, figures=False)


@pytest.mark.slow
def test_the_speed_pages_benchmark_runs(tmp_path):
    ((command, shown),) = examples("speed")
    env = os.environ | {"BEARING_RUL_DATA": str(tmp_path)}
    printed = at_a_terminal(f"{command} --snapshots 4 --long-snapshots 1", ROOT, env)
    check(printed, re.sub(r" \(real, \w+\)", "\n...", shown), figures=False)
