from __future__ import annotations

import json
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from ctypes import byref, c_double, c_size_t, sizeof
from pathlib import Path
from typing import Any, Literal, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _fitting, _matching, _native, _own_config, _trees
from . import layers as _layers
from ._arrays import Described, arrays_from, as_array
from ._computing import Computing
from ._config import to_json, whole_number
from ._fitting import WHOLE, as_keras_gives, count_or_zero
from ._history import History
from ._host import compute, objects
from ._layer import Layer, description_of
from ._matching import Arrays
from ._native import Handle, StrPath
from ._symbolic import Input, Symbolic, flattened, node_list, one_or_list
from ._tensor import Tensor, has_values, tensors_in
from ._training import Training
from .callbacks import Callback
from .datasets import Dataset, _dataset_of
from .utils import PyDataset

# Or a generator or PyDataset, whose batches are x, (x, y) or (x, y, sample_weight).
Data = Arrays | Dataset | PyDataset | Iterable[Any]
Shape = tuple[int | None, ...]


_NOT_PICKLED = {
    *("_added", "_body", "_compilation", "_compiled_for", "_handle", "_has_run_build", "_kept", "_made_with"),
    *("_number", "_outputs", "_parts", "_seen", "_settings"),
}


def layer_of(handle: Handle) -> Any:
    """The layer or model that a layer of the library is."""
    known, models = compute("identify", [handle])
    if known["object"] is not None:
        return objects[known["object"]]
    if models:
        models[0].owners = handle.owners
        return _model_of(models[0])
    layer: Layer = object.__new__(getattr(_layers, description_of(handle)["class_name"], Layer))
    layer._handle = handle
    return layer


