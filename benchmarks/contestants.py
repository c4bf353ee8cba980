"""The modes that race, and how each is run in a process of its own."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from peers.workloads import WORKLOADS
from standings import Result

COMMAND_BUFFERS = (
    "--xla_gpu_enable_command_buffer=FUSION,CUBLAS,CUBLASLT,CUDNN,CUSTOM_CALL,CONVOLUTION"
    " --xla_gpu_graph_min_graph_size=1"
)
# Without these, glibc hands every large tensor back to the kernel, and each step pays its page faults again.
KEEP_HEAP = {"MALLOC_MMAP_THRESHOLD_": "1000000000", "MALLOC_TRIM_THRESHOLD_": "4000000000"}


@dataclass(frozen=True)
class Mode:
    flags: str
    needs_gpu: bool = False
    xla_flags: str = ""
    needs_cpu: bool = False
    keeps_heap: bool = True


# In running order: those that decide the ratios come first, in case the race is cut short.
MODES = {
    "oribi-auto": Mode("--cudnn auto"),
    "oribi-on": Mode("--cudnn on", needs_gpu=True),
    "oribi-off": Mode("--cudnn off", needs_gpu=True),
    "oribi-deterministic": Mode("--cudnn auto --deterministic"),
    "jax-unrolled-flags": Mode("--mode unrolled", needs_gpu=True, xla_flags=COMMAND_BUFFERS),
    "torch-compiled": Mode("--mode compiled"),
    "jax-scan": Mode("--mode scan"),
    "torch-graph": Mode("--mode graph", needs_gpu=True),
    "jax-scan-flags": Mode("--mode scan", needs_gpu=True, xla_flags=COMMAND_BUFFERS),
    "jax-unrolled": Mode("--mode unrolled"),
    "torch-eager": Mode("--mode eager"),
    "torch-default-malloc": Mode("--mode eager", needs_cpu=True, keeps_heap=False),
    "keras-fit": Mode("--mode fit"),
    "torch-nocudnn": Mode("--mode nocudnn", needs_gpu=True),
}


def framework_of(mode: str) -> str:
    return mode.partition("-")[0]


class RunError(Exception):
    pass


def _reason(errors: str, status: int) -> str:
    lines = [line.strip() for line in errors.splitlines() if line.strip()]
    telling = [
        line for line in lines if re.match(rf"([\w.]*(Error|Exception|Failed)\w*|{'|'.join(WORKLOADS)}): ", line)
    ]
    cause = (telling or lines or ["no message"])[-1][:300]
    return f"killed by signal {-status}, after: {cause}" if status < 0 else cause


def _follow(has_ended: Callable[[], bool], output: TextIO, timeout: float) -> Iterator[Any]:
    """Polls a file, since a pipe stays open for as long as any compiler worker outlives the process."""
    deadline, unfinished, running = time.monotonic() + timeout, "", True
    while running:
        time.sleep(0.1)
        running = not has_ended()
        *lines, unfinished = (unfinished + output.read()).split("\n")
        for line in lines:
            if line.startswith('{"'):
                yield json.loads(line)
                deadline = time.monotonic() + timeout
        if running and time.monotonic() > deadline:
            raise RunError(f"silent for {timeout:g} s")


@dataclass
class Track:
    """What all runs of one race share."""

    device: str
    flags: list[str]  # Those that the examples and the peers both take.
    build: Path
    pythons: dict[str, str]  # By framework.
    cache: Path
    timeout: float
    log: TextIO
    versions: dict[str, str] = field(default_factory=dict)
    last_resident_bytes: int = 0  # The peak of the last process that ended by itself.

    def run(self, mode: str, results: list[Result]) -> Iterator[Result]:
        """Fills in each result, with a time or a problem, and yields it."""
        if MODES[mode].needs_gpu and self.device == "cpu":
            yield from _without_time(results, "needs a GPU")
        elif MODES[mode].needs_cpu and self.device != "cpu":
            yield from _without_time(results, "is for a CPU")
        elif framework_of(mode) == "oribi":
            yield from map(self._run_example, results)
        elif self.device == "cpu":
            for result in results:  # A process's peak memory never falls.
                yield from self._run_peer(mode, [result])
        else:
            yield from self._run_peer(mode, list(results))

    def _reap(self, process: "subprocess.Popen[bytes]") -> bool:
        pid, status, usage = os.wait4(process.pid, os.WNOHANG)
        if pid != 0:
            process.returncode = os.waitstatus_to_exitcode(status)
            self.last_resident_bytes = usage.ru_maxrss * 1024
        return pid != 0

    def _objects(self, command: list[str], environment: dict[str, str]) -> Iterator[Any]:
        """The JSON lines that a command prints, as they come."""
        with tempfile.TemporaryDirectory() as folder:
            output, errors = Path(folder, "output"), Path(folder, "errors")
            with output.open("wb") as stdout, errors.open("wb") as stderr:
                try:
                    process = subprocess.Popen(command, stdout=stdout, stderr=stderr, env=os.environ | environment)
                except OSError as error:
                    raise RunError(f"cannot start {command[0]}: {error.strerror}") from error
            try:
                with output.open(errors="replace") as reader:
                    yield from _follow(lambda: self._reap(process), reader, self.timeout)
            finally:
                process.kill()
                status, messages = process.wait(), errors.read_text(errors="replace")
                print("$", *command, f"\n{messages}", file=self.log, flush=True)
        if status != 0:
            raise RunError(_reason(messages, status))

    def _run_example(self, result: Result) -> Result:
        command = [str(self.build / "examples" / result.workload)]
        if not WORKLOADS[result.workload].is_example:
            command = [str(self.build / "benchmarks" / "held_out"), result.workload]
        command += ["--json", "--no-augment", *self.flags]
        command += ["--precision", result.precision, *MODES[result.mode].flags.split()]
        try:
            epochs = list(self._objects(command, {}))
            # An example that is told to stop ends early, with status 0.
            if len(epochs) != int(self.flags[self.flags.index("--epochs") + 1]):
                raise RunError(f"stopped after {len(epochs)} epochs")
        except RunError as error:
            result.problem = str(error)
            return result
        last = epochs[-1]
        result.seconds = [epoch["seconds"] for epoch in epochs]
        result.steps = round(last["seconds"] * 1e6 / last["step_us"])
        result.accuracy = last["val_accuracy"]
        result.memory_bytes = last["peak_bytes"] if self.device == "cuda" else self.last_resident_bytes
        result.problem = None
        return result

    def _peer_environment(self, mode: str) -> dict[str, str]:
        def extended(name: str, separator: str, value: str) -> dict[str, str]:
            return {name: separator.join(filter(None, [value, os.environ.get(name)]))} if value else {}

        environment = extended("PYTHONPATH", os.pathsep, str(Path(__file__).resolve().parent))
        environment |= extended("XLA_FLAGS", " ", MODES[mode].xla_flags)
        if self.device == "cpu":
            environment |= {"CUDA_VISIBLE_DEVICES": "", "JAX_PLATFORMS": "cpu", "TF_ENABLE_ONEDNN_OPTS": "1"}
            environment |= KEEP_HEAP if MODES[mode].keeps_heap else {}
        return environment

    def _run_peer(self, mode: str, waiting: list[Result]) -> Iterator[Result]:
        """One process takes all entries. After a failure, a fresh one takes the rest."""
        framework = framework_of(mode)
        command = [self.pythons[framework], "-m", f"peers.{framework}_peer", "--cache", str(self.cache)]
        command += [*self.flags, *MODES[mode].flags.split()]
        while waiting:
            started = False
            try:
                for line in self._objects(command + [each.entry for each in waiting], self._peer_environment(mode)):
                    if "versions" in line:
                        started = True
                        self.versions |= line["versions"]
                    elif "entry" in line:
                        result = waiting.pop(0)
                        result.seconds, result.steps = line["seconds"], line["steps"]
                        result.accuracy, result.memory_bytes = line["accuracy"], line["memory_bytes"]
                        result.problem = None
                        yield result
                problem = "ended without a result"
            except RunError as error:
                problem = str(error)
            failed = 1 if started else len(waiting)
            yield from _without_time(waiting[:failed], problem)
            del waiting[:failed]


def _without_time(results: list[Result], problem: str) -> Iterator[Result]:
    for result in results:
        result.problem = problem
        yield result
