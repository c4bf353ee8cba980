"""Data frames, of pandas and its like, whose columns a model takes by name."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

from ._arrays import Described, as_array


def column_names(given: object) -> list[str]:
    """Empty for an array, and for a frame whose columns are only numbered."""
    names = list(getattr(given, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else []


def single_columns(frame: Any, needed: list[str]) -> dict[str, NDArray[Any]]:
    """Leaves out the columns that are neither numbers nor text, such as dates, unless they are needed."""
    columns = {}
    for name in column_names(frame):
        try:
            columns[name] = array = as_array(frame[name])
            Described([array])
        except (TypeError, ValueError) as error:
            if name in needed:
                raise TypeError(f"the column {name!r}: {error}") from None
            columns.pop(name, None)
    return columns
