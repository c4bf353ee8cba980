"""How `fit`, `evaluate` and `predict` hand their arguments to the library."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from ctypes import byref, c_double, c_int64
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _matching
from ._arrays import Described, arrays_from
from ._batches import Batches, Slices, gives_batches, parts_of
from ._config import whole_number
from ._history import History, last_row
from ._interrupts import interruptible
from ._listening import Listeners
from ._native import Handle
from .datasets import Dataset, _dataset_of

if TYPE_CHECKING:
    from ._model import Model

WHOLE = 2**31 - 1  # As a batch size.


def count_or_zero(name: str, count: int | None) -> int:
    return 0 if count is None else whole_number(name, count, 1)


def verbosity(verbose: int | str) -> int:
    if verbose not in (0, 1, 2, "auto"):
        raise ValueError(f'verbose must be 0, 1, 2 or "auto", not {verbose!r}')
    if sys.stdout is None:
        return 0
    can_redraw = "ipykernel" in sys.modules or getattr(sys.stdout, "isatty", bool)()
    return (1 if can_redraw else 2) if verbose == "auto" else int(verbose)


def _class_number(key: Any, numbers: dict[str, int]) -> int:
    """JSON makes strings of keys, and NumPy floats of labels."""
    if isinstance(key, str) and key in numbers:
        return numbers[key]
    try:
        number = float({"false": 0, "true": 1}.get(key, key))
    except ValueError:
        number = -1
    if not (number.is_integer() if number >= 0 else False) or number >= 2**24:
        raise ValueError(
            f"class_weight names the class {key!r}, which is no number from 0 or among {list(numbers)[:20]}"
        )
    return int(number)


def class_weights(class_weight: Any, classes: Sequence[str]) -> list[float]:
    """For classes 0, 1, ..."""
    if not hasattr(class_weight, "items"):
        raise TypeError(f"class_weight is a dict from classes to weights, not {type(class_weight).__name__}")
    numbers = {name: number for number, name in enumerate(classes)}
    weights: dict[int, float] = {}
    for key, weight in class_weight.items():
        if weights.setdefault(_class_number(key, numbers), float(weight)) != float(weight):
            raise ValueError(f"class_weight names the class {key!r} twice")
    return [weights.get(label, 1) for label in range(1 + max(weights, default=-1))]


def validation_samples(model: Model, given: Any) -> Dataset:
    if isinstance(given, Dataset):
        return given
    if not isinstance(given, list | tuple) or len(given) not in (1, 2, 3):
        raise ValueError("validation_data must be (x, y), (x, y, sample_weight) or a Dataset")
    return model._dataset(*given)._named([], [], getattr(given, "class_names", []))


def _refuse_beside_batches(**given: object) -> None:
    for name in (name for name, value in given.items() if value is not None):
        raise ValueError(f"a generator or PyDataset brings its own batches, so it takes no {name}")


def fit(
    model: Model, samples: tuple[Any, Any, Any], validation: Any, class_weight: Any, callbacks: Any, options: Any
) -> History:
    """`samples` are x, y and the sample weights, and `options` are FitOptions."""
    listeners, training = Listeners(callbacks, model), None
    if gives_batches(samples[0]):
        _refuse_beside_batches(
            y=samples[1], sample_weight=samples[2], validation_split=options.validation_split or None
        )
        training = Batches(samples[0], options.steps_per_epoch, training=True, shuffle=not options.no_shuffle)
        options.steps_per_epoch = training.steps
    data = model._dataset(*(parts_of(training.first()) if training else samples))
    if training and options.batch_size not in (0, len(data)):
        raise ValueError(f"batch_size is {options.batch_size}, but the data brings its own batches of {len(data)}")
    options.no_shuffle |= data._keeps_order
    weights = [] if class_weight is None else class_weights(class_weight, model.class_names or data.class_names)
    options.class_weights, options.class_weight_count = (c_double * len(weights))(*weights), len(weights)

    if validation is not None and not gives_batches(validation):
        validation = validation_samples(model, validation)
    if listeners.watch("test") and validation is None and options.validation_split:
        (data, validation), options.validation_split = data.split(options.validation_split), 0
    if isinstance(validation, Dataset) and listeners.watch("test"):
        size = options.validation_batch_size or validation._batch_size or options.batch_size or data._batch_size
        validation = Slices(validation, size)

    model.stop_training = False
    with interruptible() as call:
        listeners.join(options, call)
        if training:
            options.next_batch = training.for_library(model, call)
        if isinstance(validation, Dataset):
            options.validation_data = validation._handle
        elif validation is not None:
            held_out = Batches(validation, options.validation_steps)
            options.next_validation_batch = held_out.for_library(model, call, listeners)
        results = Handle("history").filled_by("model_fit", model._handle, data._handle, byref(options))
        model.history = history = listeners.history(results)
    return history


def evaluate(
    model: Model, samples: tuple[Any, Any, Any], batch_size: int, steps: int, callbacks: Any
) -> dict[str, float]:
    listeners, source = Listeners(callbacks, model).outside_fit(), samples[0]
    if gives_batches(source):
        _refuse_beside_batches(y=samples[1], sample_weight=samples[2])
    else:
        source = model._dataset(*samples)
        source = Slices(source, batch_size) if steps or listeners.watch("test") else source
    with interruptible() as call:
        if isinstance(source, Dataset):
            return last_row(
                Handle("history").filled_by("model_evaluate", model._handle, source._handle, c_int64(batch_size))
            )
        next_batch = Batches(source, steps).for_library(model, call, listeners)
        return last_row(Handle("history").filled_by("model_evaluate_batches", model._handle, next_batch, None))


def _predict_all(model: Model, x: Any, batch_size: int) -> list[NDArray[Any]]:
    arrays, names = ([], []) if isinstance(x, Dataset) else _matching.named_inputs(model, x)
    data = _dataset_of(arrays, [], [])._named(names, []) if names else x
    with interruptible():
        if isinstance(data, Dataset):
            return arrays_from("model_predict_dataset", model._handle, data._handle, c_int64(batch_size))
        inputs = Described(arrays)
        return arrays_from("model_predict", model._handle, *inputs.arguments, c_int64(batch_size))


def predict(model: Model, x: Any, batch_size: int, steps: int, callbacks: Any) -> list[NDArray[Any]]:
    if not (steps or callbacks or gives_batches(x)):
        return _predict_all(model, x, batch_size)
    listeners = Listeners(callbacks, model).outside_fit()
    source = x if gives_batches(x) else Slices(model._dataset(x), batch_size)
    parts = []
    listeners.tell("on_predict_begin", {})
    for step, batch in enumerate(Batches(source, steps)):
        listeners.tell("on_predict_batch_begin", step, {})
        parts.append(_predict_all(model, parts_of(batch)[0], WHOLE))
        listeners.tell("on_predict_batch_end", step, {"outputs": model._arranged("outputs", parts[-1])})
    listeners.tell("on_predict_end", {})
    return [np.concatenate(output) for output in zip(*parts, strict=True)]


def train_on_batch(model: Model, x: Any, y: Any, sample_weight: Any, class_weight: Any) -> dict[str, float]:
    data = model._dataset(x, y, sample_weight)
    if class_weight is not None:
        if sample_weight is not None or len(model.outputs) > 1:
            raise ValueError("class_weight needs a model with one output, and no sample_weight")
        labels, names = data._samples()[1], data.class_names
        labels = labels if labels.ndim == 1 else labels[..., 0] if labels.shape[-1] == 1 else labels.argmax(-1)
        known = model.class_names or names
        weights = dict(enumerate(class_weights(class_weight, known)))
        places = [known.index(name) if name in known else -1 for name in names]
        weigh = np.vectorize(lambda label: weights.get(places[label] if places else label, 1), [np.float32])
        data = model._dataset(x, y, weigh(np.rint(labels).astype(int)))
    return last_row(Handle("history").filled_by("model_train_on_batch", model._handle, data._handle))


def as_keras_gives(results: dict[str, float], return_dict: bool) -> Any:
    """The only result, a list of them, or the dict."""
    values = list(results.values())
    return results if return_dict else values[0] if len(values) == 1 else values
