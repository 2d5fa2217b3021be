import numpy as np
import pytest
from torch.utils.data import DataLoader

from bearing_rul import load_dataset
from bearing_rul.core.errors import InputError


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("no_project"))
        patch.setenv("BEARING_RUL_DATA", "raw")
        return load_dataset("simulated", channel=["horizontal", "vertical"], label="piecewise")


def test_a_split_feeds_a_data_loader(data):
    train, test = data.split("holdout")
    assert set(train.bearing) == {f"Bearing1_{number}" for number in range(1, 6)}
    assert set(test.bearing) == {"Bearing1_6", "Bearing1_7", "Bearing1_8"}
    snapshots, labels = next(iter(DataLoader(test, batch_size=len(data.labels["Bearing1_6"]))))
    assert snapshots.shape[1:] == (2, 2560)
    assert np.array_equal(snapshots[:, 0], data.recordings["Bearing1_6"].snapshots)
    assert snapshots[:, 1].std() < snapshots[:, 0].std()  # the simulator's second sensor is weaker
    assert (labels[len(labels) // 2], labels[-1]) == (1, 0)
    assert "SIMULATED" in repr(data)


def test_a_fold_must_be_named_where_there_are_several(data):
    with pytest.raises(InputError, match="fold must be one of Bearing1_1, Bearing1_2"):
        data.split("leave_one_out")
    assert set(data.split("leave_one_out", "Bearing1_2")[1].bearing) == {"Bearing1_2"}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("phm", {}, "data set must be one of .*phm2012"),
        ("phm2012", {"label": "flat"}, "label must be one of linear, piecewise"),
        ("phm2012", {"channel": "axial"}, "'axial' is not horizontal or vertical"),
        ("xjtu_sy", {"bearings": ["Bearing4_1"]}, "Bearing4_1 is not one of"),
    ],
)
def test_a_wrong_argument_is_named_before_anything_is_fetched(name, options, message):
    with pytest.raises(InputError, match=message):
        load_dataset(name, **options)
