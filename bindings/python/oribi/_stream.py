"""Feeds a model a sequence piece by piece."""

import operator
from ctypes import c_int64
from typing import Any

from numpy.typing import NDArray

from . import _matching, _native
from ._arrays import Described, arrays_from
from ._model import Model


def _count(name: str, value: int | None) -> c_int64:
    if value is not None and not 0 < operator.index(value) < 2**63:
        raise ValueError(f"{name} must be 1 or more, not {value}")
    return c_int64(value or 0)


class Stream:
    """Gives what the model would give for the whole sequence so far. It owns its state, which `copy.copy` copies.

    Each call takes `steps` steps of `batch_size` sequences. A query of causal attention sees `context` steps.
    """

    def __init__(
        self, model: Model, *, batch_size: int = 1, steps: int | None = None, context: int | None = None
    ) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"a Stream takes a model, not {model!r}")
        counts = _count("batch_size", batch_size), _count("steps", steps), _count("context", context)
        self._model, self._handle = model, _native.Handle("stream").filled_by("stream_create", model._handle, *counts)

    def __copy__(self) -> "Stream":
        copy = object.__new__(Stream)
        copy._model, copy._handle = self._model, _native.Handle("stream").filled_by("stream_copy", self._handle)
        return copy

    def step(self, x: Any) -> NDArray[Any] | Any:
        """Takes the next steps, as (batch, steps, ...). Axes of length 1 may be left out."""
        inputs = Described(_matching.arrays_for(self._model, "input", x))
        outputs = arrays_from("stream_step", self._handle, *inputs.arguments)
        return outputs[0] if len(outputs) == 1 else outputs

    def reset(self) -> None:
        """Starts a new sequence."""
        _native.call("stream_reset", self._handle)
