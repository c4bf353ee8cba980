"""Layers, with Keras's names, arguments and defaults. Channels come last."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from . import _layer_options as _options
from . import _native
from ._arrays import arrays_from, as_array
from ._config import to_json
from ._frames import column_names
from ._interrupts import interruptible
from ._layer_options import Factor, Margins, Size
from ._sealed import Sealed
from .datasets import Dataset, _dataset_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Layer(Sealed):
    """Every layer also takes `name`, `trainable` and, if it is first, `input_shape`."""

    _keras_names = (
        *("__call__", "build", "call", "compute_mask", "compute_output_shape", "compute_output_spec"),
        *("activity_regularizer", "bias", "dtype", "embeddings", "kernel", "name", "trainable", "weights"),
    )
    _advice = "only trainable can change, so make a new layer, or write one of your own in C++"

    def __init__(self, class_name: str, /, **config: object) -> None:
        self._handle = _native.Handle("layer").filled_by("layer_create", _native.encode(class_name), to_json(config))
        self._refuse_shadowed_options()

    def _option_names(self) -> Collection[str]:
        return _description_of(self._handle)["config"] if hasattr(self, "_handle") else ()

    def __repr__(self) -> str:
        return f"<oribi.layers.{type(self).__name__} {self.name!r}>"

    @property
    def name(self) -> str:
        return _native.text("layer_name", self._handle)

    @property
    def trainable(self) -> bool:
        return bool(self.get_config()["trainable"])

    @trainable.setter
    def trainable(self, trainable: bool) -> None:
        _native.call("layer_set_trainable", self._handle, int(bool(trainable)))

    def get_config(self) -> dict[str, Any]:
        return dict(_description_of(self._handle)["config"])


class _Adaptable(Layer):
    def adapt(self, data: ArrayLike | Dataset) -> None:
        """Fits the layer to these samples, before or after it joins a model."""
        if isinstance(data, Dataset):
            samples = data
        else:
            array = as_array(data)
            samples = _dataset_of([array], [], [])._named([] if array.dtype.kind == "O" else column_names(data), [])
        with interruptible():
            _native.call("layer_adapt", self._handle, samples._handle)


def _description_of(handle: _native.Handle) -> Any:
    return json.loads(_native.text("layer_config", handle))


def _layer_of(handle: _native.Handle) -> Layer:
    layer: Layer = object.__new__(globals().get(_description_of(handle)["class_name"], Layer))
    layer._handle = handle
    return layer


class Input(Layer):
    """The first entry of a Sequential. `shape` is that of one sample; None leaves a length open."""

    def __init__(self, shape: Sequence[int | None], *, dtype: str | None = None, name: str | None = None) -> None:
        super().__init__("InputLayer", shape=shape, dtype=dtype, name=name)


# Dense and convolutions


class Dense(Layer):
    def __init__(self, units: int, activation: str | None = None, **options: Unpack[_options.Kernel]) -> None:
        super().__init__("Dense", units=units, activation=activation, **options)


class Conv1D(Layer):
    def __init__(
        self,
        filters: int,
        kernel_size: Size,
        strides: Size = 1,
        padding: str = "valid",
        **options: Unpack[_options.Conv],
    ) -> None:
        super().__init__(
            "Conv1D", filters=filters, kernel_size=kernel_size, strides=strides, padding=padding, **options
        )


class Conv2D(Layer):
    def __init__(
        self,
        filters: int,
        kernel_size: Size,
        strides: Size = 1,
        padding: str = "valid",
        **options: Unpack[_options.Conv],
    ) -> None:
        super().__init__(
            "Conv2D", filters=filters, kernel_size=kernel_size, strides=strides, padding=padding, **options
        )


class Conv2DTranspose(Layer):
    def __init__(
        self,
        filters: int,
        kernel_size: Size,
        strides: Size = 1,
        padding: str = "valid",
        **options: Unpack[_options.Transposed],
    ) -> None:
        super().__init__(
            "Conv2DTranspose", filters=filters, kernel_size=kernel_size, strides=strides, padding=padding, **options
        )


class DepthwiseConv2D(Layer):
    def __init__(
        self, kernel_size: Size, strides: Size = 1, padding: str = "valid", **options: Unpack[_options.Depthwise]
    ) -> None:
        super().__init__("DepthwiseConv2D", kernel_size=kernel_size, strides=strides, padding=padding, **options)


class SeparableConv2D(Layer):
    def __init__(
        self,
        filters: int,
        kernel_size: Size,
        strides: Size = 1,
        padding: str = "valid",
        **options: Unpack[_options.Separable],
    ) -> None:
        super().__init__(
            "SeparableConv2D", filters=filters, kernel_size=kernel_size, strides=strides, padding=padding, **options
        )


class Embedding(Layer):
    def __init__(self, input_dim: int, output_dim: int, **options: Unpack[_options.Embeddings]) -> None:
        super().__init__("Embedding", input_dim=input_dim, output_dim=output_dim, **options)


# Pooling and shapes


class _Pooling(Layer):
    _class_name: str

    def __init__(
        self,
        pool_size: Size = 2,
        strides: Size | None = None,
        padding: str = "valid",
        **options: Unpack[_options.Common],
    ) -> None:
        super().__init__(self._class_name, pool_size=pool_size, strides=strides, padding=padding, **options)


class MaxPooling1D(_Pooling):
    _class_name = "MaxPooling1D"


class MaxPooling2D(_Pooling):
    _class_name = "MaxPooling2D"


class AveragePooling1D(_Pooling):
    _class_name = "AveragePooling1D"


class AveragePooling2D(_Pooling):
    _class_name = "AveragePooling2D"


class GlobalMaxPooling1D(Layer):
    def __init__(self, *, keepdims: bool = False, **options: Unpack[_options.Common]) -> None:
        super().__init__("GlobalMaxPooling1D", keepdims=keepdims, **options)


class GlobalMaxPooling2D(Layer):
    def __init__(self, *, keepdims: bool = False, **options: Unpack[_options.Common]) -> None:
        super().__init__("GlobalMaxPooling2D", keepdims=keepdims, **options)


class GlobalAveragePooling1D(Layer):
    def __init__(self, *, keepdims: bool = False, **options: Unpack[_options.Common]) -> None:
        super().__init__("GlobalAveragePooling1D", keepdims=keepdims, **options)


class GlobalAveragePooling2D(Layer):
    def __init__(self, *, keepdims: bool = False, **options: Unpack[_options.Common]) -> None:
        super().__init__("GlobalAveragePooling2D", keepdims=keepdims, **options)


class ZeroPadding1D(Layer):
    def __init__(self, padding: Size = 1, **options: Unpack[_options.Common]) -> None:
        super().__init__("ZeroPadding1D", padding=padding, **options)


class ZeroPadding2D(Layer):
    def __init__(self, padding: Margins = 1, **options: Unpack[_options.Common]) -> None:
        super().__init__("ZeroPadding2D", padding=padding, **options)


class Cropping1D(Layer):
    def __init__(self, cropping: Size = 1, **options: Unpack[_options.Common]) -> None:
        super().__init__("Cropping1D", cropping=cropping, **options)


class Cropping2D(Layer):
    def __init__(self, cropping: Margins = 0, **options: Unpack[_options.Common]) -> None:
        super().__init__("Cropping2D", cropping=cropping, **options)


class UpSampling1D(Layer):
    def __init__(self, size: int = 2, **options: Unpack[_options.Common]) -> None:
        super().__init__("UpSampling1D", size=size, **options)


class UpSampling2D(Layer):
    def __init__(self, size: Size = 2, *, interpolation: str = "nearest", **options: Unpack[_options.Common]) -> None:
        super().__init__("UpSampling2D", size=size, interpolation=interpolation, **options)


class Resizing(Layer):
    def __init__(
        self, height: int, width: int, interpolation: str = "bilinear", **options: Unpack[_options.Resampling]
    ) -> None:
        super().__init__("Resizing", height=height, width=width, interpolation=interpolation, **options)


class CenterCrop(Layer):
    def __init__(self, height: int, width: int, **options: Unpack[_options.Common]) -> None:
        super().__init__("CenterCrop", height=height, width=width, **options)


class Reshape(Layer):
    def __init__(self, target_shape: Sequence[int], **options: Unpack[_options.Common]) -> None:
        super().__init__("Reshape", target_shape=target_shape, **options)


class Permute(Layer):
    def __init__(self, dims: Sequence[int], **options: Unpack[_options.Common]) -> None:
        super().__init__("Permute", dims=dims, **options)


class Flatten(Layer):
    def __init__(self, **options: Unpack[_options.Common]) -> None:
        super().__init__("Flatten", **options)


class Identity(Layer):
    def __init__(self, **options: Unpack[_options.Common]) -> None:
        super().__init__("Identity", **options)


# Normalization and preprocessing


class BatchNormalization(Layer):
    def __init__(
        self, axis: int = -1, momentum: float = 0.99, epsilon: float = 1e-3, **options: Unpack[_options.Moving]
    ) -> None:
        super().__init__("BatchNormalization", axis=axis, momentum=momentum, epsilon=epsilon, **options)


class LayerNormalization(Layer):
    def __init__(self, axis: Size = -1, epsilon: float = 1e-3, **options: Unpack[_options.Normalizing]) -> None:
        super().__init__("LayerNormalization", axis=axis, epsilon=epsilon, **options)


class Normalization(_Adaptable):
    def __init__(
        self,
        axis: Size | None = -1,
        mean: ArrayLike | None = None,
        variance: ArrayLike | None = None,
        invert: bool = False,
        **options: Unpack[_options.Common],
    ) -> None:
        super().__init__("Normalization", axis=axis, mean=mean, variance=variance, invert=invert, **options)


class Rescaling(Layer):
    def __init__(self, scale: ArrayLike, offset: ArrayLike = 0, **options: Unpack[_options.Common]) -> None:
        super().__init__("Rescaling", scale=scale, offset=offset, **options)


class TextVectorization(_Adaptable):
    def __init__(
        self,
        max_tokens: int | None = None,
        standardize: str | None = "lower_and_strip_punctuation",
        split: str | None = "whitespace",
        ngrams: Size | None = None,
        output_mode: str = "int",
        output_sequence_length: int | None = None,
        **options: Unpack[_options.Text],
    ) -> None:
        super().__init__(
            "TextVectorization",
            max_tokens=max_tokens,
            standardize=standardize,
            split=split,
            ngrams=ngrams,
            output_mode=output_mode,
            output_sequence_length=output_sequence_length,
            **options,
        )

    def get_vocabulary(self) -> list[str]:
        """The tokens, by their numbers."""
        return list(arrays_from("layer_vocabulary", self._handle)[0])


# Activations


class Activation(Layer):
    def __init__(self, activation: str, **options: Unpack[_options.Common]) -> None:
        super().__init__("Activation", activation=activation, **options)


class ReLU(Layer):
    def __init__(
        self,
        max_value: float | None = None,
        negative_slope: float = 0,
        threshold: float = 0,
        **options: Unpack[_options.Common],
    ) -> None:
        super().__init__("ReLU", max_value=max_value, negative_slope=negative_slope, threshold=threshold, **options)


class LeakyReLU(Layer):
    def __init__(self, negative_slope: float = 0.3, **options: Unpack[_options.Common]) -> None:
        super().__init__("LeakyReLU", negative_slope=negative_slope, **options)


class ELU(Layer):
    def __init__(self, alpha: float = 1, **options: Unpack[_options.Common]) -> None:
        super().__init__("ELU", alpha=alpha, **options)


class PReLU(Layer):
    def __init__(self, **options: Unpack[_options.Slopes]) -> None:
        super().__init__("PReLU", **options)


class Softmax(Layer):
    def __init__(self, axis: Size = -1, **options: Unpack[_options.Common]) -> None:
        super().__init__("Softmax", axis=axis, **options)


# Random layers, which act in training only


class Dropout(Layer):
    def __init__(
        self, rate: float, noise_shape: Sequence[int | None] | None = None, **options: Unpack[_options.Seeded]
    ) -> None:
        super().__init__("Dropout", rate=rate, noise_shape=noise_shape, **options)


class SpatialDropout1D(Layer):
    def __init__(self, rate: float, **options: Unpack[_options.Seeded]) -> None:
        super().__init__("SpatialDropout1D", rate=rate, **options)


class SpatialDropout2D(Layer):
    def __init__(self, rate: float, **options: Unpack[_options.Seeded]) -> None:
        super().__init__("SpatialDropout2D", rate=rate, **options)


class GaussianNoise(Layer):
    def __init__(self, stddev: float, **options: Unpack[_options.Seeded]) -> None:
        super().__init__("GaussianNoise", stddev=stddev, **options)


class RandomFlip(Layer):
    def __init__(self, mode: str = "horizontal_and_vertical", **options: Unpack[_options.Seeded]) -> None:
        super().__init__("RandomFlip", mode=mode, **options)


class RandomRotation(Layer):
    def __init__(self, factor: Factor, **options: Unpack[_options.Warp]) -> None:
        super().__init__("RandomRotation", factor=factor, **options)


class RandomZoom(Layer):
    def __init__(
        self, height_factor: Factor, width_factor: Factor | None = None, **options: Unpack[_options.Warp]
    ) -> None:
        super().__init__("RandomZoom", height_factor=height_factor, width_factor=width_factor, **options)


class RandomTranslation(Layer):
    def __init__(self, height_factor: Factor, width_factor: Factor, **options: Unpack[_options.Warp]) -> None:
        super().__init__("RandomTranslation", height_factor=height_factor, width_factor=width_factor, **options)


class RandomContrast(Layer):
    def __init__(
        self, factor: Factor, value_range: Sequence[float] = (0, 255), **options: Unpack[_options.Seeded]
    ) -> None:
        super().__init__("RandomContrast", factor=factor, value_range=value_range, **options)
