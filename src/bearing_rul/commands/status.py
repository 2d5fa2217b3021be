"""What DVC says is out of date."""

import json
import subprocess
import sys
from typing import Any

from bearing_rul.core.errors import InputError
from bearing_rul.core.files import read_json
from bearing_rul.core.project import INPUTS, RECHECK


def stale_stages(up_to: str | None = None) -> dict[str, list[Any]]:
    """Each stale stage's changes, as `dvc status --json` gives them: all, or up to one stage."""
    # With -P, no script in the project's folder can stand in for a module that DVC imports.
    command = [sys.executable, "-Pm", "dvc", "status", "--json"]
    command += ["--with-deps", up_to] if up_to else []
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise InputError(f"dvc status failed: {' '.join(result.stderr.split())}")
    stale = json.loads(result.stdout)
    # To DVC, a fleet outside data/custom is always stale. Its digest tells whether it really is.
    if stale.get("check") == [{"changed outs": {str(RECHECK): "modified"}}]:
        from bearing_rul.datasets.custom import digest

        if read_json(INPUTS)["custom"] == digest():
            del stale["check"]
    return stale
