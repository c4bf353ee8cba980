"""JAX on the reference workloads: a whole epoch compiled as one scan, data resident on the device.

scan: one step an iteration. unrolled: four.
"""

import itertools
from typing import Any

import flax
import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

from . import harness
from .data import Array
from .workloads import WORKLOADS, Layer


class Net(nn.Module):  # type: ignore[misc, unused-ignore]
    layers: tuple[Layer, ...]
    dtype: Any

    @nn.compact  # type: ignore[untyped-decorator, unused-ignore]
    def __call__(self, x: Array, training: bool) -> Array:
        common = {"kernel_init": nn.initializers.glorot_uniform(), "dtype": self.dtype}
        for kind, *a in self.layers:
            if kind == "conv":
                x = nn.relu(nn.Conv(a[0], (a[1], a[1]), padding=a[2].upper(), **common)(x))
            elif kind == "convbn":
                x = nn.Conv(a[0], (3, 3), use_bias=False, **common)(x)
                x = nn.relu(nn.BatchNorm(not training, epsilon=1e-3, dtype=self.dtype)(x))
            elif kind == "residual":
                change = nn.relu(nn.Conv(a[0], (3, 3), **common)(x))
                x = nn.relu(x + nn.Conv(a[0], (3, 3), **common)(change))
            elif kind == "pool":
                # A reshape and a max: XLA fuses its gradient, unlike that of a windowed reduction.
                n, h, w, c = x.shape
                x = x[:, : h // 2 * 2, : w // 2 * 2].reshape(n, h // 2, 2, w // 2, 2, c).max((2, 4))
            elif kind == "dropout":
                x = nn.Dropout(a[0], deterministic=not training)(x)
            elif kind == "flatten":
                x = x.reshape(len(x), -1)
            else:
                x = nn.Dense(a[0], **common)(x)
                x = nn.relu(x) if kind == "dense" else x
        return x.astype(jnp.float32)


def peak_bytes() -> int | None:
    return dict(jax.devices()[0].memory_stats() or {}).get("peak_bytes_in_use")


def prepare(entry: harness.Entry) -> harness.Run:
    workload, mode, precision = WORKLOADS[entry.workload], entry.mode, entry.precision
    x, y, xt, yt = map(jnp.asarray, entry.arrays())
    net = Net(workload.layers, jnp.bfloat16 if precision == "bf16" else jnp.float32)
    optimizer = {
        "adadelta": optax.adadelta(1.0, 0.95, 1e-8),
        "sgd": optax.sgd(0.01, 0.9, nesterov=True),
        "adam": optax.adam(1e-3, eps=1e-7),
    }[workload.optimizer]
    stats = net.init(jax.random.key(0), x[:2], False)
    params = stats.pop("params")
    state, seeds = (params, stats, optimizer.init(params)), itertools.count(1)
    batch = workload.batch
    steps = len(x) // batch

    def train(state: Any, key: Array, x: Array, y: Array) -> Any:
        def step(state: Any, inputs: Any) -> Any:
            (params, stats, slots), (rows, key) = state, inputs

            def loss(p: Any) -> Any:
                logits, new_stats = net.apply(
                    {"params": p, **stats}, x[rows], True, rngs={"dropout": key}, mutable=["batch_stats"]
                )
                return optax.softmax_cross_entropy_with_integer_labels(logits, y[rows]).mean(), new_stats

            grads, stats = jax.grad(loss, has_aux=True)(params)
            updates, slots = optimizer.update(grads, slots, params)
            return (optax.apply_updates(params, updates), stats, slots), None

        order = jax.random.permutation(key, len(x))[: steps * batch].reshape(steps, batch)
        unroll = 4 if mode == "unrolled" else 1
        return jax.lax.scan(step, state, (order, jax.random.split(key, steps)), unroll=unroll)[0]

    compiled_train = jax.jit(train)

    def epoch() -> None:
        nonlocal state
        state = jax.block_until_ready(compiled_train(state, jax.random.key(next(seeds)), x, y))

    def accuracy() -> float:
        guess = jax.jit(lambda p, part: net.apply(p, part, False).argmax(1))
        variables = {"params": state[0], **state[1]}
        guesses = [guess(variables, xt[start : start + 500]) for start in range(0, len(xt), 500)]
        return float((jnp.concatenate(guesses) == yt).mean())

    return harness.Run(steps, epoch, accuracy, peak_bytes)


if __name__ == "__main__":
    versions = {module.__name__: module.__version__ for module in (jax, flax, optax)}
    harness.main(prepare, "cuda" if jax.default_backend() == "gpu" else "cpu", versions)
