"""What `fit` hands to the library besides its data."""

import sys
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_double, c_void_p
from typing import TYPE_CHECKING, Any

from . import _native
from ._config import whole_number
from ._history import last_row
from ._interrupts import Call
from .callbacks import Callback, _BuiltIn

if TYPE_CHECKING:
    from ._model import Model


def set_verbosity(options: _native.FitOptions, verbose: int | str) -> None:
    if verbose not in (0, 1, 2, "auto"):
        raise ValueError(f'verbose must be 0, 1, 2 or "auto", not {verbose!r}')
    if sys.stdout is not None:
        can_redraw = "ipykernel" in sys.modules or getattr(sys.stdout, "isatty", bool)()
        options.verbose = (1 if can_redraw else 2) if verbose == "auto" else int(verbose)


def set_class_weights(options: _native.FitOptions, class_weight: Mapping[Any, float], classes: Sequence[str]) -> None:
    numbers = {name: number for number, name in enumerate(classes)}
    weights = {}
    for key, weight in class_weight.items():
        if isinstance(key, str) and key not in numbers:
            raise ValueError(f"class_weight names the class {key!r}, which is not among {list(classes)[:20]}")
        weights[numbers[key] if isinstance(key, str) else whole_number("a key of class_weight", key, 0)] = weight
    count = 1 + max(weights, default=-1)
    options.class_weights = (c_double * count)(*(weights.get(label, 1) for label in range(count)))
    options.class_weight_count = count


def set_callbacks(options: _native.FitOptions, callbacks: Sequence[Callback], model: "Model", call: Call) -> None:
    if not all(isinstance(callback, Callback) for callback in callbacks):
        raise TypeError(f"callbacks must be from oribi.callbacks, but are {callbacks!r}")
    handles = [callback._handle() for callback in callbacks if isinstance(callback, _BuiltIn)]
    own = [callback for callback in callbacks if not isinstance(callback, _BuiltIn)]
    for callback in own:
        callback.model = model

    def run(work: Callable[[], object]) -> None:
        call.run(work)
        if call.failure is not None:
            _native.call("model_interrupt", model._handle)

    def tell_functions(so_far: int) -> None:
        for callback in own:
            callback.on_epoch_end(*last_row(c_void_p(so_far)))

    def on_epoch_end(_: object, so_far: int) -> int:
        run(lambda: tell_functions(so_far))
        return int(model.stop_training)

    def on_output(_: object, text: bytes) -> None:
        run(lambda: print(_native.decode(text), end="", flush=True))

    options.callbacks = (c_void_p * len(handles))(*handles)
    options.callback_count = len(handles)
    options.on_epoch_end = _native.EpochCallback(on_epoch_end)
    options.on_output = _native.TextCallback(on_output)
