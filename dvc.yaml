# A stage lists the data that it reads, then the code that it imports, which
# tests/stages/test_dependencies.py holds. `*core` repeats the path that `&core` marks. No stage
# lists src/bearing_rul/runtime, which changes no result.
stages:
  check:
    cmd: python src/run.py check
    deps:
      - params.yaml  # as `params`, all of it would go into dvc.lock, which DVC rewrites after each stage
      - &run src/run.py
      - &package src/bearing_rul/__init__.py
      - &core src/bearing_rul/core
      - &dsp src/bearing_rul/dsp
      - &reading src/bearing_rul/reading
      - &features src/bearing_rul/features
      - &fleet src/bearing_rul/fleet
      - &datasets src/bearing_rul/datasets
      - &synthesis src/bearing_rul/synthesis
      - &models src/bearing_rul/models
      - &forecasting src/bearing_rul/forecasting
      - &training src/bearing_rul/training
      - &download src/bearing_rul/stages/download.py
      - &extract src/bearing_rul/stages/extract.py
      - src/bearing_rul/stages/check.py
    outs: [data/needed: {cache: false, persist: true}]

  download:
    cmd: python src/run.py download
    params: [dataset, "datasets.${dataset}", score_on]
    deps: [data/needed/recordings,
           *run, *package, *core, *dsp, *reading, *fleet, *datasets, *download]
    outs: [data/downloaded.json]

  inputs:  # watches what DVC cannot: the raw files, and the libraries' versions
    cmd: python src/run.py inputs
    always_changed: true
    deps: [data/downloaded.json]
    outs: [data/manifest.json: {persist: true}, &libraries data/libraries.json]

  extract:
    cmd: python src/run.py extract
    params: [dataset, "datasets.${dataset}", score_on, extract]
    deps: [data/manifest.json, *libraries,
           *run, *package, *core, *dsp, *reading, *fleet, *datasets, *download, *extract]
    outs: [data/catalog.json, data/recordings]

  features:
    foreach: ${features}
    do:
      cmd: python src/run.py features ${key} data/recordings data/features/${key}
      params: ["features.${key}"]
      deps: [data/recordings, "data/needed/features/${key}", *libraries,
             *run, *package, *core, *dsp, *features, src/bearing_rul/stages/features.py]
      outs: ["data/features/${key}"]

  synthesize:
    cmd: python src/run.py synthesize
    params: [synthesize, "budgets.${budget}.lsgan"]
    deps: [data/catalog.json, data/recordings, data/needed/synthesized, *libraries,
           *run, *package, *core, *synthesis, src/bearing_rul/models/adam.py, src/bearing_rul/stages/synthesize.py]
    outs: [data/synthesized]
    plots:  # as plain outputs, these would keep the stage out of DVC's run cache
      - metrics/fidelity.csv: &by_source
          cache: false
          template: .dvc/plots/by_source.json
          title: Error of the mean spectrum, a point for each bearing
          x: spectrum_db
          y: source
      - metrics/impacts.csv:
          <<: *by_source
          title: Error of the kurtosis, a point for each bearing
          x: kurtosis_error

  synthesized_features:
    foreach: ${features}
    do:
      cmd: python src/run.py features ${key} data/synthesized/recordings data/synthesized_features/${key}
      params: ["features.${key}"]
      deps: [data/synthesized, "data/needed/synthesized_features/${key}", *libraries,
             *run, *package, *core, *dsp, *features, src/bearing_rul/stages/features.py]
      outs: ["data/synthesized_features/${key}"]

  # DVC cannot look up a dependency for each variant, so each list under `run` has its own stage.
  train_baseline: &train
    matrix: {variant: [constant, age_only, median_life]}
    cmd: python src/run.py train ${item.variant}
    params: [seed, protocol, label, final_fit, "splits.${dataset}", &seeds "budgets.${budget}.seeds", &variant "variants.${item.variant}"]
    deps: [data/catalog.json, data/features/bands, *libraries,
           *run, *package, *core, *models, *training, *forecasting,
           &bands src/bearing_rul/features/bands.py, &band_filters src/bearing_rul/dsp/bands.py,
           &subsample src/bearing_rul/synthesis/subsample.py, &fits src/bearing_rul/stages/train.py]
    outs: ["models/${item.variant}"]
  train_bands:
    <<: *train
    matrix: {variant: "${run.bands}"}
  train_fft: &train_real
    <<: *train
    matrix: {variant: "${run.fft}"}
    vars: [kind: fft]
    params: [seed, protocol, label, final_fit, "splits.${dataset}", *seeds, *variant, "budgets.${budget}.${kind}"]
    deps: [data/catalog.json, data/features/bands, "data/features/${kind}", *libraries,
           *run, *package, *core, *models, *training, *bands, *band_filters, *subsample, *fits]
  train_emd:
    <<: *train_real
    matrix: {variant: "${run.emd}"}
    vars: [kind: emd]
  train_fft_subsampled: &train_subsampled
    <<: *train_real
    matrix: {variant: "${run.fft_subsampled}"}
    params: [seed, protocol, label, final_fit, "splits.${dataset}", *seeds, *variant, "budgets.${budget}.${kind}",
             synthesize.fraction, synthesize.seed]
  train_emd_subsampled:
    <<: *train_subsampled
    matrix: {variant: "${run.emd_subsampled}"}
    vars: [kind: emd]
  train_fft_synthesized: &train_synthesized
    <<: *train_subsampled
    matrix: {variant: "${run.fft_synthesized}"}
    deps: [data/catalog.json, data/features/bands, "data/features/${kind}",
           "data/synthesized_features/${kind}", *libraries,
           *run, *package, *core, *models, *training, *bands, *band_filters, *subsample, *fits]
  train_emd_synthesized:
    <<: *train_synthesized
    matrix: {variant: "${run.emd_synthesized}"}
    vars: [kind: emd]
  train_other:
    <<: *train_subsampled
    matrix: {variant: "${run.other}"}
    vars: [kind: other]
    deps: [data/catalog.json, data/features, data/synthesized_features, *libraries,
           *run, *package, *core, *models, *training, *bands, *band_filters, *subsample, *fits]

  rigs:  # the built-in model, on real trends that are kept in git
    cmd: python src/run.py rigs
    params: [general]
    deps: [data/trends, *libraries,
           *run, *package, *core, *dsp, *features, *models, *forecasting,
           src/bearing_rul/datasets/rigs.py, &evaluation src/bearing_rul/evaluation, src/bearing_rul/stages/rigs.py]
    outs: [models/general, metrics/rigs.csv: {cache: false}, metrics/rigs_per_bearing.csv: {cache: false}]

  evaluate:
    cmd: python src/run.py evaluate
    params: [budget, label, run]
    deps: [data/catalog.json, data/features/bands, models, *libraries,
           *run, *package, *core, *dsp, *features,
           *evaluation, src/bearing_rul/stages/evaluate.py]
    outs:
      - metrics/predictions.parquet
      - metrics/per_bearing.csv: {cache: false}
      - metrics/forecast.csv: {cache: false}
      - metrics/forecast_summary.csv: {cache: false}
      - metrics/pinball.csv: {cache: false}
      - metrics/predicted_rul.csv: {cache: false}
      - metrics/run.json: {cache: false}
    metrics: [metrics/summary.json: {cache: false}]

  report:
    cmd: python src/run.py report
    deps: [data/catalog.json, data/recordings, data/synthesized, models, metrics/fidelity.csv, metrics/impacts.csv,
           metrics/predictions.parquet, metrics/per_bearing.csv, metrics/forecast.csv,
           metrics/forecast_summary.csv, metrics/run.json, metrics/rigs.csv,
           *run, *package, *core, *dsp, *evaluation, src/bearing_rul/reports, src/bearing_rul/stages/report.py]
    outs: [metrics/report.html, metrics/figures, metrics/claims.csv: {cache: false}]

  track:
    cmd: python src/run.py track
    params: [dataset, budget, "datasets.${dataset}", synthesize.lsgan, "budgets.${budget}.lsgan"]
    deps: [models, metrics/figures, metrics/per_bearing.csv, metrics/forecast.csv,
           metrics/forecast_summary.csv, metrics/run.json, metrics/rigs.csv, metrics/rigs_per_bearing.csv, *libraries,
           *run, *package, *core, *dsp, *reading, *features, *models, *forecasting, *evaluation,
           src/bearing_rul/prediction.py, src/bearing_rul/tracking, src/bearing_rul/stages/track.py]
    # Neither cached nor in git, so the stage runs wherever these results have not been sent.
    outs: [.mlflow/receipt.txt: {cache: false, persist: true}]

plots:
  - metrics/predicted_rul.csv:
      template: .dvc/plots/predicted_rul.json
      title: Predicted against true share of life left, a line for each bearing
      x: true_rul_fraction
      y: rul_fraction
