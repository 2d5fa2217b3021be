"""`bearing-rul gate`."""

import re
import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from bearing_rul.commands.status import changes
from bearing_rul.core.errors import InputError
from bearing_rul.core.files import write_text
from bearing_rul.core.project import METRICS
from bearing_rul.evaluation.gate_findings import judge
from bearing_rul.evaluation.gate_runs import FILES, Run
from bearing_rul.reports.comparison import TRAILER, code, markdown, some
from bearing_rul.runtime.git import git


def main(arguments: Namespace) -> None:
    if not Path("dvc.yaml").is_file():
        raise InputError("there is no dvc.yaml here: run this in a project's folder")
    commit = _commit(arguments.base)
    if stale := list(dict.fromkeys(change.stage for change in changes("evaluate"))):
        passed, text = False, f"The results are stale ({some(stale)}): run `dvc repro` first."
    else:
        before, after = _committed(commit, arguments.base), _read(METRICS, "the workspace")
        judged = judge(before, after, _accepted(arguments.accept, commit))
        opening = _opening(before, after, f"{code(arguments.base)} ({commit[:7]})")
        passed, text = judged.passed, f"{opening}\n\n{markdown(judged)}"
    print(f"### Metrics: {'passed' if passed else 'failed'}\n\n{text}")
    if not passed:
        sys.exit(1)


def _opening(before: Run | None, after: Run, base: str) -> str:
    data = "simulated data" if after.record.simulated else code(after.record.setting["dataset"])
    setting = f"{data} with budget {code(after.record.budget)}"
    if before is None:
        return f"No score was compared: {base} has no metrics. These results are on {setting}."
    return f"Against {base}, on {setting}."


def _commit(revision: str) -> str:
    git("rev-parse", "--git-dir")
    words = "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
    if commit := git(*words, check=False):
        return commit
    raise InputError(f"git knows no revision {revision!r}; a shallow clone has to fetch it first")


def _accepted(given: list[str], commit: str) -> list[str]:
    """The names on the command line, and those in the messages of the commits since the base."""
    messages = git("log", "--format=%B", f"{commit}..HEAD") or ""
    # Not git's own reading of trailers, which misses them inside a squashed commit's message.
    lines = re.findall(rf"^\s*{TRAILER}:(.*)", messages, re.IGNORECASE | re.MULTILINE)
    return " ".join(given + lines).replace(",", " ").split()


def _committed(commit: str, revision: str) -> Run | None:
    texts = {name: git("show", f"{commit}:./{METRICS}/{name}", check=False) for name in FILES}
    if all(text is None for text in texts.values()):
        return None
    with TemporaryDirectory() as folder:
        for name, text in texts.items():
            if text is not None:
                write_text(Path(folder, name), text)
        return _read(Path(folder), revision)


def _read(folder: Path, where: str) -> Run:
    try:
        return Run.read(folder)
    except (OSError, KeyError, ValueError):
        raise InputError(
            f"in {where}, one of {', '.join(FILES)} in {METRICS}/ is missing, "
            "or not as the pipeline writes it"
        ) from None
