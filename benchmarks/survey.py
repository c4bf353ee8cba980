#!/usr/bin/env python3
"""Times the survey's nets on a GPU in tf32: in oribi, and as the same Keras models with JAX compiling a whole epoch."""

import argparse
import importlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from contestants import MODES

ROOT = Path(__file__).resolve().parent.parent
EPOCHS = 6


def jax_step_us(stem: Path, batch: int) -> float:
    # Imported late, so that JAX has not taken the card's memory while oribi runs.
    jax, keras, numpy = map(importlib.import_module, ("jax", "keras", "numpy"))
    model = keras.saving.load_model(f"{stem}.keras")
    x, y = (jax.numpy.asarray(numpy.load(f"{stem}.{part}.npy")) for part in "xy")
    steps = len(x) // batch

    def batch_of(x: Any, y: Any, rows: Any) -> tuple[Any, Any]:
        return x[rows].astype(model.inputs[0].dtype), y[rows]

    def train(state: Any, key: Any, x: Any, y: Any) -> Any:
        order = jax.random.permutation(key, len(x)).reshape(steps, batch)
        return jax.lax.scan(lambda s, rows: model.train_step(s, batch_of(x, y, rows))[::-1], state, order, unroll=4)[0]

    # It makes the variables of the metrics and the optimizer, which `fit` would do only along with a step of its own.
    model._symbolic_build(data_batch=batch_of(x, y, slice(batch)))
    groups = (model.trainable_variables, model.non_trainable_variables, model.optimizer.variables)
    state = tuple([variable.value for variable in group] for group in (*groups, model.metrics_variables))
    compiled = jax.jit(train)
    seconds = []
    for key in [jax.random.key(epoch) for epoch in range(EPOCHS)]:
        start = time.perf_counter()
        state = jax.block_until_ready(compiled(state, key, x, y))
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:]) / steps * 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nets", nargs="*", metavar="NET", help="all by default")
    parser.add_argument("--build", type=Path, default=ROOT / "build", metavar="DIR", help="build/ by default")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cuda")
    args = parser.parse_args()
    os.environ |= {"ORIBI_FLAGS": f"device={args.device},precision=tf32", "ORIBIRC": "none"}
    os.environ |= {"KERAS_BACKEND": "jax", "JAX_PLATFORMS": args.device}
    os.environ["XLA_FLAGS"] = f"{os.environ.get('XLA_FLAGS', '')} {MODES['jax-unrolled-flags'].xla_flags}"
    with tempfile.TemporaryDirectory() as folder:
        command = [args.build / "benchmarks/survey", "--save", folder, *args.nets]
        own = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        if own.returncode != 0:
            return own.returncode
        print("| net | oribi (us) | JAX (us) | ratio |\n|---|---:|---:|---:|")
        for name, step, batch in re.findall(r"(\w+): ([\d.]+) us a step of (\d+)", own.stdout):
            peer = jax_step_us(Path(folder) / name, int(batch))
            print(f"| `{name}` | {float(step):.0f} | {peer:.0f} | {peer / float(step):.2f}x |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
