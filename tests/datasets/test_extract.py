import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from bearing_rul.core.errors import InputError
from bearing_rul.core.project import (
    CATALOG,
    CUSTOM,
    MANIFEST,
    RECORDINGS,
    bearing_file,
    channel_files,
    read_catalog,
)
from bearing_rul.core.recording import Recording
from bearing_rul.stages import download, extract, inputs


def choose(dataset="simulated", channel="horizontal"):
    datasets = {"simulated": {"seed": 0, "bearings": 2, "median_snapshots": 12}, "custom": {}}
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


def choose_fleet(channels, columns):
    rng, bearings = np.random.default_rng(0), []
    for name, condition in {"a": "Full  Load", "b": "full load", "c": 2}.items():
        (folder := CUSTOM / name).mkdir(parents=True)
        for number in range(1, 5):
            table = pd.DataFrame({own: rng.normal(0, g, 512) for own, g in columns.items()})
            if (name, number) == ("a", 2):
                table.iloc[:, -1] = 0
            table.to_csv(folder / f"{number}.csv", index=False)
        bearings.append({"name": name, "status": "failed", "condition": condition})
    defaults = {"sample_rate": 12800, "interval": "1h", "unit": "g"}
    (CUSTOM / "fleet.yaml").write_text(yaml.safe_dump({"defaults": defaults, "bearings": bearings}))
    choose(dataset="custom", channel=channels)


def test_a_fleets_channels_keep_the_rows_that_are_usable_on_all():
    choose_fleet(["y", "z"], {"x": 9, "y": 1, "z": 3})
    extract.main()
    first, second = map(Recording.load, channel_files(bearing_file(RECORDINGS, "a")))
    assert first.number.tolist() == second.number.tolist() == [1, 3, 4]
    assert [round(channel.snapshots.std()) for channel in (first, second)] == [1, 3]
    conditions = [bearing.condition for bearing in read_catalog().bearings]
    assert conditions == ["full load", "full load", "2"]


def test_one_column_is_never_taken_for_two_channels():
    choose_fleet(["horizontal", "vertical"], {"x": 1})
    with pytest.raises(InputError, match="a: two of its channels are the same samples"):
        extract.main()
