import os
import subprocess
import sys

import pytest

from bearing_rul.runtime.parallel import ONE_THREAD, in_parallel

SCRIPT = """
import os, sys, threading
from bearing_rul.runtime.parallel import in_parallel
from bearing_rul.runtime.progress import progress

def look(job):
    return "colorsys" in sys.modules, os.environ["OPENBLAS_NUM_THREADS"]

if sys.argv[1] == "a thread":
    threading.Thread(target=threading.Event().wait, daemon=True).start()
results = progress(in_parallel(look, range(5), 5, imports=["colorsys"]), "a bar")
assert threading.active_count() == 1 + (sys.argv[1] == "a thread")
print(set(results))
"""


@pytest.mark.parametrize("obstacle", ["none", "a thread", "threads in the libraries"])
def test_workers_share_the_imports_only_where_a_fork_is_safe(obstacle):
    env = os.environ | ONE_THREAD | {"BEARING_RUL_WORKERS": "2"}
    if obstacle == "threads in the libraries":
        env["OPENBLAS_NUM_THREADS"] = "2"
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT, obstacle], env=env, text=True)
    shared = obstacle == "none" and sys.platform == "linux"
    assert printed == f"{{({shared}, '1')}}\n"


def test_workers_that_are_not_forked_serve_the_next_call_too(monkeypatch):
    monkeypatch.setenv("BEARING_RUL_WORKERS", "2")
    workers = {pid for _ in range(3) for pid in in_parallel(lambda _: os.getpid(), range(4), 4)}
    assert len(workers) <= 2 and os.getpid() not in workers


def test_a_stop_just_after_a_job_was_handed_over_prints_nothing():
    script = """
import time
from contextlib import suppress
from bearing_rul.runtime.parallel import in_parallel

def jobs():
    yield from (0, 0, 0, 9, 9)
    raise KeyboardInterrupt

for _ in range(15):
    with suppress(KeyboardInterrupt):
        list(in_parallel(time.sleep, jobs(), 9))
"""
    env = os.environ | ONE_THREAD | {"BEARING_RUL_WORKERS": "2"}
    ended = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
