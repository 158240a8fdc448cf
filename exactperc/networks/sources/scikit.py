"""A fitted MLPClassifier or MLPRegressor, as a list of layers with its loss and labels."""

from typing import Any

import numpy as np

from exactperc.errors import InputError, quoted
from exactperc.networks.sources.arrays import to_array

_LOSSES = {"logistic": "bce", "softmax": "cross_entropy", "identity": "mse"}


def is_mlp(value: Any) -> bool:
    return any(kind.__name__ == "BaseMultilayerPerceptron" for kind in type(value).__mro__)


def layers_of(mlp: Any, x: Any) -> list[dict[str, Any]]:
    if not hasattr(mlp, "coefs_"):
        raise InputError(f"the {type(mlp).__name__} is not fitted")
    fitted, given = list(getattr(mlp, "feature_names_in_", [])), list(getattr(x, "columns", []))
    if fitted and given and fitted != given:
        raise InputError(f"x has the columns {quoted(given)}, but fit took {quoted(fitted)}")
    activation = "sigmoid" if mlp.activation == "logistic" else mlp.activation
    pairs = zip(mlp.coefs_, mlp.intercepts_, strict=True)
    layers = [{"W": W.T, "b": b, "activation": activation} for W, b in pairs]
    del layers[-1]["activation"]
    return layers


def loss_of(mlp: Any) -> str:
    if mlp.out_activation_ not in _LOSSES:
        raise InputError(f"the loss {quoted(mlp.loss)} is not supported")
    return _LOSSES[mlp.out_activation_]


def class_numbers(mlp: Any, label: Any) -> Any:
    """A classifier's labels are those that `fit` took. Rows of probabilities stay as they are."""
    labels = to_array(label, "label")
    several_labels = mlp.out_activation_ == "logistic" and mlp.n_outputs_ > 1
    if not hasattr(mlp, "classes_") or several_labels or labels.shape[1:] not in ((), (1,)):
        return label
    numbers = {name: number for number, name in enumerate(mlp.classes_.tolist())}
    for row, name in enumerate(names := labels.ravel().tolist()):
        if not isinstance(name, str | int | float | np.generic) or name not in numbers:
            known = quoted(list(numbers))
            raise InputError(f"label[{row}] is {quoted(name)}, which is not in classes_, {known}")
    return [numbers[name] for name in names]


def as_layers(mlp: Any, gradient: Any) -> Any:
    """A gradient in scikit-learn's layout, `(coefs, intercepts)` or one list of both, as ours."""
    if not isinstance(gradient, list | tuple):
        return gradient
    groups = (item if isinstance(item, list | tuple) else [item] for item in gradient)
    arrays = [array for group in groups for array in group]
    shapes = [getattr(array, "shape", None) for array in arrays]
    depth, own = len(mlp.coefs_), [array.shape for array in (*mlp.coefs_, *mlp.intercepts_)]
    if shapes == own:
        return [(W.T, b) for W, b in zip(arrays[:depth], arrays[depth:], strict=True)]
    if shapes[::2] == own[:depth] and any(rows != columns for rows, columns in own[:depth]):
        return [array.T for array in arrays]
    return gradient
