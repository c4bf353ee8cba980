"""Nets that were trained on ImageNet, and a recipe that teaches them other classes.

Each takes pixels from 0 to 255 in RGB and scales them itself, so there is no `preprocess_input`.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from ctypes import byref, sizeof
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

from numpy.typing import ArrayLike

from . import _native
from ._config import to_json
from ._interrupts import interruptible
from ._model import Model, Sequential, _model_of
from ._native import Handle, StrPath
from .datasets import Dataset

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Options(TypedDict, total=False):
    include_top: bool
    weights: StrPath | None
    input_shape: Sequence[int | None] | None
    pooling: Literal["avg", "max", "token"] | None
    classes: int
    classifier_activation: str | None
    verbose: bool


def create(name: str, **options: Unpack[_Options]) -> Model:
    """A net by its name, such as "resnet50". `weights` is "imagenet", None for random ones, or a file or folder."""
    if options.get("classifier_activation", "") is None:
        options["classifier_activation"] = "linear"
    options["verbose"] = bool(options.get("verbose", True))
    with interruptible():
        return _model_of(Handle("model").filled_by("application_create", _native.encode(name), to_json(options)))


def ResNet18(**options: Unpack[_Options]) -> Model:
    return create("resnet18", **options)


def ResNet50(**options: Unpack[_Options]) -> Model:
    return create("resnet50", **options)


def MobileNetV2(**options: Unpack[_Options]) -> Model:
    return create("mobilenet_v2", **options)


def MobileNetV3Small(**options: Unpack[_Options]) -> Model:
    return create("mobilenet_v3_small", **options)


def MobileNetV3Large(**options: Unpack[_Options]) -> Model:
    return create("mobilenet_v3_large", **options)


def EfficientNetB0(**options: Unpack[_Options]) -> Model:
    return create("efficientnet_b0", **options)


def VGG16(**options: Unpack[_Options]) -> Model:
    return create("vgg16", **options)


def ViTB16(**options: Unpack[_Options]) -> Model:
    return create("vit_b16", **options)


class _Recipe(TypedDict, total=False):
    image_size: int | Sequence[int] | None
    epochs: int
    batch_size: int | None
    learning_rate: float | None
    validation_split: float
    augment: bool
    weights: StrPath | None


class FineTuning(NamedTuple):
    """What is left to do is `model.fit(data, **fit)`, with any further arguments."""

    model: Model
    data: Dataset
    fit: dict[str, Any]


def prepare_fine_tuning(
    base: StrPath | Model,
    x: ArrayLike | Dataset,
    y: ArrayLike | None = None,
    *,
    verbose: int | Literal["auto"] = "auto",
    **recipe: Unpack[_Recipe],
) -> FineTuning:
    """Puts a new head on a net's name, a model's file or a model, and trains it on the features of these pictures."""
    if isinstance(x, str | os.PathLike):
        raise TypeError("fine-tuning takes pictures, such as datasets.image_folder(path), and not a path")
    if others := recipe.keys() - _Recipe.__annotations__.keys():
        raise TypeError(f"the recipe has no option {min(others)}; give it to fit, after prepare_fine_tuning")
    pictures = Sequential()._dataset(x, y)
    source = (None, base._handle) if isinstance(base, Model) else (_native.encode(base), None)
    options = to_json({**recipe, "verbose": verbose != 0})
    plan, data = _native.FitOptions(struct_size=sizeof(_native.FitOptions)), Handle("dataset", keep=pictures)
    with interruptible():
        handle = Handle("model").filled_by(
            "prepare_fine_tuning", *source, pictures._handle, options, byref(plan), byref(data)
        )
    fit = {key: getattr(plan, key) for key in ("epochs", "batch_size", "validation_split")}
    return FineTuning(_model_of(handle), Dataset(data), {**fit, "verbose": verbose})


def fine_tune(
    base: StrPath | Model,
    x: ArrayLike | Dataset,
    y: ArrayLike | None = None,
    *,
    verbose: int | Literal["auto"] = "auto",
    **recipe: Unpack[_Recipe],
) -> Model:
    """That, and then the `fit`, whose results are the model's `history`."""
    model, data, fit = prepare_fine_tuning(base, x, y, verbose=verbose, **recipe)
    model.fit(data, **fit)
    return model
