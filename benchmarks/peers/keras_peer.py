"""Keras 3, on the backend that KERAS_BACKEND names.

fit: as its users call it. jax: a file's own steps compiled by JAX, with a whole epoch of training as one scan.
"""

import importlib
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import layers

from . import harness
from .data import Array
from .workloads import WORKLOADS, Workload

backend = importlib.import_module(keras.backend.backend())
POLICIES = {"tf32": "float32", "bf16": "mixed_bfloat16"}


def residual(width: int) -> Any:
    x = keras.Input((None, None, width))
    change = layers.Conv2D(width, 3, padding="same")(layers.Conv2D(width, 3, padding="same", activation="relu")(x))
    return keras.Model(x, layers.ReLU()(x + change))


def layers_of(kind: str, *a: Any) -> list[Any]:
    makers: dict[str, Callable[[], list[Any]]] = {
        "conv": lambda: [layers.Conv2D(a[0], a[1], padding=a[2], activation="relu")],
        "convbn": lambda: [
            layers.Conv2D(a[0], 3, padding="same", use_bias=False),
            layers.BatchNormalization(),
            layers.ReLU(),
        ],
        "residual": lambda: [residual(a[0])],
        "pool": lambda: [layers.MaxPooling2D(2)],
        "dropout": lambda: [layers.Dropout(a[0])],
        "flatten": lambda: [layers.Flatten()],
        "dense": lambda: [layers.Dense(a[0], activation="relu")],
        "logits": lambda: [layers.Dense(a[0], dtype="float32")],
    }
    return makers[kind]()


def build(workload: Workload, shape: tuple[int, ...], precision: str) -> Any:
    keras.config.set_dtype_policy(POLICIES[precision])
    parts = [part for layer in workload.layers for part in layers_of(*layer)]
    model = keras.Sequential([keras.Input(shape), *parts])
    optimizer = {
        "adadelta": keras.optimizers.Adadelta(1.0, 0.95, 1e-8),
        "sgd": keras.optimizers.SGD(0.01, 0.9, nesterov=True),
        "adam": keras.optimizers.Adam(),
    }[workload.optimizer]
    model.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(from_logits=True), metrics=["accuracy"])
    return model


def load(entry: harness.Entry) -> Any:
    model = keras.saving.load_model(f"{entry.stem}.keras", compile=not entry.predictions_per_epoch)
    for layer in model._flatten_layers(include_self=False):
        if not isinstance(layer, layers.InputLayer):
            layer.dtype_policy = POLICIES[entry.precision]
    return model


def fit(entry: harness.Entry) -> harness.Run:
    x, y, *test = entry.arrays()
    model = load(entry) if entry.stem else build(WORKLOADS[entry.workload], x.shape[1:], entry.precision)
    return harness.Run(
        steps=-(-len(x) // entry.batch),
        run_epoch=lambda: float(model.fit(x, y, entry.batch, verbose=0).history["loss"][0]),
        accuracy=lambda: float(model.evaluate(*test, 500, verbose=0)[1]) if test else None,
    )


def jax_peak_bytes() -> int | None:
    return dict(backend.devices()[0].memory_stats() or {}).get("peak_bytes_in_use")


def values(*groups: list[Any]) -> tuple[list[Array], ...]:
    return tuple([variable.value for variable in group] for group in groups)


def train_in_jax(entry: harness.Entry) -> harness.Run:
    jax, model = backend, load(entry)
    x, y = map(jax.numpy.asarray, entry.arrays())
    steps = len(x) // entry.batch
    unroll = 1 if len(model.layers) > 40 else 4  # A long step gains nothing from it, and would compile for minutes.

    def batch_of(x: Array, y: Array, rows: Any) -> tuple[Array, Array]:
        return x[rows].astype(model.inputs[0].dtype), y[rows]

    def train(state: Any, epoch: Array, x: Array, y: Array) -> Any:
        order = jax.random.permutation(jax.random.key(epoch), len(x))[: steps * entry.batch].reshape(steps, -1)
        state = (*state[:-1], [jax.numpy.zeros_like(total) for total in state[-1]])
        state, logs = jax.lax.scan(
            lambda state, rows: model.train_step(state, batch_of(x, y, rows))[::-1], state, order, unroll=unroll
        )
        return state, logs["loss"][-1]

    # It makes the variables of the metrics and the optimizer, which `fit` would do only along with a step of its own.
    model._symbolic_build(data_batch=batch_of(x, y, slice(entry.batch)))
    weights = model.trainable_variables, model.non_trainable_variables
    state, compiled, epochs = values(*weights, model.optimizer.variables, model.metrics_variables), jax.jit(train), 0

    def epoch() -> float:
        nonlocal state, epochs
        epochs += 1
        state, loss = jax.block_until_ready(compiled(state, epochs, x, y))
        return float(loss)

    return harness.Run(steps, epoch, peak_bytes=jax_peak_bytes)


def predict_in_jax(entry: harness.Entry) -> harness.Run:
    model, x = load(entry), entry.pictures()
    # The weights are constants of the program, so that XLA folds and casts them once, and no call has to pass them.
    state = backend.device_get(values(model.trainable_variables, model.non_trainable_variables))

    def predict(x: Array) -> Array:
        return model.predict_step(state, (x.astype("float32"),))[0].astype("float32")

    compiled = backend.jit(predict)
    return entry.predictions(lambda: np.asarray(compiled(x)), jax_peak_bytes)


def prepare(entry: harness.Entry) -> harness.Run:
    return (predict_in_jax if entry.predictions_per_epoch else train_in_jax if entry.mode == "jax" else fit)(entry)


def has_gpu() -> bool:
    if backend.__name__ == "tensorflow":
        return bool(backend.config.list_physical_devices("GPU"))
    if backend.__name__ == "jax":
        return bool(backend.default_backend() == "gpu")
    return backend.__name__ == "torch" and bool(backend.cuda.is_available())


if __name__ == "__main__":
    versions = {"keras": f"{keras.__version__} on {backend.__name__} {backend.__version__}"}
    harness.main(prepare, "cuda" if has_gpu() else "cpu", versions)
