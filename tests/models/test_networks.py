"""One contract for every network, and each paper's architecture."""

import numpy as np
import pytest
import torch
from lives import make_life
from torch import nn

from bearing_rul.core.errors import InputError
from bearing_rul.models.network import window_rows
from bearing_rul.models.registry import MODELS, is_network, model_class, restore
from bearing_rul.models.scaler import Scaler
from bearing_rul.models.transformer import SHORT_WINDOW, Attention, TransformerOptions, sinusoids
from bearing_rul.training.loop import train_network
from bearing_rul.training.settings import Recipe

RECIPE = Recipe(
    epochs=1, max_steps=None, batch_size=16, learning_rate=0.005, schedule="cosine", weight_decay=0
)
NETWORKS = [(model, {"layers": 1}) for model in MODELS if is_network(model)] + [
    ("cnn_lstm", {"layers": 1, "attention": "eca", "convolutions": 4}),
    ("transformer", {"layers": 1, "norm": "post", "activation": "relu"}),
    ("transformer", {"layers": 1, "masked_encoder": False}),
    ("lstm", {"layers": 1, "bidirectional": True}),
]


def build(model, inputs, **options):
    kind = model_class(model)
    return kind.build(kind.Options(**options), (1, inputs))


def train(model, options, *, steps, seed=0, recipe=RECIPE):
    kind, lives = model_class(model), [make_life(str(k), 50 + 9 * k, seed=k) for k in range(3)]
    return train_network(
        kind, kind.Options(**options), lives, recipe, steps=steps, stride=1, seed=seed
    )


@pytest.mark.parametrize(("model", "options"), NETWORKS)
def test_learns_restores_and_never_looks_ahead(model, options):
    trained, curve = train(model, options, steps=80)
    bearing, table = vars(make_life("unseen", 150, seed=9)).values()
    predicted = trained.predict(table)["rul_fraction"]
    assert np.sqrt(np.mean((predicted - bearing.rul_fraction(table.age_s)) ** 2)) < 0.15
    assert curve[-1][0] == 80

    restored = restore(model, options, trained.state)
    for count in (0, 1, 3, 129, 150):
        assert np.array_equal(restored.predict(table[:count])["rul_fraction"], predicted[:count])


def test_the_seed_alone_decides_the_weights():
    first, again, other = (train("lstm", {}, steps=5, seed=s)[0].state for s in (1, 1, 2))
    assert all(np.array_equal(first[key], again[key]) for key in first)
    assert not np.array_equal(first["net.output.weight"], other["net.output.weight"])


def test_a_loss_that_turns_to_nan_stops_training():
    with pytest.raises(InputError, match=r"loss turned to .* learning_rate"):
        train("lstm", {}, steps=20, recipe=RECIPE.model_copy(update={"learning_rate": 1e30}))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize(("model", "options"), NETWORKS)
def test_training_on_cuda_learns_and_repeats(model, options, monkeypatch):
    monkeypatch.setenv("BEARING_RUL_DEVICE", "cuda")
    (first, curve), (again, _) = (train(model, options, steps=80) for _ in range(2))
    assert curve[-1][1] < 0.03
    assert all(np.array_equal(first.state[key], again.state[key]) for key in first.state)


@pytest.mark.parametrize("model", ["transformer", "cnn_transformer", "lstm"])
def test_a_trained_position_sees_nothing_later_in_its_window(model):
    network, windows = build(model, 5).eval(), torch.randn(2, 10, 5)
    changed = windows.clone()
    changed[:, 6:] += 1
    before, after = network(windows), network(changed)
    assert torch.allclose(before[:, :6], after[:, :6], atol=1e-6)
    assert not torch.allclose(before[:, 6:], after[:, 6:], atol=1e-5)


def test_paper_a_has_the_layers_of_its_table():
    network = build("cnn_lstm", 1280)
    layers = [m for m in network.convolutions if isinstance(m, nn.Conv2d)]
    shapes = [(m.out_channels, m.kernel_size[1], m.stride[1]) for m in layers]
    assert shapes == [(16, 32, 2), (32, 10, 1), (64, 10, 1)]
    assert (network.lstm.hidden_size, network.lstm.num_layers) == (128, 2)


@pytest.mark.parametrize("convolutions", [3, 6])
@pytest.mark.parametrize(("bins", "pool"), [(32, 4), (500, 8), (1280, 2)])
def test_paper_a_takes_any_spectrum_at_any_depth(convolutions, bins, pool):
    network = build("cnn_lstm", bins, convolutions=convolutions, pool=pool)
    assert sum(isinstance(m, nn.Conv2d) for m in network.convolutions) == convolutions
    assert network(torch.randn(1, 1, bins)).shape == (1, 1)


def test_paper_b_has_six_encoder_and_six_decoder_layers():
    network = build("transformer", 77)
    assert [len(network.encoder.attend), len(network.encoder.cross_attend)] == [6, 0]
    assert [len(network.decoder.attend), len(network.decoder.cross_attend)] == [6, 6]
    assert sinusoids(5, 4, 10000)[3].tolist() == pytest.approx(
        [np.sin(3), np.cos(3), np.sin(0.03), np.cos(0.03)]
    )


@pytest.mark.parametrize("causal", [True, False])
@pytest.mark.parametrize("window", [1, 10, SHORT_WINDOW + 1])
def test_attention_equals_torchs_own(window, causal):
    ours = Attention(TransformerOptions(window=window), causal=causal)
    theirs = nn.MultiheadAttention(32, 2)
    theirs.in_proj_weight.data = torch.cat([ours.query.weight, ours.key_value.weight])
    theirs.in_proj_bias.data = torch.cat([ours.query.bias, ours.key_value.bias])
    theirs.out_proj.load_state_dict(ours.output.state_dict())
    tokens, memory = torch.randn(2, window, 3, 32)
    mask = torch.ones(window, window).triu(1).bool() if causal else None
    expected, _ = theirs(tokens, memory, memory, attn_mask=mask)
    result = ours(tokens.flatten(0, 1), memory.flatten(0, 1))
    assert torch.allclose(result, expected.flatten(0, 1), atol=1e-5)


def test_the_papers_form_masks_only_the_decoders_attention_to_itself():
    network = build("transformer", 5, masked_encoder=False).eval()
    source, queries = torch.randn(2, 1, 10, 32)
    later = torch.randn(1, 10, 32) * (torch.arange(10)[:, None] == 9)
    memory = network.encoder(source)
    first = network.decoder(queries, memory)[0]
    assert not torch.allclose(network.encoder(source + later)[0], memory[0], atol=1e-4)
    assert not torch.allclose(network.decoder(queries, memory + later[0])[0], first, atol=1e-4)
    assert torch.allclose(network.decoder(queries + later, memory)[0], first, atol=1e-6)


def test_windows_end_at_their_row_and_repeat_the_first():
    assert window_rows(6, window=3, stride=2)[[0, 3, 5]].tolist() == [
        [0, 0, 0],
        [0, 1, 3],
        [1, 3, 5],
    ]


@pytest.mark.parametrize("scaling", ["linear", "log"])
def test_scaling_copes_with_constant_and_heavy_tailed_features(scaling):
    values = np.random.default_rng(0).standard_cauchy((200, 4)).astype(np.float32)
    values[:, 0], values[:, 1] = 0, 7
    scaled = Scaler.fit(values, scaling).apply(values)
    assert scaled.dtype == np.float32
    assert scaled.mean() == pytest.approx(0, abs=1e-4)
    assert 0.7 < scaled.std() < 1.01
