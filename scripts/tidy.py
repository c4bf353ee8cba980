"""Runs clang-tidy on each C++ translation unit of a build folder, unless it passed before with the same inputs."""

import argparse
import functools
import hashlib
import json
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIG = ROOT / ".clang-tidy"
TIDY = "clang-tidy-19"


@dataclass(frozen=True)
class Unit:
    source: Path
    key: str
    own_bytes: int


@functools.cache
def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def files_read_by(command: list[str], folder: Path) -> list[Path]:
    output = command.index("-o")
    listing = [*command[:output], *command[output + 2 :], "-M"]
    rule = subprocess.run(listing, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout
    words = re.findall(r"(?:\\.|[^\s\\])+", rule.partition(": ")[2])
    return [folder / re.sub(r"\\(.)", r"\1", word).replace("$$", "$") for word in words]


def describe(entry: dict[str, str], tool_version: str) -> Unit:
    files = files_read_by(shlex.split(entry["command"]), Path(entry["directory"]))
    inputs = [tool_version, entry["command"], *map(digest_of, [CONFIG, Path(__file__), *files])]
    own_bytes = sum(file.stat().st_size for file in files if file.is_relative_to(ROOT))
    return Unit(Path(entry["file"]), hashlib.sha256("\n".join(inputs).encode()).hexdigest(), own_bytes)


def passes(unit: Unit, build: Path, passed: Path) -> bool:
    start = time.monotonic()
    command = [TIDY, "--quiet", f"--config-file={CONFIG}", "-p", str(build), str(unit.source)]
    result = subprocess.run(command, check=False, capture_output=True, text=True)
    findings = result.stdout + result.stderr if result.returncode != 0 else ""
    print(f"{findings}{time.monotonic() - start:4.0f} s  {str(unit.source).removeprefix(f'{build}/')}", flush=True)
    if result.returncode == 0:
        (passed / unit.key).touch()
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", default="", help="check only the units whose path holds this")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    passed = build / "passed"
    passed.mkdir(exist_ok=True)

    entries = json.loads((build / "compile_commands.json").read_text())
    entries = [entry for entry in entries if not entry["file"].endswith(".cu") and arguments.only in entry["file"]]
    version = subprocess.run([TIDY, "--version"], check=True, stdout=subprocess.PIPE, text=True).stdout
    with ThreadPoolExecutor(arguments.jobs) as pool:
        units = list(pool.map(lambda entry: describe(entry, version), entries))
        changed = [unit for unit in units if not (passed / unit.key).exists()]
        changed.sort(key=lambda unit: -unit.own_bytes)  # The longest first, so that the jobs end together.
        failures = list(pool.map(lambda unit: passes(unit, build, passed), changed)).count(False)
    print(f"clang-tidy: {len(changed)} units checked, {len(units) - len(changed)} unchanged, {failures} failed")
    return 1 if failures or not units else 0


if __name__ == "__main__":
    sys.exit(main())
