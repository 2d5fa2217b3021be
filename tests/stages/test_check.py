import re

import pytest
from projects import ROOT

from bearing_rul.core.errors import InputError
from bearing_rul.core.params import Params
from bearing_rul.stages.check import check

CBAM = "variants.cbam_cnn_lstm"


def changed(values):
    params = Params(ROOT / "params.yaml")
    for key, value in values.items():
        parent, _, last = key.rpartition(".")
        (params.value(parent) if parent else params.tree)[last] = value
    return params


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("dataset", "phm2013"),
        ("budget", "fast"),
        ("sead", 1),
        ("seed", True),
        ("protocol", "hold_out"),
        ("extract.channel", "axial"),
        ("synthesize.fraction", 1.5),
        ("synthesize.fractoin", 0.2),
        ("features.emd.max_imfs", 0),
        ("features.wavelet", {}),
        ("datasets.xjtu_sy.bearings", ["Bearing4_1"]),
        ("splits.simulated.learning", ["Bearing1_1", "Baering1_2"]),
        ("splits.simulated.learning", [11, 12]),
        ("budgets.quick.fft.learning_rate", -1),
        ("budgets.paper.emd.epochs", float("nan")),
        ("run.fft", ["cbam"]),
        ("run.fft", ["lstm"]),
        ("run.fft", ["cnn_lstm", "cnn_lstm"]),
        ("variants.constant.protocols", ["holdout"]),
        (f"{CBAM}.model", "resnet"),
        (f"{CBAM}.features", "emd"),
        (f"{CBAM}.options.convolutions", 7),
        (f"{CBAM}.options.kernel", 3),
        (f"{CBAM}.training", {"learning_rat": 0.1}),
        ("variants.lsgan_transformer.options", {"heads": 5}),
    ],
)
def test_a_wrong_parameter_is_named(key, value):
    with pytest.raises(InputError, match=re.escape(key)):
        check(changed({key: value}))


def test_a_rate_as_dvc_writes_it_is_a_number():
    params = changed({"budgets.quick.fft.learning_rate": "1e-05"})
    check(params)
    params.tree["budgets"]["quick"]["fft"]["learning_rate"] = "1e+05"
    with pytest.raises(InputError, match="less than or equal to 1"):
        check(params)


def test_a_variant_in_the_wrong_list_is_told_the_right_one():
    with pytest.raises(InputError, match=r"belongs in run\.fft_synthesized"):
        check(changed({f"{CBAM}.regime": "lsgan"}))


def test_no_variant_takes_the_name_of_the_alarms_control():
    params = changed({"run.bands": ["rms_rule"]})
    params.tree["variants"]["rms_rule"] = params.value("variants.forecaster")
    with pytest.raises(InputError, match="rms_rule is a control's name"):
        check(params)
