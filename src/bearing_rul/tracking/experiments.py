"""DVC's experiments on the last commit, as plain values."""

import json
import subprocess
import sys
from typing import Any, NamedTuple

from bearing_rul.core.errors import InputError
from bearing_rul.core.project import METRICS
from bearing_rul.runtime.git import git
from bearing_rul.tracking.results import digest, flat_params

BASELINE = "baseline"


class Experiment(NamedTuple):
    name: str
    state: str  # baseline, queued, running, failed, or none for one that has finished
    params: dict[str, str]
    code: dict[str, str]  # the hash of each source path that dvc.lock lists
    rmse: dict[tuple[str, str], float]  # by protocol and variant
    data: str  # what the scores are of, in words
    data_key: str  # scores can be compared only where this is the same


def read_experiments() -> list[Experiment]:
    """The baseline first, and then its experiments, the oldest first."""
    # With -P, no script in the project's folder can stand in for a module that DVC imports.
    command = [sys.executable, "-Pm", "dvc", "exp", "show", "--json", "--hide-workspace"]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise InputError(f"dvc exp show failed: {' '.join(result.stderr.split())}")
    if not (commits := json.loads(result.stdout)):
        raise InputError("git has no commit here, and DVC's experiments start from one")
    baseline = commits[0]
    found = sorted(baseline["experiments"] or [], key=_age)
    return [
        _experiment(baseline["name"], BASELINE, baseline),
        *(_experiment(entry["name"], _state(entry), entry["revs"][0]) for entry in found),
    ]


def _age(entry: dict[str, Any]) -> tuple[str, str]:
    return (entry["revs"][0].get("data") or {}).get("timestamp") or "~", entry["name"] or ""


def _state(entry: dict[str, Any]) -> str:
    state = (entry["executor"] or {}).get("state", "success")
    return "" if state == "success" else state


def _experiment(name: str | None, state: str, commit: dict[str, Any]) -> Experiment:
    content = commit.get("data") or {}
    params = _file(content, "params", "params.yaml")
    deps = content.get("deps", {}).items()
    code = {path: dep["hash"] for path, dep in deps if path.startswith("src") and dep["hash"]}
    # An unfinished experiment still holds the result files of the run before it.
    about = _about(commit["rev"]) if state in ("", BASELINE) else None
    return Experiment(
        name=name or commit["rev"][:7],
        state=state,
        params=flat_params(params),
        code=code,
        rmse=_rmse(_file(content, "metrics", "summary.json"), about) if about else {},
        data=_data(about) if about else "",
        data_key=_data_key(about, params) if about else "",
    )


def _file(content: dict[str, Any], kind: str, name: str) -> dict[str, Any]:
    files = content.get(kind, {}).items()
    return next((file.get("data") or {} for path, file in files if path.endswith(name)), {})


def _about(revision: str) -> dict[str, Any] | None:
    """From the results, since a commit's params may be newer than its scores."""
    text = git("show", f"{revision}:./{METRICS.as_posix()}/run.json", check=False)
    return {"label": "linear", "score_on": None} | json.loads(text) if text else None


def _rmse(summary: dict[str, Any], about: dict[str, Any]) -> dict[tuple[str, str], float]:
    return {
        (protocol.removesuffix(f"_{about['label']}"), variant): scores["rmse"]
        for protocol, variants in summary.items()
        for variant, scores in variants.items()
    }


def _data(about: dict[str, Any]) -> str:
    words = about["dataset"]
    if about["score_on"]:
        words += f", scored on {about['score_on']}"
    return f"{words}, {about['label']} label"


def _data_key(about: dict[str, Any], params: dict[str, Any]) -> str:
    lives = [(bearing["name"], bearing["life_s"]) for bearing in about["bearings"]]
    return digest([_data(about), lives, params.get("splits", {}).get(about["dataset"])])
