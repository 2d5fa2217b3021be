"""The models that a variant can name."""

from importlib import import_module
from typing import TYPE_CHECKING

from bearing_rul.core.settings import Settings
from bearing_rul.models.contract import Model, Neural, SelfFitting
from bearing_rul.models.state import State

if TYPE_CHECKING:
    from bearing_rul.models.network import Network

# Named, not imported, so that a model without a network never pays for importing torch.
# A name is relative to this package, and a leading dot goes up one.
MODELS = {
    "constant": ".forecasting.baselines.Constant",
    "age_only": ".forecasting.baselines.AgeOnly",
    "median_life": ".forecasting.baselines.MedianLife",
    "cnn_lstm": "cnn_lstm.CnnLstm",
    "transformer": "transformer.Transformer",
    "cnn_transformer": "transformer.CnnTransformer",
    "lstm": "recurrent.Lstm",
    "bi_tcn_lstm": "recurrent.BiTcnLstm",
    "image_cnn": "image_cnn.ImageCnn",
    "forecaster": ".forecasting.forecaster.Forecaster",
    "general": ".forecasting.general.General",
}


def model_class(model: str) -> "type[Network] | type[SelfFitting[Settings]]":
    module, name = MODELS[model].rsplit(".", 1)
    return getattr(import_module(f".{module}", "bearing_rul.models"), name)


def is_network(model: str) -> bool:
    return issubclass(model_class(model), Neural)


def restore(model: str, options: dict[str, object], state: State) -> Model:
    kind = model_class(model)
    if issubclass(kind, Neural):
        return kind.restore(kind.Options.model_validate(options), state)
    return kind(kind.Options.model_validate(options), state)
