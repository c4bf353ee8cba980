"""follow_page.py PAGE HEADING: in the working directory, writes that section's files, and its commands as steps.sh.

It also makes the photos that the page assumes: reddish cats and bluish dogs, of several sizes.
"""

import random
import re
import struct
import sys
from pathlib import Path


def write_bmp(path, width, height, bright):
    row = lambda: bytes(random.randrange(100) + 150 * (i % 3 == bright) for i in range(3 * width))  # noqa: E731
    pixels = b"".join(row() for _ in range(height))
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", 54 + len(pixels), 54, 40, width, height, 1, 24)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header + pixels)


page = Path(sys.argv[1]).read_text().split(f"\n## {sys.argv[2]}\n")[1].split("\n## ")[0]
for name, code in re.findall(r"^`([\w.]+)`:\n\n```\w+\n(.*?)^```", page, re.M | re.S):
    Path(name).write_text(code)
Path("steps.sh").write_text("".join(re.findall(r"^```sh\n(.*?)^```", page, re.M | re.S)))

random.seed(0)
for i in range(10):
    for animal, bright in ("cat", 2), ("dog", 0):
        write_bmp(Path(f"pets/{animal}/{i}.bmp"), 12 + 4 * (i % 3), 12, bright)
