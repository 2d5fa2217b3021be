"""Formats that hold named arrays: NumPy, MATLAB and HDF5. Nothing is unpickled."""

import math
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bearing_rul.datasets.formats.table import MIN_SAMPLES, Column, DamagedError, check_size

_RATE = re.compile(r"(.*\.)?(fs|sr|sampl(e|ing)_?(rate|freq|frequency))(_?hz)?", re.IGNORECASE)


def read_npy(path: Path) -> list[Column]:
    mapped = np.load(path, mmap_mode="r")
    check_size(mapped.size)
    return _columns(_leaves("", np.array(mapped)))


def read_npz(path: Path) -> list[Column]:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    if not all(member.filename.endswith(".npy") for member in members):
        raise DamagedError("it is a ZIP archive or a workbook: unpack it, or save it as CSV")
    check_size(sum(member.file_size for member in members) // 8)
    with np.load(path) as arrays:
        return _columns(_leaves("", dict(arrays)))


def read_mat(path: Path) -> list[Column]:
    from scipy.io import loadmat, whosmat

    with path.open("rb") as file:
        check_size(sum(math.prod(shape) for _, shape, _ in whosmat(file)))
        variables = loadmat(file, simplify_cells=True)
    return _columns(_leaves("", {k: v for k, v in variables.items() if not k.startswith("__")}))


def read_hdf5(path: Path) -> list[Column]:
    """MATLAB's version 7.3 is HDF5 too."""
    import h5py

    found = {}

    def keep(name: str, item: Any) -> None:
        # MATLAB keeps text as integers, and the content of cells under `#refs#`.
        numeric = isinstance(item, h5py.Dataset) and item.dtype.kind in "fiu" and item.size
        if numeric and name[0] != "#" and item.attrs.get("MATLAB_class") != b"char":
            found[name.replace("/", ".")] = item

    with h5py.File(path, "r", locking=False) as file:
        file.visititems(keep)
        check_size(sum(item.size for item in found.values()))
        return _columns((name, np.asarray(item)) for name, item in found.items())


def _leaves(name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    """The numeric arrays in nested structures, under dotted names."""
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {field: value[field] for field in value.dtype.names}
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(f"{name}.{key}" if name else key, inner)
    elif isinstance(value, np.ndarray | float | int) and np.asarray(value).dtype.kind in "fiu":
        yield name, np.asarray(value)


def _columns(arrays: Iterable[tuple[str, np.ndarray]]) -> list[Column]:
    """A matrix gives several columns; its longer axis is time."""
    named = {name: array.squeeze() for name, array in arrays}
    check_size(sum(array.size for array in named.values()))
    rates = {float(a) for name, a in named.items() if a.ndim == 0 and _RATE.fullmatch(name)}
    rate_hz = rates.pop() if len(rates) == 1 else None
    columns = []
    for name, array in named.items():
        if max(array.shape, default=0) < MIN_SAMPLES:
            continue
        if array.ndim == 1:
            columns.append(Column(name, array, sample_rate_hz=rate_hz))
        elif array.ndim == 2:
            check_size(array.size, min(array.shape))
            rows = array if array.shape[0] < array.shape[1] else array.T
            for place, values in enumerate(rows, 1):
                columns.append(Column(name and f"{name}.{place}", values, sample_rate_hz=rate_hz))
    if not columns:
        raise DamagedError(f"it holds no vector or matrix of at least {MIN_SAMPLES} real numbers")
    return columns
