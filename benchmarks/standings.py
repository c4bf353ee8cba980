"""A race's results, their ratios and their Markdown table."""

import statistics
from collections import defaultdict
from dataclasses import dataclass, field

PENDING = "the race ended before its turn"

METHOD = """\
A step is the median epoch after the first, over its steps. The ratio is the fastest peer's step over this one, at the
same precision: above 1 is faster than every peer that ran. Compare steps, not epochs: PyTorch and JAX drop the last
partial batch, while oribi and Keras keep it and also compute loss and accuracy metrics in each step. Memory is the peak
of the allocator on a GPU, and of the process on a CPU."""


@dataclass
class Result:
    workload: str
    precision: str
    mode: str
    problem: str | None = PENDING  # Why it has no time.
    seconds: list[float] = field(default_factory=list)  # Of each epoch.
    steps: int = 0  # In an epoch.
    accuracy: float | None = None
    memory_bytes: int | None = None
    flops: float = 0  # Of a step.

    @property
    def entry(self) -> str:
        return f"{self.workload}/{self.precision}"

    @property
    def is_peer(self) -> bool:
        return not self.mode.startswith("oribi-")

    @property
    def epoch_seconds(self) -> float:
        return statistics.median(self.seconds[1:])

    @property
    def step_us(self) -> float:
        return self.epoch_seconds / self.steps * 1e6


def heats(results: list[Result]) -> dict[str, list[Result]]:
    """The results that compete with each other, by title: the fastest first, those without a time last."""
    groups = defaultdict(list)
    for result in results:
        groups[f"{result.workload}, {result.precision}"].append(result)
    return {
        title: sorted(group, key=lambda result: float("inf") if result.problem else result.step_us)
        for title, group in groups.items()
    }


def ratio(result: Result, results: list[Result]) -> float | None:
    """How many times as fast as the fastest peer on the same workload at the same precision."""
    peers = [other.step_us for other in results if other.is_peer and not other.problem and other.entry == result.entry]
    return min(peers) / result.step_us if peers and not result.problem else None


def _row(result: Result, heat: list[Result], ceiling: float | None) -> list[str]:
    if result.problem:
        return [result.mode, "no result", *["-"] * (6 if ceiling else 5)]
    speed_up = ratio(result, heat)
    return [
        result.mode,
        f"{result.step_us:.1f}",
        "-" if speed_up is None else f"{speed_up:.2f}x",
        "-" if result.accuracy is None else f"{result.accuracy:.2%}",
        f"{result.epoch_seconds:.3f}",
        f"{result.seconds[0]:.2f}",
        "-" if result.memory_bytes is None else f"{result.memory_bytes / 2**20:.0f}",
        *([f"{result.flops / result.step_us * 1e6 / ceiling:.0%}"] if ceiling else []),
    ]


def table(rows: list[list[str]]) -> str:
    """In Markdown. The first row is the header, and all columns but the first hold numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])]
    padded = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in (rows[0], rule, *rows[1:]))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)


def _problems(results: list[Result]) -> list[str]:
    entries = defaultdict(list)
    for result in results:
        if result.problem:
            entries[result.mode, result.problem.replace("`", "'")].append(result.entry)
    everything = {result.entry for result in results}
    return [
        f"- {mode} ({'all' if set(names) == everything else ', '.join(names)}): `{problem}`"
        for (mode, problem), names in entries.items()
    ]


def markdown(results: list[Result], setting: str, ceiling: float | None = None) -> str:
    header = ["mode", "step (us)", "ratio", "test accuracy", "epoch (s)", "first epoch (s)", "peak MiB"]
    header += ["of SGEMM"] if ceiling else []
    parts = [setting, METHOD]
    for title, heat in heats(results).items():
        parts += [f"### {title}", table([header, *(_row(result, heat, ceiling) for result in heat)])]
    if problems := _problems(results):
        parts += ["### No result", "\n".join(problems)]
    return "\n\n".join(parts) + "\n"
