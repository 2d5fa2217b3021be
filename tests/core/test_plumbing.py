import os

import pandas as pd
import pytest

from bearing_rul.core.files import file_stem, replacing
from bearing_rul.core.parallel import in_parallel
from bearing_rul.core.tables import read_csv, write_csv

NAMES = ["=1+1", "-x", "@a", "'quoted", "007", "NA", "../up", "a/b", "a_b", "<b>", "轴承", 'a,"b"']


def test_names_stay_text_in_csv_and_come_back_unchanged(tmp_path):
    write_csv(tmp_path / "t.csv", pd.DataFrame({"bearing": NAMES, "r2": -0.5}))
    assert not any(line[0] in "=+-@" for line in (tmp_path / "t.csv").read_text().splitlines())
    table = read_csv(tmp_path / "t.csv")
    assert (table["bearing"].tolist(), set(table["r2"])) == (NAMES, {-0.5})


def test_names_make_distinct_files_inside_their_folder():
    stems = {file_stem(name) for name in NAMES}
    assert len(stems) == len(NAMES)
    assert all(stem.isascii() and not {"/", "."} & set(stem) for stem in stems)
    assert file_stem("Bearing1_3") == "Bearing1_3"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "result"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as partial:
        partial.write_text("half")
        raise OSError("full")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_every_job_comes_back_once():
    assert sorted(in_parallel(abs, range(-9, 0))) == list(range(1, 10))


def test_a_worker_that_dies_is_an_error_and_no_hang():
    with pytest.raises(ChildProcessError, match="worker process was killed"):
        list(in_parallel(os._exit, [1]))
