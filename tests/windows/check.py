"""check.py BUILD LINUX_ORIBI: uses the Windows programs under Wine, as a person would, beside the Linux one."""

import array
import fcntl
import gzip
import json
import os
import pty
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import termios
from pathlib import Path

BUILD, LINUX_ORIBI = (Path(word).resolve() for word in sys.argv[1:])
INSTALLED = BUILD / "installed/bin"
FIXTURES = Path(__file__).resolve().parents[1] / "fixtures/models"
MODEL = "modèle 猫.safetensors"
PICTURES = 1000


def output_of(*command):
    if str(command[0]).endswith(".exe"):
        command = ("wine", *command)
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def link_data():
    """MNIST from ORIBI_DATA, or else Debian's Fashion-MNIST. Gives the name, and the accuracy to reach in an epoch."""
    Path("données").mkdir()
    mnist = Path(os.environ.get("ORIBI_DATA", "/nowhere"), "mnist")
    Path("données/mnist").symlink_to(mnist if mnist.is_dir() else "/usr/share/datasets/fashion-mnist")
    return ("MNIST", 0.96) if mnist.is_dir() else ("Fashion-MNIST", 0.8)


def write_bytes_npy(path, shape, values):
    header = repr({"descr": "|u1", "fortran_order": False, "shape": shape}).ljust(117) + "\n"
    Path(path).write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + values)


def floats_in(path):
    data = Path(path).read_bytes()
    return array.array("f", data[10 + struct.unpack_from("<H", data, 8)[0] :])


def largest_gap(first, second):
    gaps = [abs(a - b) for a, b in zip(first, second, strict=True)]
    assert all(gap >= 0 for gap in gaps), "a value is NaN"
    return max(gaps)


def check_training():
    name, least = link_data()
    flags = ["--data", "données", "--device", "cpu", "--epochs", "1", "--json", "--save", MODEL]
    epoch = json.loads(output_of(BUILD / "examples/mnist_cnn.exe", *flags))
    print(f"mnist_cnn: {epoch['val_accuracy']:.2%} on {name}'s test set after an epoch of {epoch['seconds']:.1f} s")
    assert epoch["val_accuracy"] > least


def check_predictions():
    data = next(Path("données/mnist").glob("t10k-images*")).read_bytes()
    pixels = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    write_bytes_npy("x.npy", (PICTURES, 28, 28, 1), pixels[16 : 16 + PICTURES * 784])
    for program, name in (INSTALLED / "oribi.exe", "windows.npy"), (LINUX_ORIBI, "linux.npy"):
        output_of(program, "predict", MODEL, "x.npy", "--device", "cpu", "--output", name)
    on_linux = floats_in("linux.npy")
    gap = largest_gap(floats_in("windows.npy"), on_linux)
    print(f"its model on Linux: {len(on_linux)} probabilities differ by at most {gap:.1e}")
    assert len(on_linux) == 10 * PICTURES
    assert gap < 1e-6  # The two C libraries round exp differently.

    printed = map(float, output_of(INSTALLED / "embed.exe", MODEL, "x.npy").split())
    assert largest_gap(printed, on_linux) < 1e-5


def check_apps():
    shutil.copy(FIXTURES / "version_2_interrupted.safetensors", "old")
    shutil.copy(FIXTURES / "version_2_results.safetensors", "results")
    output_of(INSTALLED / "cpp_app.exe", "old", "results")
    write_bytes_npy("picture.npy", (1, 9, 8, 2), bytes(range(144)))
    output_of(LINUX_ORIBI, "predict", "old", "picture.npy", "--device", "cpu", "--output", "scores.npy")
    for app in "c_app.exe", "static_c_app.exe":
        printed = map(float, output_of(INSTALLED / app, "old", "picture.npy").split())
        assert largest_gap(printed, floats_in("scores.npy")) < 1e-5
    print("programs in C++ and C predict the same through the installed DLL and static library")


def check_console():
    """Wine makes a Windows console of a terminal."""
    flags = ["--data", "données", "--device", "cpu", "--limit", "256", "--val-limit", "8", "--epochs", "100000"]
    child, terminal = pty.fork()
    if child == 0:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 50, 1000, 0, 0))
        os.execvp("wine", ["wine", BUILD / "examples/mnist_cnn.exe", *flags, "--save", "é猫"])
    shown = b""

    def wait_for(text):
        nonlocal shown
        while text.encode() not in re.sub(rb"\x1b\[[?\d;]*\w|\s", b"", shown):
            shown += os.read(terminal, 4096)

    wait_for("Epoch2/")
    os.write(terminal, b"\x03")
    wait_for("--resume'é猫'")
    assert os.waitpid(child, 0)[1] == 0
    output_of(LINUX_ORIBI, "summary", "é猫")
    print("in a console, Ctrl-C saves, and the file's name shows as it is")


with tempfile.TemporaryDirectory() as folder:
    if "ORIBI_DATA" in os.environ:
        os.environ["ORIBI_DATA"] = str(Path(os.environ["ORIBI_DATA"]).resolve())
    os.chdir(folder)
    for check in check_training, check_predictions, check_apps, check_console:
        check()
