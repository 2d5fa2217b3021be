# Every key can be set with `dvc exp run -S key=value`; docs/parameters.md describes each.

dataset: phm2012  # simulated, phm2012, xjtu_sy or custom
budget: paper  # quick, standard or paper
seed: 0
protocol: null  # a protocol, such as development, in place of every variant's own
label: linear  # or piecewise: flat until the onset of damage
score_on: null  # a second data set: every variant trains on `dataset`, and is scored on this one
final_fit: false  # also fit each variant on all bearings, to predict with

# The variants to train, grouped by the inputs that they read. The baselines always run.
run:
  fft: [cnn_lstm, eca_cnn_lstm, cbam_cnn_lstm]
  fft_subsampled: []
  fft_synthesized: []
  emd: []
  emd_subsampled: [transformer_few]
  emd_synthesized: [lsgan_transformer]
  bands: []
  other: []  # a kind of features that you added

datasets:
  simulated: {seed: 0, bearings: 8, conditions: 1, median_snapshots: 150}
  phm2012:
    bearings: [Bearing1_1, Bearing1_2, Bearing1_3, Bearing1_4, Bearing1_5, Bearing1_6, Bearing1_7,
               Bearing2_1, Bearing2_2, Bearing2_3, Bearing2_4, Bearing2_5, Bearing2_6, Bearing2_7,
               Bearing3_1, Bearing3_2, Bearing3_3]
    mirrors:
      - url: https://phm-datasets.s3.amazonaws.com/NASA/10.+FEMTO+Bearing.zip
        sha256: e21bb22bd8d54fd18ebe98b4b4e094c0c40469bda19811a2a642d5cc84ebd81f
      - url: https://github.com/Lucky-Loek/ieee-phm-2012-data-challenge-dataset/archive/129d43e0aa71e1da992bb4c0f69d54fd990c58cf.zip
  xjtu_sy:
    bearings: [Bearing1_1, Bearing1_2, Bearing1_3]
    mirrors:
      - url: https://huggingface.co/datasets/DavidNguyen/XJTU-SY_Bearing_Datasets/resolve/274226336036cd8deb2c40b4ba323af2d11a7290/XJTU-SY_Bearing_Datasets.zip
        sha256: 3cc815649a315ac7da202980c489f33db44ca2db0317bbe3bcb9dcf415375e10
  custom: {}

splits:
  simulated:
    learning: [Bearing1_1, Bearing1_2, Bearing1_3, Bearing1_4, Bearing1_5]
    leave_one_out: [Bearing1_1, Bearing1_2, Bearing1_3, Bearing1_4]
  phm2012:
    learning: [Bearing1_1, Bearing1_2, Bearing2_1, Bearing2_2, Bearing3_1, Bearing3_2]
    leave_one_out: [Bearing1_1, Bearing1_2, Bearing1_3, Bearing1_4, Bearing1_5, Bearing1_6, Bearing1_7]
    folds: [Bearing1_1, Bearing1_2, Bearing1_3]  # the ones of those to score, where all take too long
  xjtu_sy:
    learning: [Bearing1_1, Bearing1_2, Bearing2_1, Bearing2_2, Bearing3_1, Bearing3_2]
    leave_one_out: [Bearing1_1, Bearing1_2, Bearing1_3, Bearing1_4, Bearing1_5]
  custom:
    learning: null  # a seeded two thirds of the failed bearings
    leave_one_out: null  # every failed bearing
    seed: 0

extract:
  channel: horizontal  # or vertical, or a list: [horizontal, vertical]

features:
  fft: {segment: 2560}
  emd: {max_imfs: 6, backend: numba}
  bands: {}

synthesize:
  fraction: 0.15
  seed: 0
  lsgan: {latent: 8, width: 64, dropout: 0.1, batch_size: 32, learning_rate: 0.008}

