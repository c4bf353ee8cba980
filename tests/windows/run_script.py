"""Runs scripts/run.ps1 in PowerShell on Linux, with stand-ins for Visual Studio, winget, git, CMake and the driver."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
POWERSHELL = shutil.which("pwsh")

# Each logs its call, and leaves behind what the real program would.
STAND_IN = """
import json, os, shutil, sys
from pathlib import Path
top, name, words = Path(os.environ["TOP"]), Path(sys.argv[0]).name, sys.argv[1:]
def place(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(sys.argv[0], path)
if name == "vswhere.exe":
    sys.exit(print(top / "studio"))
if name == "nvidia-smi":
    sys.exit(print(os.environ.get("CARDS", "8.6")))
with (top / "calls").open("a") as log:
    print(json.dumps([name, *words]), file=log)
print("output of", name)
if name == os.environ.get("FAILING"):
    sys.exit(7)
if name == "winget":
    place(top / "Microsoft Visual Studio/Installer/vswhere.exe")
elif name == "git":
    place(Path(words[-1], ".vcpkg-root"))
elif name == "cmake":
    assert os.environ["VSCMD_ARG_TGT_ARCH"] == "x64"
    place(top / "build/msvc/examples/net.exe")
    (top / "build/msvc/cuda-cards.txt").write_text(os.environ.get("CARDS", "8.6") + "\\n")
    (top / "build/msvc/build.ninja").write_text("build net: phony\\nbuild oribi_cuda: phony\\n")
"""


class RunScript(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="it's [é] ")
        self.addCleanup(folder.cleanup)
        self.top = Path(folder.name)
        files = {
            "examples/net.cpp": "",
            "scripts/run.ps1": (ROOT / "scripts/run.ps1").read_text(),
            "studio/Common7/Tools/Launch-VsDevShell.ps1": "'banner'; $env:VSCMD_ARG_TGT_ARCH = 'x64'",
            **{f"bin/{name}": f"#!{sys.executable} -S{STAND_IN}" for name in ("winget", "git", "cmake", "nvidia-smi")},
        }
        for name, text in files.items():
            (self.top / name).parent.mkdir(parents=True, exist_ok=True)
            (self.top / name).write_text(text)
            (self.top / name).chmod(0o755)

    def run_script(self, *words, **variables):
        (self.top / "calls").write_text("")
        variables |= {"TOP": str(self.top), "ProgramFiles(x86)": str(self.top)}
        variables |= {"PATH": f"{self.top}/bin:{os.environ['PATH']}"}
        variables |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        command = [POWERSHELL, "-NoProfile", "-File", self.top / "scripts/run.ps1", *words]
        run = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
        return run, [json.loads(line) for line in (self.top / "calls").read_text().splitlines()]

    def test_the_first_run_installs_and_the_second_only_builds(self):
        flags = ["--save", 'my "net" é', "--device", "cuda:0"]
        run, calls = self.run_script("net", *flags)
        self.assertEqual((run.returncode, run.stdout), (0, "output of net.exe\n"), run.stderr)
        self.assertEqual([call[0] for call in calls], ["winget", "git", "cmake", "cmake", "net.exe"])
        self.assertEqual(calls[3][-3:], ["--target", "net", "oribi_cuda"])
        self.assertEqual(calls[4][1:], flags)

        run, calls = self.run_script("net", "--device=cpu", FAILING="net.exe")
        self.assertEqual(run.returncode, 7)
        build = ["cmake", "--build", f"{self.top}/build/msvc", "--target", "net"]
        self.assertEqual(calls, [build, ["net.exe", "--device=cpu"]])

    def test_cuda_is_built_for_the_cards_that_are_there(self):
        self.run_script("net")
        for cards, configures, last_target in [
            ("8.6", False, "oribi_cuda"),
            ("6.1\n12.0", True, "oribi_cuda"),
            ("6.1", False, "net"),
            ("NVIDIA-SMI has failed", False, "net"),
        ]:
            run, calls = self.run_script("net", CARDS=cards)
            self.assertEqual(("--preset" in calls[0], calls[-2][-1]), (configures, last_target), run.stderr)

    def test_a_failed_step_ends_it(self):
        run, calls = self.run_script("net", FAILING="git")
        self.assertEqual((run.returncode, run.stdout, calls[-1][0]), (1, "", "git"))
        self.assertIn("git failed with status 7", run.stderr)

    def test_an_unknown_example_is_bad_usage(self):
        run, calls = self.run_script("nett")
        self.assertEqual((run.returncode, calls), (2, []))
        self.assertIn("is one of: net", run.stderr)


if __name__ == "__main__":
    if POWERSHELL:
        unittest.main()
    print("SKIPPED scripts/run.ps1: PowerShell (pwsh) is not installed")
