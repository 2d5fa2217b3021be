"""What git knows: the commit, and which DVC experiments have which runs."""

import os
import re
import subprocess
from collections import defaultdict
from hashlib import md5

from bearing_rul.core.files import write_text
from bearing_rul.core.project import workspace
from bearing_rul.tracking.results import Results
from bearing_rul.tracking.store import FOLDER

RECEIPT = FOLDER / "receipt.txt"
_RECEIPTS = FOLDER / "receipts"


def current_commit() -> str | None:
    """For an experiment, the commit that it started from: its own is made after the stages."""
    commit = os.environ.get("DVC_EXP_BASELINE_REV") or _git("rev-parse", "-q", "--verify", "HEAD")
    return commit.strip() or None


def file_receipt(results: Results) -> str:
    """The keys of these runs. A copy is kept under the hash that dvc.lock records for it."""
    text = "".join(f"{variant.key} {variant.name}\n" for variant in results.variants)
    digest = md5(text.encode(), usedforsecurity=False).hexdigest()
    write_text(workspace() / _RECEIPTS / digest, text)
    return text


def experiment_names() -> dict[str, list[str]]:
    """For each run's key, the saved DVC experiments that have it, the oldest first.

    This finds those in which `track` never ran, because nothing had changed.
    """
    refs = _git("for-each-ref", "--sort=committerdate", "--format=%(refname)", "refs/exps/??/**")
    names = defaultdict(list)
    listed = refs.split()
    for start in range(0, len(listed), 100):  # a command line has a greatest length
        part = listed[start : start + 100]
        found = _git(
            "grep", "--no-color", "-FA2", f"path: {RECEIPT.as_posix()}", *part, "--", "dvc.lock"
        )
        for name, digest in re.findall(r"(?m)^refs/exps/../\w+/(.+):dvc.lock.*md5: (\w+)", found):
            receipt = workspace() / _RECEIPTS / digest
            for line in receipt.read_text().splitlines() if receipt.exists() else []:
                names[line.split()[0]].append(name)
    return names


def _git(*arguments: str) -> str:
    """The output; none outside a repository."""
    command = ["git", *arguments]
    return subprocess.run(command, cwd=workspace(), capture_output=True, encoding="utf-8").stdout