budgets:
  quick:
    seeds: {holdout: 1, leave_one_out: 1, leave_one_out_all: 1, development: 1, cross_condition: 1, cross_dataset: 1}
    lsgan: {steps: 200}
    fft: {epochs: 100, max_steps: 150, batch_size: 32, learning_rate: 0.002, schedule: cosine, weight_decay: 0.0}
    emd: {epochs: 200, max_steps: 120, batch_size: 32, learning_rate: 0.002, schedule: cosine, weight_decay: 0.0}
    other: {epochs: 100, max_steps: 150, batch_size: 32, learning_rate: 0.002, schedule: cosine, weight_decay: 0.0}
  standard:
    seeds: {holdout: 5, leave_one_out: 3, leave_one_out_all: 2, development: 3, cross_condition: 3, cross_dataset: 3}
    lsgan: {steps: 1000}
    fft: {epochs: 100, max_steps: 200, batch_size: 64, learning_rate: 0.002, schedule: cosine, weight_decay: 0.0}
    emd: {epochs: 200, max_steps: 300, batch_size: 32, learning_rate: 0.002, schedule: cosine, weight_decay: 0.0}
    other: {epochs: 100, max_steps: 200, batch_size: 64, learning_rate: 0.002, schedule: cosine, weight_decay: 0.0}
  paper:
    seeds: {holdout: 5, leave_one_out: 2, leave_one_out_all: 5, development: 5, cross_condition: 5, cross_dataset: 5}
    lsgan: {steps: 1000}
    fft: {epochs: 100, max_steps: null, batch_size: 128, learning_rate: 0.001, schedule: constant, weight_decay: 0.0}
    emd: {epochs: 200, max_steps: null, batch_size: 128, learning_rate: 0.0001, schedule: constant, weight_decay: 0.0}
    other: {epochs: 100, max_steps: null, batch_size: 128, learning_rate: 0.001, schedule: constant, weight_decay: 0.0}

general: {}  # options of the built-in model, which the stage `rigs` trains on data/trends

variants:
  constant:
    model: constant
    features: bands
    protocols: [holdout, leave_one_out]
  age_only:
    model: age_only
    features: bands
    protocols: [holdout, leave_one_out]
  median_life:
    model: median_life
    features: bands
    protocols: [holdout, leave_one_out]

  # Paper A
  cnn_lstm:
    model: cnn_lstm
    features: fft
    regime: full
    protocols: [holdout]
    options: {attention: none, convolutions: 3, pool: 4, hidden: 128, layers: 2, scaling: linear}
  eca_cnn_lstm:
    model: cnn_lstm
    features: fft
    regime: full
    protocols: [holdout]
    options: {attention: eca, convolutions: 3, pool: 4, hidden: 128, layers: 2, scaling: linear}
  cbam_cnn_lstm:
    model: cnn_lstm
    features: fft
    regime: full
    protocols: [holdout]
    options: {attention: cbam, convolutions: 3, pool: 4, hidden: 128, layers: 2, scaling: linear}

  # Paper B
  transformer_full:
    model: transformer
    features: emd
    regime: full
    protocols: [holdout, leave_one_out]
    options: {width: 32, heads: 2, layers: 6, norm: pre, activation: gelu, masked_encoder: true, window: 10, dropout: 0.1, scaling: log}
  transformer_few:
    model: transformer
    features: emd
    regime: few
    protocols: [leave_one_out]
    options: {width: 32, heads: 2, layers: 6, norm: pre, activation: gelu, masked_encoder: false, window: 10, dropout: 0.1, scaling: log}
  transformer_filled:
    model: transformer
    features: emd
    regime: filled
    protocols: [holdout, leave_one_out]
    options: {width: 32, heads: 2, layers: 6, norm: pre, activation: gelu, masked_encoder: true, window: 10, dropout: 0.1, scaling: log}
  lsgan_transformer:
    model: transformer
    features: emd
    regime: lsgan
    protocols: [leave_one_out]
    options: {width: 32, heads: 2, layers: 6, norm: pre, activation: gelu, masked_encoder: false, window: 10, dropout: 0.1, scaling: log}
  transformer_post_ln:
    model: transformer
    features: emd
    regime: lsgan
    protocols: [holdout, leave_one_out]
    options: {width: 32, heads: 2, layers: 6, norm: post, activation: relu, masked_encoder: true, window: 10, dropout: 0.1, scaling: log}
  lstm:
    model: lstm
    features: emd
    regime: lsgan
    protocols: [holdout, leave_one_out]
    options: {hidden: 64, layers: 2, bidirectional: false, window: 10, dropout: 0.1, scaling: log}
  bilstm:
    model: lstm
    features: emd
    regime: lsgan
    protocols: [holdout, leave_one_out]
    options: {hidden: 64, layers: 2, bidirectional: true, window: 10, dropout: 0.1, scaling: log}
  cnn_transformer:
    model: cnn_transformer
    features: emd
    regime: lsgan
    protocols: [holdout, leave_one_out]
    options: {width: 32, heads: 2, layers: 6, norm: pre, activation: gelu, masked_encoder: true, window: 10, dropout: 0.1, scaling: log}
  bi_tcn_lstm:
    model: bi_tcn_lstm
    features: emd
    regime: lsgan
    protocols: [holdout, leave_one_out]
    options: {hidden: 64, layers: 2, window: 10, dropout: 0.1, scaling: log}

  # Hours left, with an interval and an alarm
  forecaster:
    model: forecaster
    features: bands
    protocols: [holdout, leave_one_out, leave_one_out_all]
