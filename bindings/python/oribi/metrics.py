"""Metrics with options. `compile` also takes names, such as "accuracy" and "mae"."""

from ._config import NamedConfig


class Metric(NamedConfig):
    """An entry of `compile(metrics=...)`."""

    _keras_names = ("__call__", "name", "reset_state", "reset_states", "result", "update_state")
    _advice = "make a new one with the arguments that you want, or write a metric of your own in C++"


class BinaryAccuracy(Metric):
    def __init__(self, name: str = "binary_accuracy", *, threshold: float = 0.5) -> None:
        super().__init__(name, function="binary_accuracy", threshold=threshold)


class TopKCategoricalAccuracy(Metric):
    def __init__(self, k: int = 5, name: str = "top_k_categorical_accuracy") -> None:
        super().__init__(name, function="top_k_categorical_accuracy", k=k)


class SparseTopKCategoricalAccuracy(Metric):
    def __init__(self, k: int = 5, name: str = "sparse_top_k_categorical_accuracy") -> None:
        super().__init__(name, function="sparse_top_k_categorical_accuracy", k=k)
