"""Times an epoch of examples/mnist_cnn in C++, Python and R. Install the packages with ORIBI_LIBRARY_DIR set to the
same build, so that all three run the same code. A language without its package is left out."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def output_of(command: list[str], script: str | None = None) -> str:
    result = subprocess.run(command, input=script, check=False, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stderr}")
    return result.stdout


def works(command: list[str]) -> bool:
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True, check=False).returncode == 0


def example(name: str, changes: dict[str, str]) -> str:
    source = (ROOT / "examples" / name).read_text()
    for old, new in changes.items():
        if old not in source:
            sys.exit(f"examples/{name} no longer has {old}")
        source = source.replace(old, new)
    return source


def epoch_seconds(language: str, options: argparse.Namespace) -> list[float]:
    limit, epochs = options.limit, options.epochs
    if language == "C++":
        flags = f"--json --limit {limit} --val-limit 1000 --epochs {epochs} --precision {options.precision}".split()
        return [json.loads(line)["seconds"] for line in output_of([options.program, *flags]).splitlines()]
    loading = {"mnist()": f"mnist(limit={limit}, test_limit=1000)"}
    if language == "Python":
        script = example("mnist_cnn.py", {**loading, "epochs=12": f"epochs={epochs}"})
        printed = output_of([sys.executable, "-"], script + "print(*model.history.seconds)")
    else:
        script = example("mnist_cnn.R", {**loading, "epochs = 12": f"epochs = {epochs}"})
        printed = output_of(["Rscript", "-"], script + "cat(history$seconds)\n")
    return [float(word) for word in printed.splitlines()[-1].split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(ROOT / "build/examples/mnist_cnn"))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", default="fp32")
    parser.add_argument("--limit", type=int, default=60000, help="training samples")
    parser.add_argument("--epochs", type=int, default=4, help="in each run; the first is not counted")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each language, which take turns")
    options = parser.parse_args()
    os.environ["ORIBI_FLAGS"] = f"device={options.device},precision={options.precision}"

    seconds: dict[str, list[float]] = {"C++": []}
    if works([sys.executable, "-c", "import oribi"]):
        seconds["Python"] = []
    if works(["Rscript", "-e", "library(oribi)"]):
        seconds["R"] = []
    for _ in range(options.rounds):
        for language, times in seconds.items():
            times += epoch_seconds(language, options)[1:]

    print("| language | median epoch (s) | fastest | slowest | median / C++ |\n| :--- | ---: | ---: | ---: | ---: |")
    for language, times in seconds.items():
        median = statistics.median(times)
        ratio = median / statistics.median(seconds["C++"])
        print(f"| {language} | {median:.4f} | {min(times):.4f} | {max(times):.4f} | {ratio:.3f} |")


if __name__ == "__main__":
    main()
