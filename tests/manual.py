"""The manual's examples: each `$ command` of a `console` block, and the output below it."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
COLUMNS = 120
# What may differ from the shown output: a line of dots stands for any lines.
_FREE = r"(?P<dots>^\.\.\.$\s*)|(?P<space>\s+)|(?P<date>20[2-9]\d-\d\d-\d\d[ _]\d\d[-:]\d\d)"
_COMMIT = r"\([0-9a-f]{7}\)"
_PARTS = re.compile(rf"{_FREE}|(?P<commit>{_COMMIT})|(?P<number>\d+(\.\d+)?)|.", re.M)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(), re.M | re.S)


def examples(page):
    text = "".join(blocks(page, "console"))
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)


def at_a_terminal(command, folder, env=os.environ):
    """All that the command prints there. It must succeed, unless it prints an error."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    env = {**env, "PATH": path, "COLUMNS": str(COLUMNS), "TQDM_DISABLE": "1", "TERM": "dumb"}
    ours, theirs = pty.openpty()
    streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(["bash", "-c", command], cwd=folder, env=env, **streams) as shell:
        os.close(theirs)
        printed = b""
        with os.fdopen(ours, "rb", 0) as terminal, suppress(OSError):  # Linux's end of file
            while part := terminal.read(1 << 16):
                printed += part
    printed = printed.decode().replace("\r\n", "\n")
    assert bool(shell.returncode) == ("error: " in printed), printed
    return printed


def check(printed, shown, *, figures=True):
    """The words must be the same. So must the `figures`, but for a decimal's rounding."""
    pattern, decimals = "", []
    for part in _PARTS.finditer(shown.strip()):
        if part["dots"]:
            pattern += r".*?"
        elif part["space"]:
            pattern += r"\s+"
        elif part["commit"]:
            pattern += _COMMIT
        elif part["date"] or (part["number"] and not figures):
            pattern += re.sub(r"\d+(\.\d+)?", r"[\\d.]+", part[0])
        elif part["number"] and "." in part[0]:
            pattern += r"([\d.]+)"
            decimals.append(float(part[0]))
        else:
            pattern += re.escape(part[0])
    found = re.fullmatch(pattern, printed.strip(), re.S)
    assert found, f"the page shows:\n{shown}\nbut the command prints:\n{printed}"
    assert list(map(float, found.groups())) == pytest.approx(decimals, rel=2e-3)
