"""ONNX Runtime on a Keras model, with all of its optimizations and with buffers bound ahead."""

import math
import statistics
import time
from pathlib import Path
from typing import Any

import keras
import numpy as np
import onnxruntime
import tensorflow as tf
import tf2onnx

from .data import Array

VERSION = str(onnxruntime.__version__)
ROUNDS, ROUND_SECONDS = 5, 0.3  # As `oribi bench` has them.


def _flops(layer: Any) -> float:
    """Of one sample's convolutions and products, done directly."""
    if isinstance(layer, keras.Model):
        return sum(map(_flops, layer.layers))
    kernels = sum(math.prod(weight.shape) for weight in layer.weights if weight.name.endswith("kernel"))
    return 2.0 * kernels * math.prod(layer.output.shape[1:-1]) if kernels else 0.0


class Exported:
    def __init__(self, source: Path, target: Path) -> None:
        model = keras.saving.load_model(source, compile=False)
        self.file, self.shape, self.flops = str(target), tuple(model.inputs[0].shape[1:]), _flops(model)
        self.function = tf.function(lambda x: model(x, training=False))

    def random_batch(self, batch: int) -> Array:
        return np.random.default_rng(0).random((batch, *self.shape), np.float32)

    def _session(self, batch: int, threads: int) -> Any:
        """Exported for this batch size, which lets ONNX Runtime fold all that depends on shapes."""
        file = Path(f"{self.file}.{batch}")
        if not file.exists():
            signature = [tf.TensorSpec((batch, *self.shape), tf.float32, "x")]
            tf2onnx.convert.from_function(self.function, signature, opset=17, output_path=str(file))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.set_denormal_as_zero", "1")
        return onnxruntime.InferenceSession(str(file), options, ["CPUExecutionProvider"])

    def predict(self, x: Array) -> Array:
        return self._session(len(x), 1).run(None, {"x": x})[0]

    def step_us(self, batch: int, threads: int) -> float:
        session, x = self._session(batch, threads), self.random_batch(batch)
        y = session.run(None, {"x": x})[0]
        binding = session.io_binding()
        binding.bind_cpu_input("x", x)
        binding.bind_ortvalue_output(session.get_outputs()[0].name, onnxruntime.OrtValue.ortvalue_from_numpy(y))

        def one_round() -> float:
            start, steps = time.perf_counter(), 0
            while (elapsed := time.perf_counter() - start) < ROUND_SECONDS:
                session.run_with_iobinding(binding)
                steps += 1
            return elapsed / steps * 1e6

        one_round()
        return statistics.median(one_round() for _ in range(ROUNDS))
