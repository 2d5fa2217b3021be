"""Stage `evaluate`: join the predictions with their labels, and score them."""

import pandas as pd

from bearing_rul.core import project
from bearing_rul.core.baselines import BASELINES
from bearing_rul.core.bearing import Bearing
from bearing_rul.core.files import replacing, write_json
from bearing_rul.core.params import Params, listed_variants
from bearing_rul.core.recording import FeatureTable
from bearing_rul.core.tables import write_csv
from bearing_rul.evaluation import forecast, summaries
from bearing_rul.features.bands import RMS

FORECAST_COLUMNS = [*summaries.FIT[:3], "pinball", "coverage", "alarm_lead_s", "life_s"]


def main() -> None:
    params, catalog, out = Params(), project.read_catalog(), project.METRICS
    variants, label = listed_variants(params), params.value("label")
    bearings = {bearing.name: bearing for bearing in catalog.bearings if bearing.failed}
    predictions = summaries.labelled(_predictions(variants), bearings, label)
    scored = summaries.per_bearing(predictions)
    rule_leads_s = {name: _rule_lead_s(bearing) for name, bearing in bearings.items()}
    by_seed = summaries.forecasts(predictions, bearings, rule_leads_s)
    forecasts = summaries.over_seeds(by_seed)
    forecast_means = summaries.forecast_summary(
        forecasts, challenge_set=catalog.dataset == "phm2012"
    )

    with replacing(out / "predictions.parquet") as path:
        predictions.to_parquet(path, index=False)
    write_csv(out / "per_bearing.csv", scored)
    write_csv(out / "forecast.csv", forecasts[FORECAST_COLUMNS], digits=9)
    write_csv(out / "pinball.csv", by_seed[[*summaries.FIT, "pinball"]].dropna())
    write_csv(out / "forecast_summary.csv", forecast_means)
    write_csv(out / "predicted_rul.csv", summaries.plot_points(predictions))
    write_json(out / "summary.json", summaries.summary(scored, forecast_means, label))
    run = {
        "budget": params.value("budget"),
        "label": label,
        "variants": variants,
        "knows_age": [v for v in variants if project.read_variant(v)["params"]["knows_age"]],
    }
    write_json(out / "run.json", run | catalog.model_dump(mode="json"))


def _predictions(variants: list[str]) -> pd.DataFrame:
    parts = [
        pd.read_parquet(folder / "predictions.parquet").assign(
            protocol=fit["protocol"], variant=variant, seed=fit["seed"]
        )
        for variant in variants
        for fit, folder in project.scored_fits(variant)
    ]
    table = pd.concat(parts, ignore_index=True)
    # The baselines are ready for `development`, but it is shown only where it was asked for.
    development = table["protocol"] == "development"
    asked = development.all() or (development & ~table["variant"].isin(BASELINES)).any()
    table = table if asked else table[~development]
    return table[summaries.FIT + [column for column in table if column not in summaries.FIT]]


def _rule_lead_s(bearing: Bearing) -> float:
    table = FeatureTable.load(project.bearing_file(project.FEATURES / "bands", bearing.name))
    alarm = forecast.rms_rule(table.values[:, RMS])
    return forecast.alarm_lead_s(table.age_s, alarm, life_s=bearing.life_s)
