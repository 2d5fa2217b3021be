"""Small, made-up results for the gate, in the files that the pipeline writes."""

import numpy as np
import pandas as pd

from bearing_rul.core.files import write_arrays, write_json
from bearing_rul.core.tables import write_csv

SCORED = ("c", "d")
BASELINES = {"constant": 0.29, "age_only": 0.145}
NETWORKS = {
    **{f"cnn{k}": ("cnn_lstm", "fft") for k in range(3)},
    **{f"transformer{k}": ("transformer", "emd") for k in range(5)},
    **{f"lstm{k}": ("lstm", "emd") for k in range(2)},
    **{model: (model, "emd") for model in ("cnn_transformer", "bi_tcn_lstm")},
}


def write_run(folder, rmse, *, scored=SCORED, seeds=(0,), forecast=(0.11, 0.85), rig=None, **run):
    """`rmse` maps variants, beside the baselines, to their score: one, or one for each seed."""
    rmse, metrics = BASELINES | rmse, folder / "metrics"
    rows = [
        # No two variants have the very same errors, nor two bearings.
        ("holdout", variant, bearing, seed, score + offset * place * 1e-5)
        for place, (variant, scores) in enumerate(rmse.items())
        for seed, score in zip(seeds, np.broadcast_to(scores, len(seeds)), strict=True)
        for bearing, offset in zip(scored, np.linspace(-1, 1, len(scored)), strict=True)
    ]
    keys = ["protocol", "variant", "bearing"]
    write_csv(metrics / "per_bearing.csv", pd.DataFrame(rows, columns=[*keys, "seed", "rmse"]))
    rows = [("holdout", "age_only", bearing, 0.21, 0.85) for bearing in scored]
    rows += [("holdout", "forecaster", b, *forecast) for b in scored if "forecaster" in rmse]
    write_csv(metrics / "forecast.csv", pd.DataFrame(rows, columns=[*keys, "pinball", "coverage"]))
    (metrics / "rigs.csv").unlink(missing_ok=True)
    if rig is not None:
        row = {"rig": "ims", "variant": "general", "bearings": 3}
        row |= {"rise_pinball": 0.4, "rise_coverage": 0.8, "cost": 2.0}
        write_csv(metrics / "rigs.csv", pd.DataFrame([row | rig]))
    record = {"dataset": "simulated", "simulated": True, "budget": "quick", "channel": "horizontal"}
    record["bearings"] = [{"name": name, "life_s": 100.0} for name in "abcde"]
    write_json(metrics / "run.json", record | {"variants": list(rmse)} | run)
    for variant in rmse:
        write_fits(folder / "models" / variant, scored)


def write_fits(folder, scored=SCORED, *, trained_on="ab", frozen=()):
    """A holdout fit and a final one. The variant's record lists a split with no leak."""
    model, features = NETWORKS.get(folder.name, (folder.name, "bands"))
    training = {"epochs": 1} if folder.name in NETWORKS else {}
    fits = {"final": ("abcd", ()), "holdout/test/seed0": (trained_on, scored)}
    entries = [
        {"path": "final", "protocol": None, "fold": "final", "scored": []},
        {"path": "holdout/test/seed0", "protocol": "holdout", "fold": "test", "scored": scored},
    ]
    entries = [entry | {"seed": 0} for entry in entries]
    params = {"model": model, "features": features, "training": training}
    write_json(folder / "variant.json", {"params": params, "fits": entries})
    for place, (path, (seen, own)) in enumerate(fits.items()):
        write_json(folder / path / "model.json", {"trained_on": [{"name": name} for name in seen]})
        weights = {"net.output": np.full(2, float(place)), "net.steps": np.array([120])}
        weights |= {f"net.{name}": np.ones(2) for name in frozen} | {"scaler.unit": np.ones(0)}
        write_arrays(folder / path / "weights.safetensors", weights)
        if own:
            pd.DataFrame({"bearing": list(own)}).to_parquet(folder / path / "predictions.parquet")
