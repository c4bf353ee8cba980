"""Losses with options. `compile` also takes a name, such as "mse"."""

from ._config import NamedConfig


class Loss(NamedConfig):
    """For `compile(loss=...)`."""

    _keras_names = ("__call__", "call", "fn", "reduction")
    _advice = "make a new one with the arguments that you want, or write a loss of your own in C++"


class BinaryCrossentropy(Loss):
    def __init__(self, from_logits: bool = False, label_smoothing: float = 0) -> None:
        super().__init__("binary_crossentropy", from_logits=from_logits, label_smoothing=label_smoothing)


class CategoricalCrossentropy(Loss):
    def __init__(self, from_logits: bool = False, label_smoothing: float = 0) -> None:
        super().__init__("categorical_crossentropy", from_logits=from_logits, label_smoothing=label_smoothing)


class SparseCategoricalCrossentropy(Loss):
    def __init__(self, from_logits: bool = False, *, label_smoothing: float = 0) -> None:
        super().__init__("sparse_categorical_crossentropy", from_logits=from_logits, label_smoothing=label_smoothing)


class Huber(Loss):
    def __init__(self, delta: float = 1) -> None:
        super().__init__("huber", delta=delta)


class MeanAbsoluteError(Loss):
    def __init__(self) -> None:
        super().__init__("mean_absolute_error")


class MeanSquaredError(Loss):
    def __init__(self) -> None:
        super().__init__("mean_squared_error")
