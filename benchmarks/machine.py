"""What a race runs on."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def output_of(*command: str, environment: dict[str, str] | None = None) -> str:
    """Empty if the command is missing or fails."""
    env = os.environ | (environment or {})
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60, env=env).stdout.strip()
    except (OSError, subprocess.SubprocessError):
        return ""


def find_hardware() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    fields = ["name", "memory.total", "driver_version", "uuid"]
    cards = output_of("nvidia-smi", f"--query-gpu={','.join(fields)}", "--format=csv,noheader")
    return {
        "cpu": model[1] if model else platform.machine(),
        "cores": len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count(),
        "system": platform.platform(),
        "gpus": [dict(zip(fields, card.split(", "), strict=False)) for card in cards.splitlines()],
    }


def sgemm_ceiling(pythons: Iterable[str], threads: int) -> float | None:
    """In FLOP/s: the best that any of these interpreters' libraries reach."""
    script = str(Path(__file__).resolve().parent / "peers/ceiling.py")
    limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), str(threads))
    rates = [output_of(python, script, environment=limits) for python in set(pythons)]
    return max((float(rate) for rate in rates if rate), default=None)
