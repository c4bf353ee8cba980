"""Brings arrays, dicts and frames into the order and types of a model's inputs and outputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import DTYPES, as_array
from ._errors import Error
from ._frames import column_names, frame_of_rows, is_series, single_columns
from ._labels import numbered_labels
from ._tensor import has_values
from .datasets import Dataset, _dataset_of

if TYPE_CHECKING:
    from ._model import Model

# For a model with several inputs or outputs: one array for each, in their order or by name.
Arrays = ArrayLike | Sequence[ArrayLike] | Mapping[str, ArrayLike]


def in_order(model: Model, kind: str, given: Mapping[str, Any]) -> list[Any]:
    keys, names = model._keys[f"{kind}s"], _native.names(f"model_{kind}", model._handle)
    for known in (keys, names):
        if known and set(given) == set(known):
            return [given[key] for key in known]
    raise ValueError(f"the model's {kind}s are {keys or names}, not {list(given)}")


def arrays_for(model: Model, kind: str, given: Any) -> list[NDArray[Any]]:
    """One for each input, or for each output."""
    if kind == "output" and model._has_own("train_step") and not isinstance(given, Mapping):
        is_several = isinstance(given, list | tuple) and all(map(has_values, given))
        return [as_array(values) for values in (given if is_several else [given])]
    try:
        dtypes: list[str | None] = [DTYPES[end.dtype] for end in model._ends(kind)]
    except Error:
        dtypes = [None]  # The data will give the model its shape.
    if isinstance(given, Mapping):
        given = in_order(model, kind, given)
    elif len(dtypes) == 1:
        given = [given]
    elif not isinstance(given, list | tuple) or len(given) != len(dtypes):
        raise ValueError(f"the model has {len(dtypes)} {kind}s: give a list or dict with an array for each")
    return [as_array(values, dtype) for values, dtype in zip(given, dtypes, strict=True)]


def _input_names(model: Model) -> list[str]:
    try:
        return model._keys["inputs"] or _native.names("model_input", model._handle)
    except Error:
        return []  # The data will give the model its input.


def named_inputs(model: Model, x: Any) -> tuple[list[NDArray[Any]], list[str]]:
    """The arrays, and the names of their columns if they come from data frames."""
    model._build_for(x)
    may_have_names = hasattr(x, "columns") or is_series(x[0] if isinstance(x, list | tuple) and x else x)
    inputs = model.signature["inputs"] if may_have_names else []
    known = [name for each in inputs for name in each["columns"]]
    if known and (len(inputs) == 1 or is_series(x)):
        x = frame_of_rows(x, known)
    names = column_names(x, known)
    takes_gaps = any(each.get("takes_gaps") for each in inputs)
    if names and known and (names != known or len(inputs) > 1 or takes_gaps):
        return single_columns(x, known, takes_gaps)
    ends = _input_names(model) if names else []
    if len(ends) > 1 or (ends and ends[0] in names and model.input_shape[1:] in ((), (1,))):
        return single_columns(x, ends)
    try:
        arrays = arrays_for(model, "input", x)
    except TypeError:
        if names:
            single_columns(x, names)  # It names the column.
        raise
    if len(arrays) > 1 and not isinstance(x, Mapping) and all(map(column_names, x)):
        names = [name for frame in x for name in column_names(frame)]
    has_rows_of_words = any(array.dtype.kind == "O" and array.size != len(array) for array in arrays)
    return arrays, [] if has_rows_of_words else names


def _check_has_outputs_for(model: Model, classes: Sequence[str]) -> None:
    """Numbers that were read as text must not train a regression as if they were classes."""
    try:
        end = model._ends("output")[0]
        width = end.shape[end.rank - 1]
    except Error:
        width = [-1, *(config["units"] for layer in model.layers if "units" in (config := layer.get_config()))][-1]
    if width >= 0 and len(classes) > max(width, 2):
        raise ValueError(
            f"y has {len(classes)} different strings, such as {list(classes[:3])}, but the model's output has "
            f"the width {width}; if they are numbers, convert them"
        )


def _sample_weights(model: Model, given: Any, outputs: int) -> list[NDArray[Any]]:
    """None, one array for all outputs, or one for each."""
    is_list = outputs > 1 and isinstance(given, list | tuple) and all(hasattr(one, "__len__") for one in given)
    if isinstance(given, Mapping) or (is_list and len(given) == outputs):
        return [as_array(one) for one in (in_order(model, "output", given) if not is_list else given)]
    return [] if given is None else [as_array(given)]


def samples_for(model: Model, x: Arrays | Dataset, y: Arrays | None, weights: Arrays | None) -> Dataset:
    if isinstance(x, Dataset):
        if y is not None or weights is not None:
            raise ValueError("a Dataset carries its own targets and sample weights")
        return x
    if y is None:
        inputs, names = named_inputs(model, x)
        return _dataset_of(inputs, [], _sample_weights(model, weights, 1))._named(names, [])
    targets = arrays_for(model, "output", y)
    has_strings = targets[0].dtype.kind == "O"
    targets[0], classes = numbered_labels(y, targets[0], model.class_names)
    if has_strings and not model.class_names:
        _check_has_outputs_for(model, classes)
    if any(target.dtype.kind == "O" for target in targets):
        raise TypeError("only the first output takes labels as strings; number the others' classes")
    inputs, names = named_inputs(model, x)
    data = _dataset_of(inputs, targets, _sample_weights(model, weights, len(targets)))
    return data._named(names, [] if classes else column_names(y), classes)