class Model(Training):
    """Layers that train, predict and are saved together: those that lead from `inputs` to `outputs`. Either is a
    Symbolic, or a list or dict of them, and may come from inside another model, whose layers it then shares.

    A subclass may give neither, and hold its layers as attributes. It then has a `call`, a `train_step` or both.

    Many threads may predict with it at once, while nothing changes it.
    """

    _keras_names = (
        *("make_predict_function", "make_test_function", "make_train_function", "predict_step", "reset_metrics"),
        *("jit_compile", "run_eagerly", "steps_per_execution"),
    )
    _advice = "use compile, set_weights and a layer's arguments"
    _seen: Any = None  # Zeros like the first inputs of a subclass, if they came before any data.

    def __init__(self, inputs: object = None, outputs: object = None, name: str | None = None, **options: Any) -> None:
        if inputs is None and outputs is None and type(self) is not Model:
            self._make_body(name=name, **options)
            (handle,) = compute("model_around", [self._own_body()])[1]
            handle.owners = self._own_body().owners
            self._adopt(handle)
            return
        self._refuse_overrides(("build", "call", "compute_mask"))
        if options.keys() - {"trainable"}:
            raise TypeError(f"Model got arguments that oribi does not implement: {sorted(options)}")
        ends = {"inputs": inputs, "outputs": outputs}
        keys = {kind: sorted(given) for kind, given in ends.items() if isinstance(given, Mapping)}
        arguments = (*node_list(flattened(inputs)), *node_list(flattened(outputs)), _native.encode(name or ""))
        handle = Handle("model").filled_by("model_create_functional", *arguments)
        _native.call("model_set_keys", handle, to_json(keys))
        self._adopt(handle)
        if not options.get("trainable", True):
            self.trainable = False

    def _adopt(self, handle: Handle) -> None:
        self._handle = handle
        self._keys: dict[str, list[str]] = json.loads(_native.text("model_keys", handle))
        self._compilation = object()  # Stands for its optimizer's state.
        self.history: History | None = None  # Of the last `fit`, even if that was interrupted.
        self.stop_training = False  # A LambdaCallback may set it.

    def __repr__(self) -> str:
        return f"<oribi.{type(self).__name__} {self.name!r} of {len(self.layers)} layers>"

    def __call__(self, *inputs: object, **arguments: object) -> Any:
        """Gives its outputs. On a Symbolic, that makes it a step of a functional model, which shares its weights."""
        if self._body is not None:
            result = self._call_own(inputs, arguments)
            if self._seen is None and len(inputs) == 1 and _trees.leaves_in(inputs, has_values):
                template = _trees.split(inputs[0], has_values, found := list[Any]())
                self._seen = _trees.join(
                    template, [np.zeros((1, *one.shape[1:]), one.dtype) for one in tensors_in(found)]
                )
            return result
        ordered = [_matching.in_order(self, "input", one) if isinstance(one, Mapping) else one for one in inputs]
        return self._arranged("outputs", self._call(ordered, arguments))

    def _layer_handle(self) -> Handle:
        if self._body is None and "_handle" in vars(self):
            return Handle("layer").filled_by("model_as_layer", self._handle)
        return super()._layer_handle()

    def _whole(self) -> Handle:
        """The library's model, told of all that a subclass has gained."""
        if self._body is not None:
            self._layer_handle()
            if self._seen is not None:
                self._build_for(self._seen)
        return self._handle

    def _build_for(self, x: Any) -> None:
        """A subclass takes its inputs from its first data."""
        if self._body is None or self._has_inputs():
            return
        self._keys["inputs"] = sorted(x) if isinstance(x, Mapping) else []
        if not isinstance(x, Dataset):
            is_several = isinstance(x, Mapping) or (isinstance(x, list | tuple) and all(map(has_values, x)))
            x = _dataset_of([as_array(one) for one in (_trees.leaves_in(x, has_values) if is_several else [x])], [], [])
        self._layer_handle()
        compute("build", [self._handle, x._handle])
        self._keys["outputs"] = list(self._outputs.get("dict", ()))
        _native.call("model_set_keys", self._handle, to_json(self._keys))

    def build(self, input_shape: Any) -> None:
        if self._body is None:
            super().build(input_shape)
        elif not self._has_run_build and type(self).build is Model.build:
            shapes = input_shape if isinstance(input_shape[0], list | tuple) else [input_shape]
            self._build_for([np.zeros((1, *shape[1:]), np.float32) for shape in shapes])

    def get_config(self) -> dict[str, Any]:
        """The arguments of a subclass."""
        self._own_body()
        return self._config_of_own(Model)

    def _arranged(self, kind: str, items: Sequence[Any]) -> Any:
        """As the model's inputs or outputs were given."""
        keys = self._keys[kind]
        return dict(zip(keys, items, strict=True)) if keys else one_or_list(items)

    def _tensors(self, kind: str) -> list[Symbolic]:
        indices = range(_native.count(f"model_{kind}_count", self._handle))
        return [Symbolic(Handle("node").filled_by(f"model_{kind}", self._handle, c_size_t(i))) for i in indices]

    def _can_set(self, name: str) -> bool:
        return name in ("history", "stop_training") or super()._can_set(name)

    def _as_layer(self) -> Layer:
        layer: Layer = object.__new__(Layer)
        layer._handle = self._layer_handle()
        return layer

    def _ends(self, kind: str) -> list[_native.Array]:
        ends = [_native.Array() for _ in range(_native.count(f"model_{kind}_count", self._handle))]
        for i, end in enumerate(ends):
            _native.call(f"model_{kind}_shape", self._handle, c_size_t(i), byref(end))
        return ends

    def _shapes(self, kind: str) -> Shape | list[Shape]:
        shapes = [tuple(None if size < 0 else size for size in end.shape[: end.rank]) for end in self._ends(kind)]
        return shapes[0] if len(shapes) == 1 else shapes

    def _dataset(self, x: Arrays | Dataset, y: Arrays | None = None, weights: Arrays | None = None) -> Dataset:
        self._whole()
        self._build_for(x)
        self._finish_compile()
        return _matching.samples_for(self, x, y, weights)

    @property
    def name(self) -> str:
        return self._as_layer().name

    @property
    def layers(self) -> list[Any]:
        """Layers and models."""
        if self._body is not None:
            self._layer_handle()
            return list(self._parts.values())
        indices = range(_native.count("model_layer_count", self._handle))
        return [layer_of(Handle("layer").filled_by("model_layer", self._handle, c_size_t(i))) for i in indices]

    def get_layer(self, name: str | None = None, index: int | None = None) -> Any:
        """By its name, or by its place in `layers`, which has no inputs."""
        if index is not None and name is None:
            return self.layers[index]
        if name is None or index is not None:
            raise ValueError("get_layer takes a name or an index")
        for part in self.layers if self._body is not None else ():
            if part.name == name:
                return part
        return layer_of(Handle("layer").filled_by("model_get_layer", self._handle, _native.encode(name)))

    @property
    def inputs(self) -> list[Symbolic]:
        return self._tensors("input")

    @property
    def outputs(self) -> list[Symbolic]:
        return self._tensors("output")

    @property
    def input(self) -> Any:
        """One Symbolic, or a list or dict of them."""
        return self._arranged("inputs", self.inputs)

    @property
    def output(self) -> Any:
        return self._arranged("outputs", self.outputs)

    @property
    def output_names(self) -> list[str]:
        """Those of the layers that make the outputs, or their keys. They start the names in the logs."""
        return _native.names("model_output", self._handle)

    @property
    def trainable(self) -> bool:
        return self._as_layer().trainable

    @trainable.setter
    def trainable(self, trainable: bool) -> None:
        self._as_layer().trainable = trainable

    @property
    def input_shape(self) -> Shape | list[Shape]:
        return self._shapes("input")

    @property
    def output_shape(self) -> Shape | list[Shape]:
        return self._shapes("output")

    @property
    def device(self) -> str:
        return _native.text("model_device", self._handle)

    @property
    def class_names(self) -> list[str]:
        """What labels 0, 1, ... mean; may be empty. They are a part of the signature."""
        return _native.names("model_class", self._handle)

    @class_names.setter
    def class_names(self, names: Iterable[object] | None) -> None:
        if isinstance(names, str):
            raise TypeError(f"class_names is a list of names, not the string {names!r}")
        texts = [] if names is None else [str(name) for name in names]
        _native.call("model_set_class_names", self._handle, *_native.texts(texts))

    @property
    def signature(self) -> dict[str, Any]:
        """A copy of what it knows of its data: "class_names", "target_columns", and for each of its "inputs" the
        "columns", "resizing" and "preprocessing". Set it to None for a new task."""
        known: dict[str, Any] | None = json.loads(_native.text("model_signature", self._handle))
        return known or {"inputs": [], "target_columns": [], "class_names": []}

    @signature.setter
    def signature(self, nothing: None) -> None:
        if nothing is not None:
            raise ValueError("a signature comes from fit, and can only be set to None; class_names can be set")
        _native.call("model_clear_signature", self._handle)

    def summary(self, *, print_fn: Callable[[str], object] = print) -> None:
        """Prints a table of the layers."""
        print_fn(_native.text("model_summary", self._whole()).removesuffix("\n"))

    def reset_state(self) -> None:
        """Sets what its stateful layers carry from batch to batch to zeros."""
        self._as_layer().reset_state()

    def get_weights(self) -> list[NDArray[Any]]:
        """Copies, in Keras's order."""
        return arrays_from("model_get_weights", self._whole())

    def set_weights(self, weights: Iterable[ArrayLike]) -> None:
        described = Described([as_array(weight) for weight in weights])
        _native.call("model_set_weights", self._whole(), *described.arguments)

    def save(self, filepath: StrPath) -> None:
        """Writes .safetensors, or .keras or .onnx if the name ends so. If it fails, an older file stays whole."""
        _native.call("model_save", self._whole(), _native.encode(filepath))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a copy holds what `save` writes, the history, and other attributes of a subclass."""
        with tempfile.TemporaryDirectory() as folder:
            self.save(file := Path(folder, "model"))
            saved = file.read_bytes()
        # Those that hold layers are made again with the model.
        is_part = lambda one: isinstance(one, Computing | Tensor)  # noqa: E731
        kept = {name: value for name, value in vars(self).items() if name not in _NOT_PICKLED}
        state = {
            name: value for name, value in kept.items() if self._body is None or not _trees.leaves_in(value, is_part)
        }
        own = [*self._handle.owners, *(self._parts.values() if self._body is not None else ())]
        classes = {one._type_name: type(one) for one in own if isinstance(one, Computing) and one._body is not None}
        return _unpickled, (type(self), saved, classes), state

    def save_weights(self, filepath: StrPath) -> None:
        _native.call("model_save_weights", self._whole(), _native.encode(filepath))

    def load_weights(self, filepath: StrPath) -> None:
        _native.call("model_load_weights", self._whole(), _native.encode(filepath))

    def set_learning_rate(self, rate: float) -> None:
        """It takes effect at once, from a callback too."""
        self._finish_compile()
        _native.call("model_set_learning_rate", self._whole(), c_double(rate))

    def fit(
        self,
        x: Data,
        y: Arrays | None = None,
        batch_size: int | None = None,
        epochs: int = 1,
        verbose: int | Literal["auto"] = "auto",
        callbacks: Iterable[Callback] | None = None,
        validation_split: float = 0.0,
        validation_data: Data | None = None,
        shuffle: bool = True,
        class_weight: Mapping[int, float] | Mapping[str, float] | None = None,
        sample_weight: Arrays | None = None,
        initial_epoch: int = 0,
        steps_per_epoch: int | None = None,
        validation_steps: int | None = None,
        validation_batch_size: int | None = None,
        *,
        resume: bool = False,
    ) -> History:
        """Trains as Keras does. `validation_data` is (x, y), (x, y, sample_weight), a Dataset or a generator.

        Ctrl-C raises KeyboardInterrupt between two steps. The same call with `resume=True` goes on exactly from there.
        """
        options = _native.FitOptions(
            struct_size=sizeof(_native.FitOptions),
            batch_size=count_or_zero("batch_size", batch_size),
            epochs=whole_number("epochs", epochs, 1),
            initial_epoch=whole_number("initial_epoch", initial_epoch, 0),
            validation_split=validation_split,
            no_shuffle=not shuffle,
            resume=bool(resume),
            verbose=_fitting.verbosity(verbose),
            steps_per_epoch=count_or_zero("steps_per_epoch", steps_per_epoch),
            validation_steps=count_or_zero("validation_steps", validation_steps),
            validation_batch_size=count_or_zero("validation_batch_size", validation_batch_size),
        )
        return _fitting.fit(self, (x, y, sample_weight), validation_data, class_weight, callbacks, options)

    @overload
    def evaluate(
        self,
        x: Data,
        y: Arrays | None = ...,
        batch_size: int | None = ...,
        verbose: object = ...,
        sample_weight: Arrays | None = ...,
        steps: int | None = ...,
        callbacks: Iterable[Callback] | None = ...,
        *,
        return_dict: Literal[True],
    ) -> dict[str, float]: ...

    @overload
    def evaluate(
        self,
        x: Data,
        y: Arrays | None = ...,
        batch_size: int | None = ...,
        verbose: object = ...,
        sample_weight: Arrays | None = ...,
        steps: int | None = ...,
        callbacks: Iterable[Callback] | None = ...,
        *,
        return_dict: bool = ...,
    ) -> Any: ...

    def evaluate(
        self,
        x: Data,
        y: Arrays | None = None,
        batch_size: int | None = None,
        verbose: object = 0,
        sample_weight: Arrays | None = None,
        steps: int | None = None,
        callbacks: Iterable[Callback] | None = None,
        *,
        return_dict: bool = False,
    ) -> Any:
        """As in Keras: the loss, a list of it and the metrics, or a dict. It prints nothing, whatever `verbose` is."""
        sizes = count_or_zero("batch_size", batch_size), count_or_zero("steps", steps)
        return as_keras_gives(_fitting.evaluate(self, (x, y, sample_weight), *sizes, callbacks), return_dict)

    def metric_result(self, name: str) -> NDArray[Any] | Any:
        """A result of the last evaluation or epoch, whole: the logs have only the mean of several values."""
        return arrays_from("model_metric_result", self._handle, _native.encode(name))[0][()]

    def predict(
        self,
        x: Data,
        batch_size: int | None = None,
        verbose: object = 0,
        steps: int | None = None,
        callbacks: Iterable[Callback] | None = None,
    ) -> NDArray[Any] | Any:
        """An array with a row for each sample, or a list or dict of them for several outputs. It prints nothing."""
        sizes = count_or_zero("batch_size", batch_size), count_or_zero("steps", steps)
        return self._arranged("outputs", _fitting.predict(self, x, *sizes, callbacks))

    def train_on_batch(
        self,
        x: Arrays,
        y: Arrays | None = None,
        sample_weight: Arrays | None = None,
        class_weight: Mapping[int, float] | Mapping[str, float] | None = None,
        return_dict: bool = False,
    ) -> Any:
        """One update. It gives that batch's results, as `evaluate` does."""
        return as_keras_gives(_fitting.train_on_batch(self, x, y, sample_weight, class_weight), return_dict)

    def test_on_batch(
        self, x: Arrays, y: Arrays | None = None, sample_weight: Arrays | None = None, return_dict: bool = False
    ) -> Any:
        return self.evaluate(x, y, WHOLE, sample_weight=sample_weight, return_dict=return_dict)

    def predict_on_batch(self, x: Arrays) -> NDArray[Any] | Any:
        return self.predict(x, WHOLE)

    def input_gradients(self, x: Arrays, upstream: Arrays) -> NDArray[Any] | Any:
        """The gradient of `(predict(x) * upstream).sum()` by the batch x, arranged as the inputs are.

        It is by what the layers get: after any resizing and preprocessing of the signature.
        """
        inputs = Described(_matching.arrays_for(self, "input", x))
        weights = Described(_matching.arrays_for(self, "output", upstream))
        gradients = arrays_from("model_input_gradients", self._handle, *inputs.arguments, *weights.arguments)
        return self._arranged("inputs", gradients)


