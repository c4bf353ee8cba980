"""What every peer's program shares: its flags, the timing, and the JSON lines that race.py reads."""

import argparse
import gc
import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import data
from .workloads import PRECISIONS, WORKLOADS, Workload


@dataclass
class Training:
    steps: int
    run_epoch: Callable[[], object]  # Must return only when the device is done.
    accuracy: Callable[[], float]
    peak_bytes: Callable[[], int | None] = lambda: None


Prepare = Callable[[Workload, list[data.Array], str, str], Training]


def _arguments(modes: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    entries = [f"{workload}/{precision}" for workload in WORKLOADS for precision in PRECISIONS]
    parser.add_argument("entries", nargs="+", choices=entries, metavar="WORKLOAD/PRECISION")
    parser.add_argument("--data", type=Path, required=True, help="holds mnist/ and cifar10/")
    parser.add_argument("--cache", type=Path, help="keeps the decoded data for other peers")
    parser.add_argument("--mode", default=modes[0], choices=modes)
    parser.add_argument("--device", choices=["cpu", "cuda"], help="fail unless the framework runs there")
    parser.add_argument("--epochs", type=int, default=4, help="the first is warm-up")
    parser.add_argument("--limit", type=int, help="train on N samples")
    parser.add_argument("--val-limit", type=int, help="test on N samples")
    return parser.parse_args()


def _measure(training: Training, epochs: int, device: str) -> dict[str, object]:
    seconds = []
    for _ in range(epochs):
        start = time.perf_counter()
        training.run_epoch()
        seconds.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 if device == "cpu" else training.peak_bytes()
    return {"seconds": seconds, "steps": training.steps, "memory_bytes": peak, "accuracy": training.accuracy()}


def main(prepare: Prepare, modes: Sequence[str], device: str, versions: dict[str, str]) -> None:
    """Prints the versions, then one line an entry. Stops at the first failure, which may have spoilt the device."""
    args = _arguments(modes)
    if args.device not in (None, device):
        sys.exit(f"asked for {args.device}, but the framework would run on {device}")
    print(json.dumps({"versions": versions}), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for entry in args.entries:
            name, precision = entry.split("/")
            workload = WORKLOADS[name]
            arrays = data.load(args.data / workload.data, args.cache or Path(scratch), args.limit, args.val_limit)
            if len(arrays[0]) < workload.batch:
                sys.exit(f"{len(arrays[0])} samples do not fill a batch of {workload.batch}")
            gc.collect()  # Frees the previous entry's device memory.
            measured = _measure(prepare(workload, arrays, args.mode, precision), args.epochs, device)
            print(json.dumps({"entry": entry, **measured}), flush=True)
