#!/usr/bin/env python3
"""Prints the table of expected scaling in docs/distributed.md, from the step times in docs/performance.md."""

import argparse
from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    name: str
    buckets: tuple[int, ...]  # The float32 values in each, in the order in which they are summed.
    overhead_us: float  # What --distributed adds to a step on one GPU, where nothing is sent.


@dataclass(frozen=True)
class Network:
    gpus: int
    latency_us: float  # Of one sum.
    gigabytes_per_second: float  # Into and out of each GPU.

    def sum_us(self, values: int) -> float:
        # A ring passes each value around twice, but for the GPU's own share.
        sent = 2 * (self.gpus - 1) / self.gpus * 4 * values
        return self.latency_us + sent / self.gigabytes_per_second / 1e3


EXAMPLES = (
    Example("mnist_cnn", (591_242, 9_568), 6),
    Example("cifar10_cnn", (1_185_290, 65_568), 14),
    Example("cifar10_quick", (461_514, 896), 4),
    Example("cifar10_wide", (633_098, 295_424, 260_544), 0),
)
NETWORKS = (Network(8, 20, 200), Network(64, 60, 40))


def speed_ups(example: Example, step_us: float, network: Network) -> str:
    sums = [network.sum_us(values) for values in example.buckets]
    worst = step_us + example.overhead_us + sum(sums)
    best = worst - min(sum(sums[:-1]), step_us / 2)
    return " to ".join(f"{network.gpus * step_us / shared:.1f}x" for shared in (worst, best))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for example in EXAMPLES:
        parser.add_argument(example.name, type=float, help="microseconds a step on one GPU")
    steps = vars(parser.parse_args())
    print("| example | summed in a step (MB) | buckets | added to a step (us) |", end="")
    print(*(f" {network.gpus} GPUs, estimated |" for network in NETWORKS), sep="")
    print("|---|" + "---:|" * (3 + len(NETWORKS)))
    for example in EXAMPLES:
        facts = [f"{4e-6 * sum(example.buckets):.1f}", str(len(example.buckets)), f"{example.overhead_us:.0f}"]
        estimates = [speed_ups(example, steps[example.name], network) for network in NETWORKS]
        print("|", " | ".join([f"`{example.name}`", *facts, *estimates]), "|")


if __name__ == "__main__":
    main()