class Sequential(Model):
    """A plain stack of layers. Without an `Input` first, it takes its shape from the first data."""

    def __init__(self, layers: Iterable[Input | Layer | Model] | None = None, *, name: str | None = None) -> None:
        self._refuse_overrides(("build", "call", "compute_mask"))
        self._adopt(Handle("model").filled_by("model_create_sequential", None, _native.encode(name or "")))
        for layer in layers or []:
            self.add(layer)

    def add(self, layer: Input | Layer | Model) -> None:
        """A model may be added too, and then shares its weights with this one."""
        if not isinstance(layer, Input | Computing):
            raise TypeError(f"a model takes layers from oribi.layers and other models, not {layer!r}")
        added = layer._handle if isinstance(layer, Input) else layer._layer_handle()
        _native.call("model_add", self._handle, added)
        self._handle.owners |= added.owners


def _model_of(handle: Handle) -> Model:
    model: Model = object.__new__(Model)
    model._adopt(handle)
    return model


def _loaded(handle: Handle) -> Model:
    """That of a subclass has been made as its only layer."""
    model = _model_of(handle)
    inner = model.layers if handle.owners else []
    if len(inner) != 1 or not isinstance(inner[0], Model) or inner[0]._body is None or inner[0].name != model.name:
        return model
    inner[0]._adopt(handle)
    return inner[0]


def _unpickled(kind: type[Model], saved: bytes, classes: dict[str, type]) -> Model:
    with _own_config.preferring(classes):
        model = _loaded(Handle("model").filled_by("model_load_memory", saved, c_size_t(len(saved))))
    model.__class__ = kind
    return model


def load_model(filepath: StrPath, custom_objects: Mapping[str, type] | None = None) -> Model:
    """Reads oribi's .safetensors, Keras's .keras and .h5, or .onnx, onto the default device.

    A layer of your own is found by the name of its class, once that is defined, or by its key in `custom_objects`.
    """
    given = (custom_objects or {}).items()  # Losses and metrics among them go to `compile`.
    with _own_config.preferring(
        {name: one for name, one in given if isinstance(one, type) and issubclass(one, Computing)}
    ):
        return _loaded(Handle("model").filled_by("model_load", _native.encode(filepath)))


def clone_model(model: Model) -> Model:
    """One of the same layers, with new weights, and not compiled."""
    model._whole()
    return cast("Model", layer_of(compute("clone", [model._layer_handle()])[1][0]))
