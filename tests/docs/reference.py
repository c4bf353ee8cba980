"""Checks that the references have every public name. A member must stand in a paragraph or table row with its class."""

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "package"))
from headers import ROOT, public_names


def passages():
    pages = "".join((ROOT / "docs" / name).read_text() for name in ("api.md", "layer-reference.md"))
    for section in re.split(r"^(?=#+ )", pages, flags=re.M):
        heading = section.partition("\n")[0]
        for passage in re.split(r"\n\n|\n(?=\||- )", section):
            yield set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", f"{heading} {passage}"))))


def is_documented(owner, name, words):
    # The page says once that the options of X are an XOptions, and that every layer's options end with the same fields.
    if name.endswith("Options") and not owner and name not in words:
        name = name.removesuffix("Options")
    return name in words and (not owner or owner in words or owner.removesuffix("Options") in words)


if __name__ == "__main__":
    names = public_names()
    assert {("", "load_model"), ("Model", "fit"), ("FitOptions", "epochs"), ("DType", "uint8")} <= set(names)
    everywhere = list(passages())
    shared = {name for owner, name in names if owner == "LayerOptions"} | {"from_config"}
    missing = [
        f"{owner}::{name}".removeprefix("::")
        for owner, name in names
        if not any(is_documented("" if name in shared else owner, name, words) for words in everywhere)
    ]
    sys.exit(f"docs/api.md lacks {', '.join(missing)}" if missing else 0)
