"""Remaining useful life of rolling bearings from vibration."""

import time
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bearing_rul.dsp.emd import decompose
    from bearing_rul.features.diagnosis import diagnose
    from bearing_rul.fleet.lookup import read_bearing
    from bearing_rul.notebook import load_dataset
    from bearing_rul.prediction import load_model
    from bearing_rul.reading.reader import read_recording

__version__ = "0.2.0"
__all__ = ["decompose", "diagnose", "load_dataset", "load_model", "read_bearing", "read_recording"]
_IMPORTED_AT = time.time()  # a logged model refuses code that was edited since

# Imported on first use, so that a command or a stage pays only for what it calls.
_HOMES = {
    "decompose": "dsp.emd",
    "diagnose": "features.diagnosis",
    "load_dataset": "notebook",
    "load_model": "prediction",
    "read_bearing": "fleet.lookup",
    "read_recording": "reading.reader",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
