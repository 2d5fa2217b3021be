"""The kinds of features. Each is a file of this package, named for it, with:

- `Options`: its settings, under `features.<kind>` in params.yaml;
- `compute(snapshots, sample_rate_hz, options)`: `(n, samples)` in g to `(n, features)`, or to
  images of `(n, height, width)`. A row comes from its own snapshot alone;
- if it is flat, perhaps `names(samples, sample_rate_hz, options)`: a name for each feature.
"""

import pkgutil
from importlib import import_module
from pathlib import Path
from types import ModuleType

from bearing_rul.core.errors import InputError

FOLDER = Path(__file__).parent
NO_KINDS = ("diagnosis", "extraction", "kinds")
# Not a glob, since a logged model imports this package from an archive.
_MODULES = [module.name for module in pkgutil.iter_modules([str(FOLDER)])]
EVERY_KIND = [name for name in _MODULES if name[0].islower() and name not in NO_KINDS]
KINDS = [kind for kind in EVERY_KIND if kind != "trend"]  # those of the pipeline


def feature_kind(kind: str) -> ModuleType:
    if kind not in EVERY_KIND:
        raise InputError(
            f"this copy of bearing-rul lacks the kind of features {kind!r}: run `pip install -e .`"
            " in the project that has it"
        )
    module = import_module(f"{__package__}.{kind}")
    if lacking := [name for name in ("Options", "compute") if not hasattr(module, name)]:
        raise InputError(f"{module.__file__}: a kind of features needs `{lacking[0]}`")
    return module
