"""Keras 3 on the reference workloads, through model.fit as its users call it. KERAS_BACKEND picks the backend."""

import importlib
from collections.abc import Callable
from typing import Any

import keras
from keras import layers

from . import harness
from .data import Array
from .workloads import Workload


def layers_of(kind: str, *a: Any) -> list[Any]:
    makers: dict[str, Callable[[], list[Any]]] = {
        "conv": lambda: [layers.Conv2D(a[0], a[1], padding=a[2], activation="relu")],
        "convbn": lambda: [
            layers.Conv2D(a[0], 3, padding="same", use_bias=False),
            layers.BatchNormalization(),
            layers.ReLU(),
        ],
        "pool": lambda: [layers.MaxPooling2D(2)],
        "dropout": lambda: [layers.Dropout(a[0])],
        "flatten": lambda: [layers.Flatten()],
        "dense": lambda: [layers.Dense(a[0], activation="relu")],
        "logits": lambda: [layers.Dense(a[0], dtype="float32")],
    }
    return makers[kind]()


def prepare(workload: Workload, arrays: list[Array], _mode: str, precision: str) -> harness.Training:
    x, y, xt, yt = arrays
    keras.config.set_dtype_policy("mixed_bfloat16" if precision == "bf16" else "float32")
    parts = [part for layer in workload.layers for part in layers_of(*layer)]
    model = keras.Sequential([keras.Input(x.shape[1:]), *parts])
    optimizer = {
        "adadelta": keras.optimizers.Adadelta(1.0, 0.95, 1e-8),
        "sgd": keras.optimizers.SGD(0.01, 0.9, nesterov=True),
        "adam": keras.optimizers.Adam(),
    }[workload.optimizer]
    model.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(from_logits=True), metrics=["accuracy"])
    return harness.Training(
        steps=-(-len(x) // workload.batch),
        run_epoch=lambda: model.fit(x, y, workload.batch, verbose=0),
        accuracy=lambda: float(model.evaluate(xt, yt, 500, verbose=0)[1]),
    )


def has_gpu(backend: Any) -> bool:
    if backend.__name__ == "tensorflow":
        return bool(backend.config.list_physical_devices("GPU"))
    if backend.__name__ == "jax":
        return bool(backend.default_backend() == "gpu")
    return backend.__name__ == "torch" and bool(backend.cuda.is_available())


if __name__ == "__main__":
    backend = importlib.import_module(keras.backend.backend())
    versions = {"keras": f"{keras.__version__} on {backend.__name__} {backend.__version__}"}
    harness.main(prepare, ["fit"], "cuda" if has_gpu(backend) else "cpu", versions)
