"""The tensors that a functional model is put together from."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from ctypes import c_size_t
from typing import Any, NoReturn

import numpy as np

from . import _native
from ._config import to_json
from ._native import Handle
from ._operators import Operators
from ._sealed import Sealed


class Symbolic(Operators, Sealed):
    """Stands for a tensor in a functional model. `Input` makes the first, and calling a layer on one makes the next.

    Arithmetic, comparisons and indexing make layers of their own, and must leave the batch axis alone.
    """

    _advice = "call a layer on it"
    __array_ufunc__ = None  # So that NumPy leaves `array * x` to it.

    def __init__(self, handle: Handle) -> None:
        if not isinstance(handle, Handle):
            raise TypeError("a Symbolic comes from oribi.Input, or from calling a layer")
        self._node = handle

    def __repr__(self) -> str:
        return f"<oribi.Symbolic {self.name!r} of {self.dtype} {self.shape}>"

    def _described(self, key: str) -> Any:
        return json.loads(_native.text("node_describe", self._node))[key]

    @property
    def name(self) -> str:
        """That of the layer that makes it."""
        return str(self._described("name"))

    @property
    def dtype(self) -> str:
        return str(self._described("dtype"))

    @property
    def shape(self) -> tuple[Any, ...]:
        """With None for the batch, and for lengths that are left open."""
        return tuple(self._described("shape"))

    def __bool__(self) -> NoReturn:
        raise TypeError("a Symbolic has no values, so it is neither true nor false")

    def __iter__(self) -> Iterator[Symbolic]:
        raise TypeError(f"{self!r} is one tensor, and cannot be unpacked")

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("a Symbolic has no values; make a Model of it, and call predict")

    @staticmethod
    def _operation(function: str, *operands: object, **options: object) -> Any:
        if any(hasattr(one, "assign") for one in operands):
            raise TypeError("a weight can meet a Symbolic only inside a layer; write one of your own")
        constants = [None if isinstance(one, Symbolic) else np.asarray(one, np.float64) for one in operands]
        config = to_json({"function": function, "options": options, "operands": constants})
        layer = Handle("layer").filled_by("layer_create", b"Operation", config)
        return one_or_list(call_layer(layer, [one for one in operands if isinstance(one, Symbolic)], {}))


class Input(Symbolic):
    """Where data enters a functional model, or the first entry of a Sequential. `shape` is that of one sample; None
    leaves a length open. Keras's `batch_size` and `batch_shape` are taken, but fix no batch size."""

    def __init__(
        self,
        shape: Sequence[int | None] | None = None,
        batch_size: int | None = None,
        *,
        dtype: str | None = None,
        batch_shape: Sequence[int | None] | None = None,
        name: str | None = None,
    ) -> None:
        if (shape is None) == (batch_shape is None) or (batch_shape is not None and batch_size is not None):
            raise TypeError("Input takes either a shape, with or without batch_size, or a batch_shape")
        shape = shape if batch_shape is None else batch_shape[1:]
        config = to_json({"shape": shape, "dtype": dtype, "name": name})
        self._handle = Handle("layer").filled_by("layer_create", b"InputLayer", config)
        super().__init__(Handle("node").filled_by("layer_output", self._handle, c_size_t(0)))


def flattened(given: object) -> list[Symbolic]:
    """A dict counts in the order of its keys, as in Keras."""
    if isinstance(given, Symbolic):
        return [given]
    if isinstance(given, Mapping):
        return flattened([given[key] for key in sorted(given)])
    if isinstance(given, list | tuple):
        return [tensor for item in given for tensor in flattened(item)]
    raise TypeError(f"this needs tensors that come from oribi.Input, not a {type(given).__name__}")


def node_list(tensors: Sequence[Symbolic]) -> tuple[object, c_size_t]:
    return _native.handles([tensor._node for tensor in tensors])


def tensors_from(function: str, *arguments: object) -> list[Symbolic]:
    """What a function that gives a node for several tensors gives."""
    whole = Handle("node").filled_by(function, *arguments)
    indices = range(_native.count("node_count", whole))
    return [Symbolic(Handle("node").filled_by("node_get", whole, c_size_t(i))) for i in indices]


def arranged_call(
    inputs: Sequence[object], keywords: Mapping[str, object], flatten: Callable[[object], list[Any]]
) -> tuple[list[Any], dict[str, object]]:
    """All tensors of a call of a built-in layer, and what the library needs to know of them."""
    named = {key: value for key, value in keywords.items() if value is not None}
    # Keras's names for what the library takes as further inputs.
    in_turn = [key for key in ("inputs", "sequences", "states", "query", "value", "key") if key in named]
    if "key" in named and len(inputs) + len(in_turn) != 3:
        raise TypeError("a key goes with a query and a value")
    tensors = [one for given in (*inputs, *map(named.pop, in_turn)) for one in flatten(given)]
    training = named.pop("training", None)
    constants = {key: value for key, value in named.items() if isinstance(value, bool | np.bool_)}
    arguments = [(key, one) for key, value in named.items() if key not in constants for one in flatten(value)]
    options = {"training": training, "arguments": [key for key, _ in arguments], "constants": constants}
    return tensors + [one for _, one in arguments], options


def connect(layer: Handle, tensors: Sequence[Symbolic], options: Mapping[str, object]) -> list[Symbolic]:
    return tensors_from("layer_call_all", layer, *node_list(tensors), to_json(options))


def call_layer(layer: Handle, inputs: Sequence[object], keywords: Mapping[str, object]) -> list[Symbolic]:
    return connect(layer, *arranged_call(inputs, keywords, flattened))


def one_or_list(items: Sequence[Any]) -> Any:
    return items[0] if len(items) == 1 else list(items)
