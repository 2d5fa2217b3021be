"""What the two papers print, and at which settings and on which bearings."""

from typing import Any

import pandas as pd

CITATIONS = {
    "A": "“Remaining Useful Life Prediction of Rolling Bearings Based on CBAM-CNN-LSTM”, "
    "Sensors 25(2):554",
    "B": "“LSGAN-Transformer life prediction method for rolling bearings under few samples”, "
    "extrica.com/article/24741",
}

# Paper A: PHM2012, under `holdout`.
SIX = ("Bearing1_3", "Bearing1_4", "Bearing1_5", "Bearing1_7", "Bearing2_3", "Bearing2_6")
TABLE_3 = pd.DataFrame.from_dict(
    {
        ("rmse", "cbam_cnn_lstm"): [0.069, 0.086, 0.141, 0.117, 0.148, 0.088],
        ("rmse", "eca_cnn_lstm"): [0.143, 0.132, 0.155, 0.121, 0.167, 0.134],
        ("rmse", "cnn_lstm"): [0.123, 0.139, 0.146, 0.181, 0.174, 0.128],
        ("mae", "cbam_cnn_lstm"): [0.037, 0.060, 0.091, 0.078, 0.112, 0.069],
        ("mae", "eca_cnn_lstm"): [0.114, 0.103, 0.115, 0.085, 0.126, 0.106],
        ("mae", "cnn_lstm"): [0.110, 0.099, 0.090, 0.135, 0.139, 0.105],
    }
).set_axis(SIX)

# Paper B: under `leave_one_out`.
THREE = ("Bearing1_1", "Bearing1_2", "Bearing1_3")
KEPT = 0.15  # the share of snapshots that its few-sample regimes see
REGIMES = ("transformer_full", "transformer_few", "transformer_filled", "lsgan_transformer")
NORMS = ("transformer_post_ln", "lsgan_transformer")  # post-norm and pre-norm

OWN_MODEL = {"A": "cbam_cnn_lstm", "B": "lsgan_transformer"}
PROTOCOL = {"A": "holdout", "B": "leave_one_out"}
BEARINGS = {("A", "phm2012"): SIX, ("B", "phm2012"): THREE, ("B", "xjtu_sy"): THREE}
TRAINING = {  # a fit trains on all of these but the ones that it scores
    ("A", "phm2012"): [f"Bearing{condition}_{n}" for condition in (1, 2, 3) for n in (1, 2)],
    ("B", "phm2012"): [f"Bearing1_{n}" for n in range(1, 8)],
    ("B", "xjtu_sy"): [f"Bearing1_{n}" for n in range(1, 6)],
}
SEEDS = {"A": 100, "B": 5}  # the runs that its figures average
_BOTH = {"max_steps": None, "batch_size": 128, "schedule": "constant", "weight_decay": 0}
SETTINGS: dict[str, dict[str, Any]] = {  # by their names in params.yaml
    "A": {"features": "fft", "epochs": 100, **_BOTH, "learning_rate": 0.001, "convolutions": 3},
    "B": {
        **{"features": "emd", "epochs": 200, **_BOTH, "learning_rate": 0.0001},
        **{"masked_encoder": False, "fraction": KEPT},
    },
}

# (data set, other variant, measure) -> the share of its error that the paper's own model saves.
GAINS = {
    ("phm2012", other, measure): 1 - TABLE_3[measure, OWN_MODEL["A"]].mean() / errors.mean()
    for (measure, other), errors in TABLE_3.items()
    if other != OWN_MODEL["A"]
} | {
    ("phm2012", "transformer_few", "mae"): 0.5863,  # printed as MSE, in a passage about MAE
    ("phm2012", "transformer_few", "rmse"): 0.5602,
    ("xjtu_sy", "transformer_few", "mae"): 0.3061,
    ("xjtu_sy", "transformer_few", "rmse"): 0.3593,
    # The paper names no data or bearings for these two; they are read as its main experiment's.
    ("phm2012", "bilstm", "mae"): 0.2778,
    ("phm2012", "bilstm", "rmse"): 0.3052,
}
