"""The nets of the four examples and of held_out.cpp, described once for every peer."""

from dataclasses import dataclass
from typing import Any

# conv: (filters, window, padding) + ReLU. convbn: 3x3 'same' without bias + batch norm + ReLU. pool: 2x2 max.
# residual: two 3x3 'same' convolutions with a ReLU between, plus their input, and a ReLU.
# dense has a ReLU, logits has none. Pixels are scaled to [0, 1]; the loss is softmax cross-entropy.
Layer = tuple[Any, ...]

PRECISIONS = ("tf32", "bf16")


@dataclass(frozen=True)
class Workload:
    data: str
    batch: int
    # adadelta: learning rate 1.0, rho 0.95, epsilon 1e-8. sgd: 0.01, Nesterov momentum 0.9. adam: Keras's defaults.
    optimizer: str
    layers: tuple[Layer, ...]
    is_example: bool = True

    def step_flops(self) -> float:
        """Of the convolutions and products, done directly. The first layer has no input gradient."""
        side, channels = (28, 1) if self.data == "mnist" else (32, 3)
        passes = []
        for kind, *a in self.layers:
            if kind in ("conv", "convbn"):
                window = a[1] if kind == "conv" else 3
                side -= window - 1 if "valid" in a else 0
                passes.append(2 * side * side * window * window * channels * a[0])
                channels = a[0]
            elif kind == "residual":
                passes += [2 * side * side * 9 * channels * channels] * 2
            elif kind == "pool":
                side //= 2
            elif kind in ("dense", "logits"):
                passes.append(2 * side * side * channels * a[0])
                side, channels = 1, a[0]
        return float(self.batch * (3 * sum(passes) - passes[0]))


# fmt: off
WORKLOADS = {
    "mnist_cnn": Workload("mnist", 128, "adadelta", (
        ("conv", 32, 3, "valid"), ("conv", 32, 3, "valid"), ("pool",), ("dropout", 0.25),
        ("flatten",), ("dense", 128), ("dropout", 0.5), ("logits", 10))),
    "cifar10_cnn": Workload("cifar10", 32, "sgd", (
        ("conv", 32, 3, "same"), ("conv", 32, 3, "valid"), ("pool",), ("dropout", 0.25),
        ("conv", 64, 3, "same"), ("conv", 64, 3, "valid"), ("pool",), ("dropout", 0.25),
        ("flatten",), ("dense", 512), ("dropout", 0.5), ("logits", 10))),
    "cifar10_quick": Workload("cifar10", 10, "adam", (
        ("conv", 32, 3, "valid"), ("pool",), ("flatten",), ("dense", 64), ("logits", 10))),
    "cifar10_wide": Workload("cifar10", 500, "adam", (
        ("convbn", 64), ("convbn", 64), ("pool",), ("convbn", 128), ("convbn", 128), ("pool",),
        ("convbn", 256), ("convbn", 256), ("pool",), ("flatten",), ("logits", 10))),
    "mnist_skip": Workload("mnist", 100, "adam", (
        ("conv", 24, 3, "same"), ("pool",), ("residual", 24), ("conv", 48, 3, "valid"), ("pool",),
        ("flatten",), ("dense", 96), ("dropout", 0.3), ("logits", 10)), is_example=False),
    "cifar10_normalized": Workload("cifar10", 64, "sgd", (
        ("convbn", 16), ("pool",), ("convbn", 40), ("pool",), ("convbn", 56), ("pool",),
        ("flatten",), ("logits", 10)), is_example=False),
    "cifar10_lenet": Workload("cifar10", 45, "adam", (
        ("conv", 10, 5, "valid"), ("pool",), ("conv", 27, 4, "valid"), ("pool",),
        ("flatten",), ("dense", 150), ("dense", 70), ("logits", 10)), is_example=False),
}
# fmt: on
