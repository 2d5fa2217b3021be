"""No GPU is needed: these tests raise the errors that torch gives for one."""

import pytest
import torch
from lives import make_life

from bearing_rul.core.errors import InputError
from bearing_rul.models.recurrent import Lstm
from bearing_rul.runtime import device
from bearing_rul.training.loop import train_network
from bearing_rul.training.settings import Recipe

TOO_OLD = "CUDA error: no kernel image is available for execution on the device\nFor debugging"


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.fixture
def gpu(monkeypatch):
    """Gives a GPU whose first use raises this."""

    def install(error):
        monkeypatch.delenv("BEARING_RUL_DEVICE", raising=False)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
        monkeypatch.setattr(torch, "ones", raising(error))

    device._any_device.cache_clear()
    yield install
    device._any_device.cache_clear()


def test_an_unsupported_gpu_gives_the_cpu_and_one_warning(gpu, capsys):
    gpu(RuntimeError(TOO_OLD))
    assert [device.pick_device().type for _ in range(2)] == ["cpu", "cpu"]
    (line,) = capsys.readouterr().err.splitlines()
    assert "training on the CPU" in line and "no kernel image" in line


def test_an_unsupported_gpu_that_was_asked_for_is_an_error(gpu, monkeypatch):
    gpu(RuntimeError(TOO_OLD))
    monkeypatch.setenv("BEARING_RUL_DEVICE", "cuda")
    with pytest.raises(InputError, match=r"is cuda, but torch .* cannot use this GPU"):
        device.pick_device()


def test_a_gpu_that_other_workers_have_filled_is_no_reason_to_mix_devices(gpu):
    gpu(RuntimeError("CUDA error: out of memory"))
    with pytest.raises(InputError, match="lower BEARING_RUL_WORKERS"):
        device.pick_device()


def test_running_out_of_gpu_memory_in_training_says_what_to_lower(monkeypatch):
    monkeypatch.setattr(Lstm, "forward", raising(torch.OutOfMemoryError("Tried to allocate")))
    recipe = Recipe(
        epochs=1, max_steps=1, batch_size=4, learning_rate=0.1, schedule="constant", weight_decay=0
    )
    with pytest.raises(InputError, match=r"GPU ran out of memory.*batch_size"):
        train_network(Lstm, Lstm.Options(), [make_life()], recipe, steps=1, stride=1, seed=0)
