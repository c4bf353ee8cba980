"""PyTorch, which trains on data resident on the device, and predicts from host memory into host memory.

eager: the usual loop. nocudnn: the same with cuDNN off. graph: the whole step replayed as a CUDA
graph. compiled: torch.compile first, then on a GPU replayed as a CUDA graph.
"""

import importlib
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import nn
from torch.fx.experimental.optimization import fuse

from . import harness
from .data import Array
from .nets import LEARNING_RATE, sequence_net
from .torch_nets import Predictor, Twin
from .torch_sequences import SequenceTwin
from .workloads import WORKLOADS, Layer

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Residual(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))

    def forward(self, x: Array) -> Array:
        return torch.relu(x + self.second(torch.relu(self.first(x))))


def modules_of(kind: str, *a: Any) -> list[Any]:
    makers: dict[str, Callable[[], list[Any]]] = {
        "conv": lambda: [nn.LazyConv2d(a[0], a[1], padding=a[1] // 2 if a[2] == "same" else 0), nn.ReLU()],
        "convbn": lambda: [nn.LazyConv2d(a[0], 3, padding=1, bias=False), nn.BatchNorm2d(a[0], 1e-3, 0.01), nn.ReLU()],
        "residual": lambda: [Residual(a[0])],
        "pool": lambda: [nn.MaxPool2d(2)],
        "dropout": lambda: [nn.Dropout(a[0])],
        "flatten": lambda: [nn.Flatten()],
        "dense": lambda: [nn.LazyLinear(a[0]), nn.ReLU()],
        "logits": lambda: [nn.LazyLinear(a[0])],
    }
    return makers[kind]()


def build(layers: Sequence[Layer], sample: Array) -> Any:
    parts = [part for layer in layers for part in modules_of(*layer)]
    model = nn.Sequential(*parts).to(DEVICE)
    model(sample)
    for part in model.modules():
        if isinstance(part, nn.Conv2d | nn.Linear):
            nn.init.xavier_uniform_(part.weight)
            if part.bias is not None:
                nn.init.zeros_(part.bias)
    return model.to(memory_format=torch.channels_last)


def optimizer_of(name: str, p: Any, graphed: bool, fused: bool) -> Any:
    if name == "adadelta":
        return torch.optim.Adadelta(p, lr=1.0, rho=0.95, eps=1e-8, capturable=graphed)
    if name == "sgd":
        return torch.optim.SGD(p, lr=0.01, momentum=0.9, nesterov=True, fused=fused or None)
    return torch.optim.Adam(p, eps=1e-7, capturable=graphed, fused=fused or None)


def synchronize() -> None:
    if DEVICE == "cuda":
        torch.cuda.synchronize()


def peak_bytes() -> int | None:
    return int(torch.cuda.max_memory_allocated()) if DEVICE == "cuda" else None


def forget_peak() -> None:
    """The workspaces that cuDNN's autotuning tries are not the step's memory."""
    if DEVICE == "cuda":
        torch.cuda.reset_peak_memory_stats()


def is_graphed(mode: str) -> bool:
    return mode in ("graph", "compiled") and DEVICE == "cuda"


def capture(step: Callable[[], object]) -> Callable[[], object]:
    synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
    synchronize()
    forget_peak()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return lambda: graph.replay()


def train(entry: harness.Entry) -> harness.Run:
    x, y, *test = (torch.from_numpy(array).to(DEVICE) for array in entry.arrays())
    y, batch, graphed, in_bf16 = y.long(), entry.batch, is_graphed(entry.mode), entry.precision == "bf16"
    is_small, sequences = entry.workload in WORKLOADS, sequence_net(entry.workload)
    # For the hundreds of tensors of a large net, the fused optimizer is as quick, and spares a long compilation.
    compiles_update = entry.mode == "compiled" and is_small
    if is_small:
        workload = WORKLOADS[entry.workload]
        model = build(workload.layers, x[:2].permute(0, 3, 1, 2))
        optimizer = optimizer_of(workload.optimizer, model.parameters(), graphed, fused=not compiles_update)
    else:
        in_half = sequences is not None and sequences.layer != "transformer" and in_bf16 and DEVICE == "cuda"
        dtype = torch.bfloat16 if in_bf16 else torch.float32
        model = (SequenceTwin(sequences, in_half) if sequences else Twin(entry.net, dtype)).to(DEVICE)
        epsilon = 1e-4 if in_half else 1e-7
        optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE, eps=epsilon, capturable=graphed, fused=True)

    def loss_of(rows: Array) -> Array:
        with torch.autocast(DEVICE, torch.bfloat16, enabled=in_bf16, cache_enabled=False):
            logits = model(x[rows].permute(0, 3, 1, 2) if is_small else x[rows])
            return nn.functional.cross_entropy(logits, y[rows].flatten() if sequences else y[rows])

    forward = torch.compile(loss_of) if entry.mode == "compiled" else loss_of
    update = torch.compile(lambda: optimizer.step()) if compiles_update else optimizer.step
    total = torch.zeros((), device=DEVICE)

    def step(rows: Array) -> None:
        optimizer.zero_grad()
        loss = forward(rows)
        loss.backward()
        update()
        if not is_small:  # One more kernel would show in a small net's step.
            total.add_(loss.detach())

    steps = len(x) // batch
    static_rows = torch.arange(batch, device=DEVICE)
    replay: Any = None

    def epoch() -> float | None:
        nonlocal replay
        if graphed and replay is None:
            replay = capture(lambda: step(static_rows))
        total.zero_()
        for rows in torch.randperm(len(x), device=DEVICE)[: steps * batch].view(steps, batch):
            if graphed:
                static_rows.copy_(rows)
                replay()
            else:
                step(rows)
        synchronize()
        return None if is_small else float(total) / steps

    def accuracy() -> float | None:
        if not test:
            return None
        model.eval()
        with torch.no_grad():
            guesses = torch.cat([model(part.permute(0, 3, 1, 2)).argmax(1) for part in test[0].split(500)])
        return float((guesses == test[1]).float().mean())

    return harness.Run(steps, epoch, accuracy, peak_bytes, tune=lambda: None if graphed else forget_peak())


def predict(entry: harness.Entry) -> harness.Run:
    torch.set_grad_enabled(False)
    dtype = torch.bfloat16 if entry.precision == "bf16" else torch.float32
    model = Predictor(entry.net, dtype).eval()
    if entry.mode != "compiled":  # Batch normalization goes into the convolutions, as `freezing` has it there.
        model.body = fuse(model.body)
    model = model.to(DEVICE, dtype, memory_format=torch.channels_last)
    importlib.import_module("torch._inductor.config").freezing = True  # type: ignore[attr-defined]
    forward = torch.compile(model) if entry.mode == "compiled" else model
    x = torch.from_numpy(entry.pictures())
    if DEVICE == "cpu":
        return entry.predictions(lambda: forward(x))
    on_device, staged = x.to(DEVICE), x.pin_memory()
    outputs = [forward(on_device)]
    y = torch.empty(outputs[0].shape).pin_memory()

    def compute() -> None:
        outputs[0] = forward(on_device)

    replay = capture(compute) if is_graphed(entry.mode) else compute

    def step(pieces: list[tuple[Array, Array, Array]]) -> None:
        for source, pinned, target in pieces:
            target.copy_(source if pinned is None else pinned.copy_(source), non_blocking=True)
        replay()
        y.copy_(outputs[0], non_blocking=True)
        synchronize()

    # Straight from the caller's memory, or through pinned memory: whole, or in pieces whose two copies overlap.
    ways: list[Any] = [[(x, None, on_device)]]
    ways += [list(zip(x.chunk(n), staged.chunk(n), on_device.chunk(n), strict=True)) for n in (1, 4)]

    def seconds_of(pieces: Any) -> float:
        start = time.perf_counter()
        step(pieces)
        return time.perf_counter() - start

    def choose_way() -> None:
        if not is_graphed(entry.mode):
            forget_peak()
        ways.sort(key=lambda pieces: sorted(seconds_of(pieces) for _ in range(9))[4])

    run = entry.predictions(lambda: step(ways[0]), peak_bytes)
    run.tune = choose_way
    return run


def prepare(entry: harness.Entry) -> harness.Run:
    torch.manual_seed(0)
    torch.backends.cudnn.enabled = entry.mode != "nocudnn"
    return (predict if entry.predictions_per_epoch else train)(entry)


if __name__ == "__main__":
    torch.set_flush_denormal(True)  # Decaying optimizer state otherwise slows the CPU.
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high" if DEVICE == "cuda" else "highest")
    harness.main(prepare, DEVICE, {"torch": str(torch.__version__)})
