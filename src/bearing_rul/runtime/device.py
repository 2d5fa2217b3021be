"""Where torch computes."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from bearing_rul.core.errors import InputError

FULL = (
    "the GPU ran out of memory: lower BEARING_RUL_WORKERS or the batch_size, "
    "or set BEARING_RUL_DEVICE=cpu"
)


def pick_device() -> torch.device:
    """`BEARING_RUL_DEVICE`, or else a GPU that works, set up to give repeatable results."""
    torch.set_num_threads(1)  # the number of threads changes how sums are rounded
    chosen = os.environ.get("BEARING_RUL_DEVICE", "").strip().lower()
    if not chosen:
        return _any_device()
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]?))?", chosen):
        raise InputError(f"BEARING_RUL_DEVICE must be cpu, cuda or cuda:NUMBER, got {chosen!r}")
    device = torch.device(chosen)
    if device.type == "cuda":
        found = torch.cuda.device_count()
        if (device.index or 0) >= found:
            raise InputError(f"BEARING_RUL_DEVICE is {chosen}, but torch finds {found} CUDA GPUs")
        if fault := _start(device):
            raise InputError(f"BEARING_RUL_DEVICE is {chosen}, but {fault}")
    return device


@contextmanager
def explaining_a_full_gpu() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        # CUDA itself and cuBLAS have no class of error for it.
        if isinstance(error, torch.OutOfMemoryError) or re.search(
            "CUDA error: (out of memory|CUBLAS_STATUS_ALLOC_FAILED)", str(error)
        ):
            raise InputError(FULL) from None
        raise


@cache
def _any_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    if fault := _start(torch.device("cuda")):
        print(f"warning: training on the CPU, as {fault}", file=sys.stderr)
        return torch.device("cpu")
    return torch.device("cuda")


def _start(gpu: torch.device) -> str:
    """Why this build of torch cannot use the GPU, or nothing once it is set up."""
    # cuBLAS reads this when it starts, and is not repeatable without it.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    try:
        with explaining_a_full_gpu():
            ones = torch.ones(1, 1, 4, 4, device=gpu)
            torch.nn.functional.conv2d(ones @ ones, ones).item()
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0]
        return f"torch {torch.__version__} cannot use this GPU ({cause})"
    torch.backends.cudnn.benchmark = False
    torch.backends.cudnn.deterministic = True
    # A few layers, such as adaptive pooling, have no repeatable CUDA gradient: they warn.
    torch.use_deterministic_algorithms(True, warn_only=True)
    return ""
