import shutil
from pathlib import Path

import pytest
import yaml

from bearing_rul.core.errors import InputError
from bearing_rul.core.project import CATALOG, MANIFEST, RECORDINGS, bearing_file, read_catalog
from bearing_rul.core.recording import Recording
from bearing_rul.stages import download, extract, inputs


def choose(dataset="simulated", channel="horizontal"):
    datasets = {"simulated": {"seed": 0, "bearings": 2, "median_snapshots": 12}}
    params = {
        "dataset": dataset,
        "score_on": None,
        "datasets": datasets,
        "extract": {"channel": channel},
    }
    Path("params.yaml").write_text(yaml.safe_dump(params))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Bearing1_1's raw files, in a project that has run `download`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BEARING_RUL_DATA", str(tmp_path / "raw"))
    choose()
    download.main()
    return sorted(tmp_path.glob("raw/simulated/*/Bearing1_1/*.csv"))


def test_extract_needs_no_earlier_download_on_this_machine(files, tmp_path):
    inputs.main()
    assert str(tmp_path) not in MANIFEST.read_text()
    shutil.rmtree("raw")
    extract.main()
    catalog = read_catalog()
    assert catalog.simulated
    assert [bearing.name for bearing in catalog.bearings] == ["Bearing1_1", "Bearing1_2"]
    recording = Recording.load(bearing_file(RECORDINGS, "Bearing1_1"))
    assert recording.snapshots.shape == (len(files), 2560)
    assert recording.age_s.tolist() == [10 * index for index in range(len(files))]
    assert catalog.bearings[0].life_s == recording.age_s[-1]


def test_unusable_snapshots_are_reported_and_shift_no_age(files, capsys):
    files[1].write_text("0,0,0,0,0,0\n" * 2560)
    files[-1].write_text("0,0,0,0,nan,0\n" * 2560)
    extract.main()
    kept = f"{len(files) - 2} of {len(files)} snapshots kept"
    assert f"Bearing1_1: 1 dead_sensor, 1 non_finite; {kept}\n" in capsys.readouterr().err
    assert Recording.load(bearing_file(RECORDINGS, "Bearing1_1")).age_s[:2].tolist() == [0, 20]
    assert read_catalog().bearings[0].life_s == 10 * (len(files) - 1)


def test_a_channel_that_is_nearly_all_zeros_is_refused(files):
    for path in files[1:]:
        path.write_text("".join(f"{row.rsplit(',', 1)[0]},0\n" for row in path.read_text().split()))
    choose(channel="vertical")
    with pytest.raises(InputError, match=r"Bearing1_1: 1 of \d+ .* vertical channel"):
        extract.main()
    assert not CATALOG.exists()


def test_an_unknown_data_set_is_refused():
    choose(dataset="phm")
    with pytest.raises(InputError, match=r"dataset: 'phm' is not one of .*phm2012"):
        download.main()
