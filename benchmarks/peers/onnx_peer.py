"""ONNX Runtime and OpenVINO on a Keras model, with all of their optimizations and with buffers bound ahead."""

import math
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import onnxruntime
import openvino
import tensorflow as tf
import tf2onnx
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from .data import Array

VERSIONS = {"ONNX Runtime": str(onnxruntime.__version__), "OpenVINO": str(openvino.__version__).partition("-")[0]}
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

    def _export(self, batch: int) -> str:
        """For this batch size, which lets the peers fold all that depends on shapes."""
        file = f"{self.file}.{batch}.onnx"
        if not Path(file).exists():
            traced = self.function.get_concrete_function(tf.TensorSpec((batch, *self.shape), tf.float32, "x"))
            # tf2onnx would take the constants of a Normalization layer for inputs.
            frozen = convert_variables_to_constants_v2(traced)
            names = {"input_names": ["x:0"], "output_names": [frozen.outputs[0].name]}
            tf2onnx.convert.from_graph_def(
                frozen.graph.as_graph_def(), **names, tensors_to_rename={"x:0": "x"}, opset=17, output_path=file
            )
        return file

    def _step(self, peer: str, x: Array, threads: int) -> tuple[Callable[[], object], Array]:
        """What predicts x once, and the array that it writes."""
        file = self._export(len(x))
        if peer == "OpenVINO":
            # Left to itself, it computes in bf16 on a processor that has that.
            config = {
                "PERFORMANCE_HINT": "LATENCY",
                "INFERENCE_PRECISION_HINT": "f32",
                "INFERENCE_NUM_THREADS": threads,
            }
            request = openvino.Core().compile_model(file, "CPU", config).create_infer_request()
            request.set_input_tensor(openvino.Tensor(x, shared_memory=True))
            return lambda: request.infer(share_outputs=True), request.get_output_tensor().data
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.set_denormal_as_zero", "1")
        session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
        y = session.run(None, {"x": x})[0]
        binding = session.io_binding()
        binding.bind_cpu_input("x", x)
        binding.bind_ortvalue_output(session.get_outputs()[0].name, onnxruntime.OrtValue.ortvalue_from_numpy(y))
        return lambda: session.run_with_iobinding(binding), y

    def predict(self, peer: str, x: Array) -> Array:
        step, y = self._step(peer, x, 1)
        step()
        return y.copy()

    def step_us(self, peer: str, batch: int, threads: int) -> float:
        x = self.random_batch(batch)
        step, _output = self._step(peer, x, threads)

        def one_round() -> float:
            start, steps = time.perf_counter(), 0
            while (elapsed := time.perf_counter() - start) < ROUND_SECONDS:
                step()
                steps += 1
            return elapsed / steps * 1e6

        one_round()
        return statistics.median(one_round() for _ in range(ROUNDS))
