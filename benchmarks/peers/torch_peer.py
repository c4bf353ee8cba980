"""PyTorch on the reference workloads, data resident on the device.

eager: the usual loop. nocudnn: the same with cuDNN off. graph: the whole step replayed as a CUDA
graph. compiled: torch.compile on model and optimizer, then on a GPU replayed as a CUDA graph.
"""

import gc
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import nn

from . import harness
from .data import Array
from .workloads import Layer, Workload

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def modules_of(kind: str, *a: Any) -> list[Any]:
    makers: dict[str, Callable[[], list[Any]]] = {
        "conv": lambda: [nn.LazyConv2d(a[0], a[1], padding=a[1] // 2 if a[2] == "same" else 0), nn.ReLU()],
        "convbn": lambda: [nn.LazyConv2d(a[0], 3, padding=1, bias=False), nn.BatchNorm2d(a[0], 1e-3, 0.01), nn.ReLU()],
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
    for part in parts:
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


def capture(step: Callable[[Array], None], rows: Array) -> Any:
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step(rows)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step(rows)
    return graph


def prepare(workload: Workload, arrays: list[Array], mode: str, precision: str) -> harness.Training:
    if mode == "compiled":
        torch.compiler.reset()
        gc.collect()
    left_over = 0  # What earlier entries still hold is not this one's memory.
    if DEVICE == "cuda":
        torch.cuda.reset_peak_memory_stats()
        left_over = torch.cuda.memory_allocated()
    x, y, xt, yt = (torch.from_numpy(a).to(DEVICE) for a in arrays)
    y, batch = y.long(), workload.batch
    graphed = mode == "graph" or (mode == "compiled" and DEVICE == "cuda")
    torch.backends.cudnn.enabled = mode != "nocudnn"
    model = build(workload.layers, x[:2].permute(0, 3, 1, 2))
    optimizer = optimizer_of(workload.optimizer, model.parameters(), graphed, fused=mode != "compiled")

    def loss_of(rows: Array) -> Array:
        with torch.autocast(DEVICE, torch.bfloat16, enabled=precision == "bf16", cache_enabled=False):
            return nn.functional.cross_entropy(model(x[rows].permute(0, 3, 1, 2)), y[rows])

    forward, update = loss_of, optimizer.step
    if mode == "compiled":
        forward, update = torch.compile(loss_of), torch.compile(lambda: optimizer.step())

    def step(rows: Array) -> None:
        optimizer.zero_grad()
        forward(rows).backward()
        update()

    steps = len(x) // batch
    static_rows = torch.arange(batch, device=DEVICE)
    graph: Any = None

    def epoch() -> None:
        nonlocal graph
        if graphed and graph is None:
            graph = capture(step, static_rows)
        for rows in torch.randperm(len(x), device=DEVICE)[: steps * batch].view(steps, batch):
            if graphed:
                static_rows.copy_(rows)
                graph.replay()
            else:
                step(rows)
        if DEVICE == "cuda":
            torch.cuda.synchronize()

    def accuracy() -> float:
        model.eval()
        with torch.no_grad():
            guesses = torch.cat([model(part.permute(0, 3, 1, 2)).argmax(1) for part in xt.split(500)])
        return float((guesses == yt).float().mean())

    def peak_bytes() -> int | None:
        return int(torch.cuda.max_memory_allocated() - left_over) if DEVICE == "cuda" else None

    return harness.Training(steps, epoch, accuracy, peak_bytes)


if __name__ == "__main__":
    torch.set_flush_denormal(True)  # Decaying optimizer state otherwise slows the CPU.
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high" if DEVICE == "cuda" else "highest")
    harness.main(prepare, ["eager", "nocudnn", "graph", "compiled"], DEVICE, {"torch": str(torch.__version__)})
