"""Labels that name their classes, so that a model can match those with its own."""

from __future__ import annotations

import weakref
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._frames import is_series

# An array has no room for attributes. The checksum shows whether it still holds the labels that it was made with.
_classes_by_id: dict[int, tuple[int, list[str]]] = {}


def remember_classes(labels: NDArray[Any], names: list[str]) -> None:
    _classes_by_id[id(labels)] = zlib.crc32(labels.data), names
    weakref.finalize(labels, _classes_by_id.pop, id(labels))


def _remembered_classes(labels: NDArray[Any]) -> list[str]:
    whole = labels.base if isinstance(labels.base, np.ndarray) else labels
    checksum, names = _classes_by_id.get(id(whole), (0, []))
    return names if names and checksum == zlib.crc32(whole.data) else []


def _are_named_by_value(y: Any, labels: NDArray[Any], known: Sequence[str]) -> bool:
    """Whether a column of numbers holds the names of a model's classes, such as 1 to 5 stars."""
    try:
        names = [float(name) for name in known]
    except ValueError:
        return False
    values = set(np.unique(labels).tolist())
    if names == list(range(len(names))) or not values <= set(names):
        return False
    if values <= set(range(len(names))) and not hasattr(y, "cat"):
        raise ValueError(
            f"y may hold the names of the classes {list(known)[:20]} or their numbers from 0: "
            'pass y.astype("category") for names, or y.to_numpy() for numbers'
        )
    return True


def numbered_labels(y: Any, labels: NDArray[Any], known: Sequence[str]) -> tuple[NDArray[Any], list[str]]:
    """`labels`, which is `y` as an array, as class numbers with their names; or as it is, without any."""
    is_column = labels.ndim > 0 and labels.size == len(labels)
    if labels.dtype.kind == "O":
        if not is_column:
            raise TypeError(f"y must be numbers, or a string for each sample, but has the shape {labels.shape}")
        for i, label in enumerate(labels.flat):
            if not isinstance(label, str):
                raise TypeError(f"label {i} is {label!r}, but others are strings")
    elif not (is_column and (is_series(y) or hasattr(y, "columns")) and _are_named_by_value(y, labels, known)):
        return labels, _remembered_classes(labels)
    names = list(y.cat.categories) if hasattr(y, "cat") and not known else np.unique(labels).tolist()
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers[label] for label in labels.flat], np.int32), [str(name) for name in names]
