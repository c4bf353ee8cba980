"""Between NumPy's arrays and the C API's."""

import ctypes
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_size_t
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

DTYPES = ("float32", "float64", "int32", "int64", "uint8", "string")  # By their numbers in oribi_dtype.
_STRING = DTYPES.index("string")
_NUMBERS = {np.dtype(name): number for number, name in enumerate(DTYPES[:_STRING])}


def _nearest_type(dtype: np.dtype[Any]) -> type:
    if dtype.kind == "b" or dtype == np.uint8:
        return np.uint8
    if dtype.kind in "iu":
        return np.int32 if np.can_cast(dtype, np.int32) else np.int64
    if dtype.kind in "fO":
        return np.float32 if np.can_cast(dtype, np.float32) else np.float64
    raise TypeError(f"oribi takes arrays of real numbers or of strings, not of {dtype}")


def as_array(values: ArrayLike, dtype: str | None = None) -> NDArray[Any]:
    """A dense array of a type that the library has, or of objects for text. `dtype` is what a model will make of it."""
    # As objects, strings are not all padded to the longest.
    is_text = isinstance(values, list | tuple) and len(values) > 0 and isinstance(values[0], str | bytes)
    try:
        array = np.asarray(values, object if is_text else None)
    except ValueError as error:
        error.args = (f"{error}\nSamples need one shape, which pad_sequences or load_image's image_size gives them.",)
        raise
    if array.ndim > _native.MAX_RANK:
        raise ValueError(f"an array can have {_native.MAX_RANK} axes, not {array.ndim}")
    has_text = array.dtype.kind == "O" and any(isinstance(item, str | bytes) for item in array.flat)
    if has_text or array.dtype.kind in "UST" or (dtype == "string" and array.size == 0):
        return np.atleast_1d(array.astype(object))
    if array.dtype.kind == "O" and any(item is None for item in array.flat):
        raise TypeError("oribi takes arrays of real numbers or of strings, not None")
    nearest = _nearest_type(array.dtype)
    return np.require(array, np.float32 if nearest is np.float64 and dtype == "float32" else nearest, ["C", "A"])


def _encoded(array: NDArray[Any]) -> ctypes.Array[c_char_p]:
    texts = (c_char_p * array.size)()
    for i, item in enumerate(array.flat):
        if not isinstance(item, str | bytes):
            raise TypeError(f"entry {i} of the text is {item!r}, not a string")
        texts[i] = _native.encode(item if isinstance(item, str) else item.decode(errors="surrogateescape"))
    return texts


class Described:
    """Results of `as_array` as a list of oribi_array, which is valid for as long as this is."""

    def __init__(self, arrays: Sequence[NDArray[Any]]) -> None:
        self._memory: list[object] = list(arrays)
        described = (_native.Array * len(arrays))()
        for entry, array in zip(described, arrays, strict=True):
            entry.rank, entry.shape = array.ndim, array.shape
            if array.dtype.kind == "O":
                self._memory.append(texts := _encoded(array))
                entry.data, entry.dtype = ctypes.addressof(texts), _STRING
            else:
                entry.data, entry.dtype = array.ctypes.data, _NUMBERS[array.dtype]
        self.arguments = (described, c_size_t(len(arrays)))


def _copy_of(source: _native.Array) -> NDArray[Any]:
    shape = source.shape[: source.rank]
    array = np.empty(shape, object if source.dtype == _STRING else DTYPES[source.dtype])
    if array.size > 0 and source.dtype == _STRING:
        array.reshape(-1)[:] = [_native.decode(text) for text in (c_char_p * array.size).from_address(source.data)]
    elif array.size > 0:
        ctypes.memmove(array.ctypes.data, source.data, array.nbytes)
    return array


def arrays_from(function: str, *arguments: object) -> list[NDArray[Any]]:
    """Copies of what a function that gives an oribi_arrays gives."""
    handle = _native.Handle("arrays").filled_by(function, *arguments)
    sources = [_native.Array() for _ in range(_native.count("arrays_count", handle))]
    for i, source in enumerate(sources):
        _native.call("arrays_get", handle, c_size_t(i), byref(source))
    return [_copy_of(source) for source in sources]
