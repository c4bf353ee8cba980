# Generated from layers/table/table.cpp by the target generate_layers. Do not edit.
# fmt: off
"""Layers, with Keras's names, arguments and defaults. Channels come last."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from ._layer import Adaptable, Cell, Common, Factor, Initializer, Margins, Penalty, Size, Vectorizing, Wrapper
from ._layer import Lambda as Lambda
from ._layer import Layer as Layer
from ._symbolic import Input as Input
from .constraints import Constraint

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._model import Model


class Dense(Layer):
    """`activation(x * kernel + bias)`, over the last axis.

    Args:
        units: The length of the output's last axis.
        activation: The name of a function for the result.
        use_bias: Whether to learn a bias.
        kernel_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        kernel_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, units: int, activation: str | None = "linear", *, use_bias: bool = True,
                 kernel_initializer: Initializer = "glorot_uniform", bias_initializer: Initializer = "zeros",
                 kernel_regularizer: Penalty = None, bias_regularizer: Penalty = None,
                 kernel_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("Dense", units=units, activation=activation, use_bias=use_bias,
                         kernel_initializer=kernel_initializer, bias_initializer=bias_initializer,
                         kernel_regularizer=kernel_regularizer, bias_regularizer=bias_regularizer,
                         kernel_constraint=kernel_constraint, bias_constraint=bias_constraint, **options)


class Conv1D(Layer):
    """A convolution over sequences.

    Args:
        filters: The number of output channels.
        kernel_size: The size of a window.
        strides: The step between windows.
        padding: With `"causal"`, no output depends on a later step. One of `"valid"`, `"same"`, `"causal"`.
        dilation_rate: The step between a window's cells.
        groups: Each group of filters sees only its own share of the channels.
        activation: The name of a function for the result.
        use_bias: Whether to learn a bias.
        kernel_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        kernel_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, filters: int, kernel_size: Size, strides: Size = 1, padding: str = "valid", *,
                 dilation_rate: Size = 1, groups: int = 1, activation: str | None = "linear", use_bias: bool = True,
                 kernel_initializer: Initializer = "glorot_uniform", bias_initializer: Initializer = "zeros",
                 kernel_regularizer: Penalty = None, bias_regularizer: Penalty = None,
                 kernel_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("Conv1D", filters=filters, kernel_size=kernel_size, strides=strides, padding=padding,
                         dilation_rate=dilation_rate, groups=groups, activation=activation, use_bias=use_bias,
                         kernel_initializer=kernel_initializer, bias_initializer=bias_initializer,
                         kernel_regularizer=kernel_regularizer, bias_regularizer=bias_regularizer,
                         kernel_constraint=kernel_constraint, bias_constraint=bias_constraint, **options)


class Conv2D(Layer):
    """A convolution over images.

    Args:
        filters: The number of output channels.
        kernel_size: The size of a window. A number, or a height and a width.
        strides: The step between windows. A number, or a height and a width.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        dilation_rate: The step between a window's cells. A number, or a height and a width.
        groups: Each group of filters sees only its own share of the channels.
        activation: The name of a function for the result.
        use_bias: Whether to learn a bias.
        kernel_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        kernel_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, filters: int, kernel_size: Size, strides: Size = 1, padding: str = "valid", *,
                 dilation_rate: Size = 1, groups: int = 1, activation: str | None = "linear", use_bias: bool = True,
                 kernel_initializer: Initializer = "glorot_uniform", bias_initializer: Initializer = "zeros",
                 kernel_regularizer: Penalty = None, bias_regularizer: Penalty = None,
                 kernel_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("Conv2D", filters=filters, kernel_size=kernel_size, strides=strides, padding=padding,
                         dilation_rate=dilation_rate, groups=groups, activation=activation, use_bias=use_bias,
                         kernel_initializer=kernel_initializer, bias_initializer=bias_initializer,
                         kernel_regularizer=kernel_regularizer, bias_regularizer=bias_regularizer,
                         kernel_constraint=kernel_constraint, bias_constraint=bias_constraint, **options)


class Conv3D(Layer):
    """A convolution over volumes.

    Args:
        filters: The number of output channels.
        kernel_size: The size of a window. A number, or a depth, a height and a width.
        strides: The step between windows. A number, or a depth, a height and a width.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        dilation_rate: The step between a window's cells. A number, or a depth, a height and a width.
        groups: Each group of filters sees only its own share of the channels.
        activation: The name of a function for the result.
        use_bias: Whether to learn a bias.
        kernel_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        kernel_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, filters: int, kernel_size: Size, strides: Size = 1, padding: str = "valid", *,
                 dilation_rate: Size = 1, groups: int = 1, activation: str | None = "linear", use_bias: bool = True,
                 kernel_initializer: Initializer = "glorot_uniform", bias_initializer: Initializer = "zeros",
                 kernel_regularizer: Penalty = None, bias_regularizer: Penalty = None,
                 kernel_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("Conv3D", filters=filters, kernel_size=kernel_size, strides=strides, padding=padding,
                         dilation_rate=dilation_rate, groups=groups, activation=activation, use_bias=use_bias,
                         kernel_initializer=kernel_initializer, bias_initializer=bias_initializer,
                         kernel_regularizer=kernel_regularizer, bias_regularizer=bias_regularizer,
                         kernel_constraint=kernel_constraint, bias_constraint=bias_constraint, **options)


class Conv1DTranspose(Layer):
    """The transpose of a convolution over sequences.

    Args:
        filters: The number of output channels.
        kernel_size: The size of a window.
        strides: The step between windows.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        output_padding: Steps to add at the end; less than the strides.
        dilation_rate: The step between a window's cells.
        activation: The name of a function for the result.
        use_bias: Whether to learn a bias.
        kernel_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        kernel_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, filters: int, kernel_size: Size, strides: Size = 1, padding: str = "valid", *,
                 output_padding: Size | None = None, dilation_rate: Size = 1, activation: str | None = "linear",
                 use_bias: bool = True, kernel_initializer: Initializer = "glorot_uniform",
                 bias_initializer: Initializer = "zeros", kernel_regularizer: Penalty = None,
                 bias_regularizer: Penalty = None, kernel_constraint: Constraint | str | None = None,
                 bias_constraint: Constraint | str | None = None, **options: Unpack[Common]) -> None:
        super().__init__("Conv1DTranspose", filters=filters, kernel_size=kernel_size, strides=strides, padding=padding,
                         output_padding=output_padding, dilation_rate=dilation_rate, activation=activation,
                         use_bias=use_bias, kernel_initializer=kernel_initializer, bias_initializer=bias_initializer,
                         kernel_regularizer=kernel_regularizer, bias_regularizer=bias_regularizer,
                         kernel_constraint=kernel_constraint, bias_constraint=bias_constraint, **options)


class Conv2DTranspose(Layer):
    """The transpose of a convolution. With the padding `"same"`, it multiplies the size by the strides.

    Args:
        filters: The number of output channels.
        kernel_size: The size of a window. A number, or a height and a width.
        strides: The step between windows. A number, or a height and a width.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        output_padding: Cells to add at the bottom and right; less than the strides.
        dilation_rate: The step between a window's cells. A number, or a height and a width.
        activation: The name of a function for the result.
        use_bias: Whether to learn a bias.
        kernel_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        kernel_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, filters: int, kernel_size: Size, strides: Size = 1, padding: str = "valid", *,
                 output_padding: Size | None = None, dilation_rate: Size = 1, activation: str | None = "linear",
                 use_bias: bool = True, kernel_initializer: Initializer = "glorot_uniform",
                 bias_initializer: Initializer = "zeros", kernel_regularizer: Penalty = None,
                 bias_regularizer: Penalty = None, kernel_constraint: Constraint | str | None = None,
                 bias_constraint: Constraint | str | None = None, **options: Unpack[Common]) -> None:
        super().__init__("Conv2DTranspose", filters=filters, kernel_size=kernel_size, strides=strides, padding=padding,
                         output_padding=output_padding, dilation_rate=dilation_rate, activation=activation,
                         use_bias=use_bias, kernel_initializer=kernel_initializer, bias_initializer=bias_initializer,
                         kernel_regularizer=kernel_regularizer, bias_regularizer=bias_regularizer,
                         kernel_constraint=kernel_constraint, bias_constraint=bias_constraint, **options)


class DepthwiseConv1D(Layer):
    """Convolves each channel of a sequence by itself.

    Args:
        kernel_size: The size of a window.
        strides: The step between windows.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        depth_multiplier: The number of filters for each channel.
        dilation_rate: The step between a window's cells.
        activation: The name of a function for the result.
        use_bias: Whether to learn a bias.
        depthwise_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        depthwise_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        depthwise_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, kernel_size: Size, strides: Size = 1, padding: str = "valid", *, depth_multiplier: int = 1,
                 dilation_rate: Size = 1, activation: str | None = "linear", use_bias: bool = True,
                 depthwise_initializer: Initializer = "glorot_uniform", bias_initializer: Initializer = "zeros",
                 depthwise_regularizer: Penalty = None, bias_regularizer: Penalty = None,
                 depthwise_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("DepthwiseConv1D", kernel_size=kernel_size, strides=strides, padding=padding,
                         depth_multiplier=depth_multiplier, dilation_rate=dilation_rate, activation=activation,
                         use_bias=use_bias, depthwise_initializer=depthwise_initializer,
                         bias_initializer=bias_initializer, depthwise_regularizer=depthwise_regularizer,
                         bias_regularizer=bias_regularizer, depthwise_constraint=depthwise_constraint,
                         bias_constraint=bias_constraint, **options)


class DepthwiseConv2D(Layer):
    """Convolves each channel by itself.

    Args:
        kernel_size: The size of a window. A number, or a height and a width.
        strides: The step between windows. A number, or a height and a width.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        depth_multiplier: The number of filters for each channel.
        dilation_rate: The step between a window's cells. A number, or a height and a width.
        activation: The name of a function for the result.
        use_bias: Whether to learn a bias.
        depthwise_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        depthwise_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        depthwise_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, kernel_size: Size, strides: Size = 1, padding: str = "valid", *, depth_multiplier: int = 1,
                 dilation_rate: Size = 1, activation: str | None = "linear", use_bias: bool = True,
                 depthwise_initializer: Initializer = "glorot_uniform", bias_initializer: Initializer = "zeros",
                 depthwise_regularizer: Penalty = None, bias_regularizer: Penalty = None,
                 depthwise_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("DepthwiseConv2D", kernel_size=kernel_size, strides=strides, padding=padding,
                         depth_multiplier=depth_multiplier, dilation_rate=dilation_rate, activation=activation,
                         use_bias=use_bias, depthwise_initializer=depthwise_initializer,
                         bias_initializer=bias_initializer, depthwise_regularizer=depthwise_regularizer,
                         bias_regularizer=bias_regularizer, depthwise_constraint=depthwise_constraint,
                         bias_constraint=bias_constraint, **options)


class SeparableConv1D(Layer):
    """A depthwise convolution over sequences, then a product that mixes the channels.

    Args:
        filters: The number of output channels.
        kernel_size: The size of a window.
        strides: The step between windows.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        dilation_rate: The step between a window's cells.
        depth_multiplier: The number of filters for each channel.
        activation: The name of a function for the result.
        use_bias: Whether to learn a bias.
        depthwise_initializer: Makes that weight's first values.
        pointwise_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        depthwise_regularizer: A penalty on that weight.
        pointwise_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        depthwise_constraint: Bounds that weight after each update.
        pointwise_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, filters: int, kernel_size: Size, strides: Size = 1, padding: str = "valid", *,
                 dilation_rate: Size = 1, depth_multiplier: int = 1, activation: str | None = "linear",
                 use_bias: bool = True, depthwise_initializer: Initializer = "glorot_uniform",
                 pointwise_initializer: Initializer = "glorot_uniform", bias_initializer: Initializer = "zeros",
                 depthwise_regularizer: Penalty = None, pointwise_regularizer: Penalty = None,
                 bias_regularizer: Penalty = None, depthwise_constraint: Constraint | str | None = None,
                 pointwise_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("SeparableConv1D", filters=filters, kernel_size=kernel_size, strides=strides, padding=padding,
                         dilation_rate=dilation_rate, depth_multiplier=depth_multiplier, activation=activation,
                         use_bias=use_bias, depthwise_initializer=depthwise_initializer,
                         pointwise_initializer=pointwise_initializer, bias_initializer=bias_initializer,
                         depthwise_regularizer=depthwise_regularizer, pointwise_regularizer=pointwise_regularizer,
                         bias_regularizer=bias_regularizer, depthwise_constraint=depthwise_constraint,
                         pointwise_constraint=pointwise_constraint, bias_constraint=bias_constraint, **options)


class SeparableConv2D(Layer):
    """A depthwise convolution, then a 1x1 convolution that mixes the channels.

    Args:
        filters: The number of output channels.
        kernel_size: The size of a window. A number, or a height and a width.
        strides: The step between windows. A number, or a height and a width.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        dilation_rate: The step between a window's cells. A number, or a height and a width.
        depth_multiplier: The number of filters for each channel.
        activation: The name of a function for the result.
        use_bias: Whether to learn a bias.
        depthwise_initializer: Makes that weight's first values.
        pointwise_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        depthwise_regularizer: A penalty on that weight.
        pointwise_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        depthwise_constraint: Bounds that weight after each update.
        pointwise_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, filters: int, kernel_size: Size, strides: Size = 1, padding: str = "valid", *,
                 dilation_rate: Size = 1, depth_multiplier: int = 1, activation: str | None = "linear",
                 use_bias: bool = True, depthwise_initializer: Initializer = "glorot_uniform",
                 pointwise_initializer: Initializer = "glorot_uniform", bias_initializer: Initializer = "zeros",
                 depthwise_regularizer: Penalty = None, pointwise_regularizer: Penalty = None,
                 bias_regularizer: Penalty = None, depthwise_constraint: Constraint | str | None = None,
                 pointwise_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("SeparableConv2D", filters=filters, kernel_size=kernel_size, strides=strides, padding=padding,
                         dilation_rate=dilation_rate, depth_multiplier=depth_multiplier, activation=activation,
                         use_bias=use_bias, depthwise_initializer=depthwise_initializer,
                         pointwise_initializer=pointwise_initializer, bias_initializer=bias_initializer,
                         depthwise_regularizer=depthwise_regularizer, pointwise_regularizer=pointwise_regularizer,
                         bias_regularizer=bias_regularizer, depthwise_constraint=depthwise_constraint,
                         pointwise_constraint=pointwise_constraint, bias_constraint=bias_constraint, **options)


class Embedding(Layer):
    """Turns each whole number from 0 to `input_dim - 1` into a learned vector. A fraction is cut off, as in Keras. A
    number outside that range is an error in a model's data; one that a recorded model computes for itself gives NaN.

    Args:
        input_dim: The number of vectors.
        output_dim: The length of each vector.
        embeddings_initializer: Makes that weight's first values.
        embeddings_regularizer: A penalty on that weight.
        embeddings_constraint: Bounds that weight after each update.
        mask_zero: Whether the number 0 is padding, which later layers skip.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, input_dim: int, output_dim: int, *, embeddings_initializer: Initializer = "random_uniform",
                 embeddings_regularizer: Penalty = None, embeddings_constraint: Constraint | str | None = None,
                 mask_zero: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("Embedding", input_dim=input_dim, output_dim=output_dim,
                         embeddings_initializer=embeddings_initializer, embeddings_regularizer=embeddings_regularizer,
                         embeddings_constraint=embeddings_constraint, mask_zero=mask_zero, **options)


class EinsumDense(Layer):
    """`activation(einsum(equation, x, kernel) + bias)`.

    Args:
        equation: Such as `"abc,cde->abde"` or `"...x,xy->...y"`.
        output_shape: Without the batch and the axes of `...`. A length that the input gives may be left open.
        activation: The name of a function for the result.
        bias_axes: The output's letters that a bias spans, if any.
        kernel_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        kernel_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, equation: str, output_shape: int | Sequence[int | None], activation: str | None = "linear",
                 bias_axes: str | None = None, *, kernel_initializer: Initializer = "glorot_uniform",
                 bias_initializer: Initializer = "zeros", kernel_regularizer: Penalty = None,
                 bias_regularizer: Penalty = None, kernel_constraint: Constraint | str | None = None,
                 bias_constraint: Constraint | str | None = None, **options: Unpack[Common]) -> None:
        super().__init__("EinsumDense", equation=equation, output_shape=output_shape, activation=activation,
                         bias_axes=bias_axes, kernel_initializer=kernel_initializer, bias_initializer=bias_initializer,
                         kernel_regularizer=kernel_regularizer, bias_regularizer=bias_regularizer,
                         kernel_constraint=kernel_constraint, bias_constraint=bias_constraint, **options)


class MaxPooling1D(Layer):
    """The maximum of each window of a sequence.

    Args:
        pool_size: The size of a window.
        strides: The step between windows; by default their size.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, pool_size: Size = 2, strides: Size | None = None, padding: str = "valid",
                 **options: Unpack[Common]) -> None:
        super().__init__("MaxPooling1D", pool_size=pool_size, strides=strides, padding=padding, **options)


class MaxPooling2D(Layer):
    """The maximum of each window of an image.

    Args:
        pool_size: The size of a window. A number, or a height and a width.
        strides: The step between windows; by default their size. A number, or a height and a width.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, pool_size: Size = 2, strides: Size | None = None, padding: str = "valid",
                 **options: Unpack[Common]) -> None:
        super().__init__("MaxPooling2D", pool_size=pool_size, strides=strides, padding=padding, **options)


class MaxPooling3D(Layer):
    """The maximum of each window of a volume.

    Args:
        pool_size: The size of a window. A number, or a depth, a height and a width.
        strides: The step between windows; by default their size. A number, or a depth, a height and a width.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, pool_size: Size = 2, strides: Size | None = None, padding: str = "valid",
                 **options: Unpack[Common]) -> None:
        super().__init__("MaxPooling3D", pool_size=pool_size, strides=strides, padding=padding, **options)


class AveragePooling1D(Layer):
    """The mean of each window of a sequence. Padded cells do not count.

    Args:
        pool_size: The size of a window.
        strides: The step between windows; by default their size.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, pool_size: Size = 2, strides: Size | None = None, padding: str = "valid",
                 **options: Unpack[Common]) -> None:
        super().__init__("AveragePooling1D", pool_size=pool_size, strides=strides, padding=padding, **options)


class AveragePooling2D(Layer):
    """The mean of each window of an image. Padded cells do not count.

    Args:
        pool_size: The size of a window. A number, or a height and a width.
        strides: The step between windows; by default their size. A number, or a height and a width.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, pool_size: Size = 2, strides: Size | None = None, padding: str = "valid",
                 **options: Unpack[Common]) -> None:
        super().__init__("AveragePooling2D", pool_size=pool_size, strides=strides, padding=padding, **options)


class AveragePooling3D(Layer):
    """The mean of each window of a volume. Padded cells do not count.

    Args:
        pool_size: The size of a window. A number, or a depth, a height and a width.
        strides: The step between windows; by default their size. A number, or a depth, a height and a width.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, pool_size: Size = 2, strides: Size | None = None, padding: str = "valid",
                 **options: Unpack[Common]) -> None:
        super().__init__("AveragePooling3D", pool_size=pool_size, strides=strides, padding=padding, **options)


class GlobalMaxPooling1D(Layer):
    """The maximum of each channel over the whole sequence.

    Args:
        keepdims: Whether to keep the pooled axes, with length 1.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, *, keepdims: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("GlobalMaxPooling1D", keepdims=keepdims, **options)


class GlobalMaxPooling2D(Layer):
    """The maximum of each channel over the whole image.

    Args:
        keepdims: Whether to keep the pooled axes, with length 1.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, *, keepdims: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("GlobalMaxPooling2D", keepdims=keepdims, **options)


class GlobalMaxPooling3D(Layer):
    """The maximum of each channel over the whole volume.

    Args:
        keepdims: Whether to keep the pooled axes, with length 1.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, *, keepdims: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("GlobalMaxPooling3D", keepdims=keepdims, **options)


class GlobalAveragePooling1D(Layer):
    """The mean of each channel over the whole sequence.

    Args:
        keepdims: Whether to keep the pooled axes, with length 1.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, *, keepdims: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("GlobalAveragePooling1D", keepdims=keepdims, **options)


class GlobalAveragePooling2D(Layer):
    """The mean of each channel over the whole image.

    Args:
        keepdims: Whether to keep the pooled axes, with length 1.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, *, keepdims: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("GlobalAveragePooling2D", keepdims=keepdims, **options)


class GlobalAveragePooling3D(Layer):
    """The mean of each channel over the whole volume.

    Args:
        keepdims: Whether to keep the pooled axes, with length 1.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, *, keepdims: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("GlobalAveragePooling3D", keepdims=keepdims, **options)


class Identity(Layer):
    """Passes its input on.

    Args:
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, **options: Unpack[Common]) -> None:
        super().__init__("Identity", **options)


class Flatten(Layer):
    """Makes each sample one row, which runs through the last axis first.

    Args:
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, **options: Unpack[Common]) -> None:
        super().__init__("Flatten", **options)


class Reshape(Layer):
    """Gives each sample another shape. Its values run through the last axis first.

    Args:
        target_shape: That of one sample. One length may be -1, for the rest.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, target_shape: Sequence[int], **options: Unpack[Common]) -> None:
        super().__init__("Reshape", target_shape=target_shape, **options)


class Permute(Layer):
    """Reorders the axes of each sample.

    Args:
        dims: The new order of a sample's axes, which count from 1.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, dims: Sequence[int], **options: Unpack[Common]) -> None:
        super().__init__("Permute", dims=dims, **options)


class RepeatVector(Layer):
    """Makes a sequence of each vector.

    Args:
        n: The number of steps.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, n: int, **options: Unpack[Common]) -> None:
        super().__init__("RepeatVector", n=n, **options)


class ZeroPadding1D(Layer):
    """Adds zeros at the ends of a sequence.

    Args:
        padding: The cells to add. A number, or one for the start and one for the end.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, padding: Size = 1, **options: Unpack[Common]) -> None:
        super().__init__("ZeroPadding1D", padding=padding, **options)


class ZeroPadding2D(Layer):
    """Adds zeros around an image.

    Args:
        padding: The cells to add. A number, or rows and columns; either may be a start and an end.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, padding: Margins = 1, **options: Unpack[Common]) -> None:
        super().__init__("ZeroPadding2D", padding=padding, **options)


class Cropping1D(Layer):
    """Cuts off the ends of a sequence.

    Args:
        cropping: The cells to remove. A number, or one for the start and one for the end.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, cropping: Size = 1, **options: Unpack[Common]) -> None:
        super().__init__("Cropping1D", cropping=cropping, **options)


class Cropping2D(Layer):
    """Cuts off the edges of an image.

    Args:
        cropping: The cells to remove. A number, or rows and columns; either may be a start and an end.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, cropping: Margins = 0, **options: Unpack[Common]) -> None:
        super().__init__("Cropping2D", cropping=cropping, **options)


class UpSampling1D(Layer):
    """Repeats each step.

    Args:
        size: How many times as long the output is.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, size: int = 2, **options: Unpack[Common]) -> None:
        super().__init__("UpSampling1D", size=size, **options)


class UpSampling2D(Layer):
    """Enlarges an image by whole factors.

    Args:
        size: How many times as large the output is. A number, or a height and a width.
        interpolation: How to find values between pixels. One of `"nearest"`, `"bilinear"`, `"bicubic"`, `"lanczos3"`,
            `"lanczos5"`, `"area"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, size: Size = 2, *, interpolation: str = "nearest", **options: Unpack[Common]) -> None:
        super().__init__("UpSampling2D", size=size, interpolation=interpolation, **options)


class Resizing(Layer):
    """Brings images to one size.

    Args:
        height: That of the output.
        width: That of the output.
        interpolation: How to find values between pixels. One of `"nearest"`, `"bilinear"`, `"bicubic"`, `"lanczos3"`,
            `"lanczos5"`, `"area"`.
        crop_to_aspect_ratio: Whether to cut out the middle, where it would stretch.
        pad_to_aspect_ratio: Whether to pad instead.
        fill_value: That of the padding.
        antialias: Whether to average over all the pixels that shrink into one.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, height: int, width: int, interpolation: str = "bilinear", *, crop_to_aspect_ratio: bool = False,
                 pad_to_aspect_ratio: bool = False, fill_value: float = 0, antialias: bool = False,
                 **options: Unpack[Common]) -> None:
        super().__init__("Resizing", height=height, width=width, interpolation=interpolation,
                         crop_to_aspect_ratio=crop_to_aspect_ratio, pad_to_aspect_ratio=pad_to_aspect_ratio,
                         fill_value=fill_value, antialias=antialias, **options)


class CenterCrop(Layer):
    """The middle of each image. One that is too small is cropped to that aspect ratio and enlarged.

    Args:
        height: That of the output.
        width: That of the output.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, height: int, width: int, **options: Unpack[Common]) -> None:
        super().__init__("CenterCrop", height=height, width=width, **options)


class Add(Layer):
    """The sum of its inputs.

    Args:
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, **options: Unpack[Common]) -> None:
        super().__init__("Add", **options)


class Subtract(Layer):
    """The first of exactly two inputs, less the second.

    Args:
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, **options: Unpack[Common]) -> None:
        super().__init__("Subtract", **options)


class Multiply(Layer):
    """The product of its inputs.

    Args:
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, **options: Unpack[Common]) -> None:
        super().__init__("Multiply", **options)


class Average(Layer):
    """The mean of its inputs.

    Args:
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, **options: Unpack[Common]) -> None:
        super().__init__("Average", **options)


class Maximum(Layer):
    """The largest of its inputs, value by value.

    Args:
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, **options: Unpack[Common]) -> None:
        super().__init__("Maximum", **options)


class Minimum(Layer):
    """The least of its inputs, value by value.

    Args:
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, **options: Unpack[Common]) -> None:
        super().__init__("Minimum", **options)


class Concatenate(Layer):
    """Joins its inputs along an axis.

    Args:
        axis: Any but that of the batch.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, *, axis: int = -1, **options: Unpack[Common]) -> None:
        super().__init__("Concatenate", axis=axis, **options)


class Dot(Layer):
    """The sums of products of two samples along an axis of each.

    Args:
        axes: One for both inputs, or one for each.
        normalize: Whether to scale both to an L2 norm of 1 first, which gives cosines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, axes: Size, normalize: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("Dot", axes=axes, normalize=normalize, **options)


class BatchNormalization(Layer):
    """Normalizes each channel by the batch's statistics in training, and by their moving averages outside it or when
    the layer is frozen. The variance is the biased one.

    Args:
        axis: That of the channels.
        momentum: That of the moving averages.
        epsilon: Is added to the variance.
        center: Whether to learn an offset, `beta`.
        scale: Whether to learn a factor, `gamma`.
        beta_initializer: Makes that weight's first values.
        gamma_initializer: Makes that weight's first values.
        moving_mean_initializer: Makes that weight's first values.
        moving_variance_initializer: Makes that weight's first values.
        beta_regularizer: A penalty on that weight.
        gamma_regularizer: A penalty on that weight.
        beta_constraint: Bounds that weight after each update.
        gamma_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, axis: int = -1, momentum: float = 0.99, epsilon: float = 0.001, *, center: bool = True,
                 scale: bool = True, beta_initializer: Initializer = "zeros", gamma_initializer: Initializer = "ones",
                 moving_mean_initializer: Initializer = "zeros", moving_variance_initializer: Initializer = "ones",
                 beta_regularizer: Penalty = None, gamma_regularizer: Penalty = None,
                 beta_constraint: Constraint | str | None = None, gamma_constraint: Constraint | str | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("BatchNormalization", axis=axis, momentum=momentum, epsilon=epsilon, center=center,
                         scale=scale, beta_initializer=beta_initializer, gamma_initializer=gamma_initializer,
                         moving_mean_initializer=moving_mean_initializer,
                         moving_variance_initializer=moving_variance_initializer, beta_regularizer=beta_regularizer,
                         gamma_regularizer=gamma_regularizer, beta_constraint=beta_constraint,
                         gamma_constraint=gamma_constraint, **options)


class LayerNormalization(Layer):
    """Normalizes each sample by its own mean and variance.

    Args:
        axis: What to normalize over. One axis or several.
        epsilon: Is added to the variance.
        center: Whether to learn an offset, `beta`.
        scale: Whether to learn a factor, `gamma`.
        beta_initializer: Makes that weight's first values.
        gamma_initializer: Makes that weight's first values.
        beta_regularizer: A penalty on that weight.
        gamma_regularizer: A penalty on that weight.
        beta_constraint: Bounds that weight after each update.
        gamma_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, axis: Size = -1, epsilon: float = 0.001, *, center: bool = True, scale: bool = True,
                 beta_initializer: Initializer = "zeros", gamma_initializer: Initializer = "ones",
                 beta_regularizer: Penalty = None, gamma_regularizer: Penalty = None,
                 beta_constraint: Constraint | str | None = None, gamma_constraint: Constraint | str | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("LayerNormalization", axis=axis, epsilon=epsilon, center=center, scale=scale,
                         beta_initializer=beta_initializer, gamma_initializer=gamma_initializer,
                         beta_regularizer=beta_regularizer, gamma_regularizer=gamma_regularizer,
                         beta_constraint=beta_constraint, gamma_constraint=gamma_constraint, **options)


class UnitNormalization(Layer):
    """Scales each sample to an L2 norm of 1. Zeros stay zeros.

    Args:
        axis: What to normalize over. One axis or several.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, axis: Size = -1, **options: Unpack[Common]) -> None:
        super().__init__("UnitNormalization", axis=axis, **options)


class GroupNormalization(Layer):
    """Normalizes each group of a sample's channels by its own mean and variance.

    Args:
        groups: How many; -1 gives each channel its own.
        axis: That of the channels.
        epsilon: Is added to the variance.
        center: Whether to learn an offset, `beta`.
        scale: Whether to learn a factor, `gamma`.
        beta_initializer: Makes that weight's first values.
        gamma_initializer: Makes that weight's first values.
        beta_regularizer: A penalty on that weight.
        gamma_regularizer: A penalty on that weight.
        beta_constraint: Bounds that weight after each update.
        gamma_constraint: Bounds that weight after each update.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, groups: int = 32, axis: int = -1, epsilon: float = 0.001, center: bool = True,
                 scale: bool = True, *, beta_initializer: Initializer = "zeros",
                 gamma_initializer: Initializer = "ones", beta_regularizer: Penalty = None,
                 gamma_regularizer: Penalty = None, beta_constraint: Constraint | str | None = None,
                 gamma_constraint: Constraint | str | None = None, **options: Unpack[Common]) -> None:
        super().__init__("GroupNormalization", groups=groups, axis=axis, epsilon=epsilon, center=center, scale=scale,
                         beta_initializer=beta_initializer, gamma_initializer=gamma_initializer,
                         beta_regularizer=beta_regularizer, gamma_regularizer=gamma_regularizer,
                         beta_constraint=beta_constraint, gamma_constraint=gamma_constraint, **options)


class RMSNormalization(Layer):
    """Divides each sample by the root of its mean square, and learns a factor.

    Args:
        axis: What to normalize over, which must come last. One axis or several.
        epsilon: Is added to the mean square.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, axis: Size = -1, epsilon: float = 1e-06, **options: Unpack[Common]) -> None:
        super().__init__("RMSNormalization", axis=axis, epsilon=epsilon, **options)


class SpectralNormalization(Wrapper):
    """In training, first divides a layer's kernel by an estimate of its largest singular value, in place.

    Args:
        layer: One with a `kernel` or `embeddings`.
        power_iterations: The steps that improve the estimate each time.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, layer: Layer, power_iterations: int = 1, **options: Unpack[Common]) -> None:
        super().__init__("SpectralNormalization", layer=layer, power_iterations=power_iterations, **options)


class Normalization(Adaptable):
    """`(x - mean) / sqrt(variance)`, with statistics that `adapt` finds. If they are given, it has no weights. As in
    Keras, the count is unused.

    Args:
        axis: Those whose entries have statistics of their own: one, several or none.
        mean: In place of `adapt`. A number, one for each channel, or a tensor.
        variance: In place of `adapt`. A number, one for each channel, or a tensor.
        invert: Whether to undo the normalization.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, axis: Size | None = -1, mean: ArrayLike | None = None, variance: ArrayLike | None = None,
                 invert: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("Normalization", axis=axis, mean=mean, variance=variance, invert=invert, **options)


class Rescaling(Layer):
    """`x * scale + offset`, as floats. A scale of `1 / 255.0` makes a model right on raw pictures.

    Args:
        scale: The factor. A number, one for each channel, or a tensor.
        offset: Is added after that. A number, one for each channel, or a tensor.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, scale: ArrayLike, offset: ArrayLike = 0.0, **options: Unpack[Common]) -> None:
        super().__init__("Rescaling", scale=scale, offset=offset, **options)


class Activation(Layer):
    """Applies a function by its Keras name.

    Args:
        activation: Such as `"relu"`, `"gelu"` or `"softmax"`. The error for an unknown one lists them all.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, activation: str | None, **options: Unpack[Common]) -> None:
        super().__init__("Activation", activation=activation, **options)


class ReLU(Layer):
    """`min(x, max_value)` above the threshold, and `negative_slope * (x - threshold)` elsewhere.

    Args:
        max_value: Where the slope of 1 ends.
        negative_slope: The slope on the left.
        threshold: Where the slope of 1 starts.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, max_value: float | None = None, negative_slope: float = 0, threshold: float = 0,
                 **options: Unpack[Common]) -> None:
        super().__init__("ReLU", max_value=max_value, negative_slope=negative_slope, threshold=threshold, **options)


class LeakyReLU(Layer):
    """`x` above 0, and `negative_slope * x` elsewhere.

    Args:
        negative_slope: The slope on the left.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, negative_slope: float = 0.3, **options: Unpack[Common]) -> None:
        super().__init__("LeakyReLU", negative_slope=negative_slope, **options)


class ELU(Layer):
    """`x` above 0, and `alpha * (exp(x) - 1)` elsewhere.

    Args:
        alpha: The scale of the negative part.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, alpha: float = 1, **options: Unpack[Common]) -> None:
        super().__init__("ELU", alpha=alpha, **options)


class PReLU(Layer):
    """A leaky ReLU that learns its slopes.

    Args:
        alpha_initializer: Makes that weight's first values.
        alpha_regularizer: A penalty on that weight.
        alpha_constraint: Bounds that weight after each update.
        shared_axes: A sample's axes, from 1, that share a slope; 1 and 2 give images one for each channel.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, *, alpha_initializer: Initializer = "zeros", alpha_regularizer: Penalty = None,
                 alpha_constraint: Constraint | str | None = None, shared_axes: Size | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("PReLU", alpha_initializer=alpha_initializer, alpha_regularizer=alpha_regularizer,
                         alpha_constraint=alpha_constraint, shared_axes=shared_axes, **options)


class Softmax(Layer):
    """Turns scores into probabilities.

    Args:
        axis: What sums to 1. One axis or several.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, axis: Size = -1, **options: Unpack[Common]) -> None:
        super().__init__("Softmax", axis=axis, **options)


class Dropout(Layer):
    """In training, zeroes a share of the values and scales the rest by `1 / (1 - rate)`.

    Args:
        rate: The share to drop.
        noise_shape: That of the mask, with the batch axis; it broadcasts. A length left open (`any_size` in C++, `None`
            in Python, `NA` in R) is the input's.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, rate: float, noise_shape: Sequence[int | None] | None = None, *, seed: int | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("Dropout", rate=rate, noise_shape=noise_shape, seed=seed, **options)


class SpatialDropout1D(Layer):
    """Dropout of whole channels of a sequence.

    Args:
        rate: The share to drop.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, rate: float, *, seed: int | None = None, **options: Unpack[Common]) -> None:
        super().__init__("SpatialDropout1D", rate=rate, seed=seed, **options)


class SpatialDropout2D(Layer):
    """Dropout of whole channels of an image.

    Args:
        rate: The share to drop.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, rate: float, *, seed: int | None = None, **options: Unpack[Common]) -> None:
        super().__init__("SpatialDropout2D", rate=rate, seed=seed, **options)


class AlphaDropout(Layer):
    """Dropout for the activation `"selu"`: it keeps a mean of 0 and a variance of 1.

    Args:
        rate: The share to drop.
        noise_shape: That of the mask, with the batch axis; it broadcasts. A length left open (`any_size` in C++, `None`
            in Python, `NA` in R) is the input's.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, rate: float, noise_shape: Sequence[int | None] | None = None, *, seed: int | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("AlphaDropout", rate=rate, noise_shape=noise_shape, seed=seed, **options)


class GaussianDropout(Layer):
    """In training, multiplies by normal noise with mean 1 and the variance `rate / (1 - rate)`.

    Args:
        rate: The share to drop.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, rate: float, *, seed: int | None = None, **options: Unpack[Common]) -> None:
        super().__init__("GaussianDropout", rate=rate, seed=seed, **options)


class GaussianNoise(Layer):
    """In training, adds normal noise with mean 0.

    Args:
        stddev: That of the noise.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, stddev: float, *, seed: int | None = None, **options: Unpack[Common]) -> None:
        super().__init__("GaussianNoise", stddev=stddev, seed=seed, **options)


class RandomFlip(Layer):
    """In training, mirrors half of the images.

    Args:
        mode: The directions. One of `"horizontal"`, `"vertical"`, `"horizontal_and_vertical"`.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, mode: str = "horizontal_and_vertical", *, seed: int | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("RandomFlip", mode=mode, seed=seed, **options)


class RandomRotation(Layer):
    """In training, turns images counterclockwise.

    Args:
        factor: A share of a full turn. A number for as much either way, or a lower and an upper bound.
        fill_mode: What lies outside the image. One of `"reflect"`, `"constant"`, `"nearest"`, `"wrap"`.
        interpolation: How to find values between pixels. One of `"nearest"`, `"bilinear"`.
        seed: By default, one that the global seed determines.
        fill_value: That of the mode `"constant"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, factor: Factor, *, fill_mode: str = "reflect", interpolation: str = "bilinear",
                 seed: int | None = None, fill_value: float = 0, **options: Unpack[Common]) -> None:
        super().__init__("RandomRotation", factor=factor, fill_mode=fill_mode, interpolation=interpolation, seed=seed,
                         fill_value=fill_value, **options)


class RandomZoom(Layer):
    """In training, zooms out by a positive share, and in by a negative one.

    Args:
        height_factor: A share of the height. A number for as much either way, or a lower and an upper bound.
        width_factor: A share of the width; by default the aspect ratio stays. A number for as much either way, or a
            lower and an upper bound.
        fill_mode: What lies outside the image. One of `"reflect"`, `"constant"`, `"nearest"`, `"wrap"`.
        interpolation: How to find values between pixels. One of `"nearest"`, `"bilinear"`.
        seed: By default, one that the global seed determines.
        fill_value: That of the mode `"constant"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, height_factor: Factor, width_factor: Factor | None = None, *, fill_mode: str = "reflect",
                 interpolation: str = "bilinear", seed: int | None = None, fill_value: float = 0,
                 **options: Unpack[Common]) -> None:
        super().__init__("RandomZoom", height_factor=height_factor, width_factor=width_factor, fill_mode=fill_mode,
                         interpolation=interpolation, seed=seed, fill_value=fill_value, **options)


class RandomTranslation(Layer):
    """In training, shifts images down and right.

    Args:
        height_factor: A share of the height. A number for as much either way, or a lower and an upper bound.
        width_factor: A share of the width. A number for as much either way, or a lower and an upper bound.
        fill_mode: What lies outside the image. One of `"reflect"`, `"constant"`, `"nearest"`, `"wrap"`.
        interpolation: How to find values between pixels. One of `"nearest"`, `"bilinear"`.
        seed: By default, one that the global seed determines.
        fill_value: That of the mode `"constant"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, height_factor: Factor, width_factor: Factor, *, fill_mode: str = "reflect",
                 interpolation: str = "bilinear", seed: int | None = None, fill_value: float = 0,
                 **options: Unpack[Common]) -> None:
        super().__init__("RandomTranslation", height_factor=height_factor, width_factor=width_factor,
                         fill_mode=fill_mode, interpolation=interpolation, seed=seed, fill_value=fill_value, **options)


class RandomContrast(Layer):
    """In training, multiplies each channel's distance from its mean by `1 - lower` to `1 + upper`.

    Args:
        factor: `lower` and `upper`, or a number for both.
        value_range: Results are clipped to it.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, factor: Factor, value_range: Sequence[float] = (0, 255), *, seed: int | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("RandomContrast", factor=factor, value_range=value_range, seed=seed, **options)


class RandomBrightness(Layer):
    """In training, adds one number to all values of an image.

    Args:
        factor: A share of the width of `value_range`. A number for as much either way, or a lower and an upper bound.
        value_range: Results are clipped to it.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, factor: Factor, value_range: Sequence[float] = (0, 255), *, seed: int | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("RandomBrightness", factor=factor, value_range=value_range, seed=seed, **options)


class RandomCrop(Layer):
    """In training, cuts a batch's images at one random place. Outside it, or if they are too small, it resizes their
    largest middle part of that aspect ratio.

    Args:
        height: That of the output.
        width: That of the output.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, height: int, width: int, *, seed: int | None = None, **options: Unpack[Common]) -> None:
        super().__init__("RandomCrop", height=height, width=width, seed=seed, **options)


class MixUp(Layer):
    """In training, blends each sample with another of its batch, and `fit` their targets. Given a list of samples and
    one-hot labels, it gives both.

    Args:
        alpha: Shares are drawn from Beta(alpha, alpha).
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, alpha: float = 0.2, *, seed: int | None = None, **options: Unpack[Common]) -> None:
        super().__init__("MixUp", alpha=alpha, seed=seed, **options)


class CutMix(Layer):
    """The same for images, with a rectangle of one in the other. Targets count by the areas.

    Args:
        factor: For each batch, alpha is drawn from 0 to this, or between a lower and an upper bound.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, factor: Factor = 1.0, *, seed: int | None = None, **options: Unpack[Common]) -> None:
        super().__init__("CutMix", factor=factor, seed=seed, **options)


class Masking(Layer):
    """Masks the steps whose values all equal `mask_value`, and makes them zeros.

    Args:
        mask_value: What padding holds.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, mask_value: float = 0, **options: Unpack[Common]) -> None:
        super().__init__("Masking", mask_value=mask_value, **options)


class SimpleRNN(Layer):
    """`h = activation(x * kernel + h * recurrent_kernel + bias)`, step by step.

    Args:
        units: The length of the output and of each state.
        activation: The name of the function for the new values.
        use_bias: Whether to learn a bias.
        kernel_initializer: Makes that weight's first values.
        recurrent_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        kernel_regularizer: A penalty on that weight.
        recurrent_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        recurrent_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        dropout: The share of the inputs to drop in training, the same ones at each step.
        recurrent_dropout: The same for the state.
        seed: By default, one that the global seed determines.
        return_sequences: Whether to give the output of each step, and not only of the last.
        return_state: Whether the last states are further outputs.
        go_backwards: Whether to start with the last step. The outputs then come in that order.
        stateful: Whether each sample goes on from the state of that in its place in the batch before.
        unroll: Has no effect.
        zero_output_for_mask: Whether a masked step gives zeros, and not the output before it.
        time_major: As in Keras 2: the steps are the first axis, and so each batch is one run of them.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, units: int, activation: str | None = "tanh", use_bias: bool = True, *,
                 kernel_initializer: Initializer = "glorot_uniform", recurrent_initializer: Initializer = "orthogonal",
                 bias_initializer: Initializer = "zeros", kernel_regularizer: Penalty = None,
                 recurrent_regularizer: Penalty = None, bias_regularizer: Penalty = None,
                 kernel_constraint: Constraint | str | None = None,
                 recurrent_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 dropout: float = 0, recurrent_dropout: float = 0, seed: int | None = None,
                 return_sequences: bool = False, return_state: bool = False, go_backwards: bool = False,
                 stateful: bool = False, unroll: bool = False, zero_output_for_mask: bool = False,
                 time_major: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("SimpleRNN", units=units, activation=activation, use_bias=use_bias,
                         kernel_initializer=kernel_initializer, recurrent_initializer=recurrent_initializer,
                         bias_initializer=bias_initializer, kernel_regularizer=kernel_regularizer,
                         recurrent_regularizer=recurrent_regularizer, bias_regularizer=bias_regularizer,
                         kernel_constraint=kernel_constraint, recurrent_constraint=recurrent_constraint,
                         bias_constraint=bias_constraint, dropout=dropout, recurrent_dropout=recurrent_dropout,
                         seed=seed, return_sequences=return_sequences, return_state=return_state,
                         go_backwards=go_backwards, stateful=stateful, unroll=unroll,
                         zero_output_for_mask=zero_output_for_mask, time_major=time_major, **options)


class LSTM(Layer):
    """Long short-term memory. Its states are h and c, and its gates lie in the order i, f, c, o.

    Args:
        units: The length of the output and of each state.
        activation: The name of the function for the new values.
        recurrent_activation: The name of the function for the gates.
        use_bias: Whether to learn a bias.
        kernel_initializer: Makes that weight's first values.
        recurrent_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        unit_forget_bias: Whether the forget gate's bias starts at 1.
        kernel_regularizer: A penalty on that weight.
        recurrent_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        recurrent_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        dropout: The share of the inputs to drop in training, the same ones at each step.
        recurrent_dropout: The same for the state.
        seed: By default, one that the global seed determines.
        return_sequences: Whether to give the output of each step, and not only of the last.
        return_state: Whether the last states are further outputs.
        go_backwards: Whether to start with the last step. The outputs then come in that order.
        stateful: Whether each sample goes on from the state of that in its place in the batch before.
        unroll: Has no effect.
        zero_output_for_mask: Whether a masked step gives zeros, and not the output before it.
        time_major: As in Keras 2: the steps are the first axis, and so each batch is one run of them.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, units: int, activation: str | None = "tanh", recurrent_activation: str | None = "sigmoid",
                 use_bias: bool = True, *, kernel_initializer: Initializer = "glorot_uniform",
                 recurrent_initializer: Initializer = "orthogonal", bias_initializer: Initializer = "zeros",
                 unit_forget_bias: bool = True, kernel_regularizer: Penalty = None,
                 recurrent_regularizer: Penalty = None, bias_regularizer: Penalty = None,
                 kernel_constraint: Constraint | str | None = None,
                 recurrent_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 dropout: float = 0, recurrent_dropout: float = 0, seed: int | None = None,
                 return_sequences: bool = False, return_state: bool = False, go_backwards: bool = False,
                 stateful: bool = False, unroll: bool = False, zero_output_for_mask: bool = False,
                 time_major: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("LSTM", units=units, activation=activation, recurrent_activation=recurrent_activation,
                         use_bias=use_bias, kernel_initializer=kernel_initializer,
                         recurrent_initializer=recurrent_initializer, bias_initializer=bias_initializer,
                         unit_forget_bias=unit_forget_bias, kernel_regularizer=kernel_regularizer,
                         recurrent_regularizer=recurrent_regularizer, bias_regularizer=bias_regularizer,
                         kernel_constraint=kernel_constraint, recurrent_constraint=recurrent_constraint,
                         bias_constraint=bias_constraint, dropout=dropout, recurrent_dropout=recurrent_dropout,
                         seed=seed, return_sequences=return_sequences, return_state=return_state,
                         go_backwards=go_backwards, stateful=stateful, unroll=unroll,
                         zero_output_for_mask=zero_output_for_mask, time_major=time_major, **options)


class GRU(Layer):
    """A gated recurrent unit. Its gates lie in the order z, r, h.

    Args:
        units: The length of the output and of each state.
        activation: The name of the function for the new values.
        recurrent_activation: The name of the function for the gates.
        use_bias: Whether to learn a bias.
        kernel_initializer: Makes that weight's first values.
        recurrent_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        kernel_regularizer: A penalty on that weight.
        recurrent_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        recurrent_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        dropout: The share of the inputs to drop in training, the same ones at each step.
        recurrent_dropout: The same for the state.
        seed: By default, one that the global seed determines.
        return_sequences: Whether to give the output of each step, and not only of the last.
        return_state: Whether the last states are further outputs.
        go_backwards: Whether to start with the last step. The outputs then come in that order.
        stateful: Whether each sample goes on from the state of that in its place in the batch before.
        unroll: Has no effect.
        zero_output_for_mask: Whether a masked step gives zeros, and not the output before it.
        time_major: As in Keras 2: the steps are the first axis, and so each batch is one run of them.
        reset_after: Whether the reset gate comes after the recurrent product, which then has a row of the bias too.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, units: int, activation: str | None = "tanh", recurrent_activation: str | None = "sigmoid",
                 use_bias: bool = True, *, kernel_initializer: Initializer = "glorot_uniform",
                 recurrent_initializer: Initializer = "orthogonal", bias_initializer: Initializer = "zeros",
                 kernel_regularizer: Penalty = None, recurrent_regularizer: Penalty = None,
                 bias_regularizer: Penalty = None, kernel_constraint: Constraint | str | None = None,
                 recurrent_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 dropout: float = 0, recurrent_dropout: float = 0, seed: int | None = None,
                 return_sequences: bool = False, return_state: bool = False, go_backwards: bool = False,
                 stateful: bool = False, unroll: bool = False, zero_output_for_mask: bool = False,
                 time_major: bool = False, reset_after: bool = True, **options: Unpack[Common]) -> None:
        super().__init__("GRU", units=units, activation=activation, recurrent_activation=recurrent_activation,
                         use_bias=use_bias, kernel_initializer=kernel_initializer,
                         recurrent_initializer=recurrent_initializer, bias_initializer=bias_initializer,
                         kernel_regularizer=kernel_regularizer, recurrent_regularizer=recurrent_regularizer,
                         bias_regularizer=bias_regularizer, kernel_constraint=kernel_constraint,
                         recurrent_constraint=recurrent_constraint, bias_constraint=bias_constraint, dropout=dropout,
                         recurrent_dropout=recurrent_dropout, seed=seed, return_sequences=return_sequences,
                         return_state=return_state, go_backwards=go_backwards, stateful=stateful, unroll=unroll,
                         zero_output_for_mask=zero_output_for_mask, time_major=time_major, reset_after=reset_after,
                         **options)


class ConvLSTM2D(Layer):
    """An LSTM over images, whose products are convolutions.

    Args:
        filters: The number of channels of the output and of each state.
        kernel_size: The size of a window. A number, or a height and a width.
        strides: The step between windows. A number, or a height and a width.
        padding: Whether windows may reach past the edges. One of `"valid"`, `"same"`.
        dilation_rate: The step between a window's cells. A number, or a height and a width.
        activation: The name of the function for the new values.
        recurrent_activation: The name of the function for the gates.
        use_bias: Whether to learn a bias.
        kernel_initializer: Makes that weight's first values.
        recurrent_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        unit_forget_bias: Whether the forget gate's bias starts at 1.
        kernel_regularizer: A penalty on that weight.
        recurrent_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        recurrent_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        dropout: The share of the inputs to drop in training, the same ones at each step.
        recurrent_dropout: The same for the state.
        seed: By default, one that the global seed determines.
        return_sequences: Whether to give the output of each step, and not only of the last.
        return_state: Whether the last states are further outputs.
        go_backwards: Whether to start with the last step. The outputs then come in that order.
        stateful: Whether each sample goes on from the state of that in its place in the batch before.
        unroll: Has no effect.
        zero_output_for_mask: Whether a masked step gives zeros, and not the output before it.
        time_major: As in Keras 2: the steps are the first axis, and so each batch is one run of them.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, filters: int, kernel_size: Size, strides: Size = 1, padding: str = "valid", *,
                 dilation_rate: Size = 1, activation: str | None = "tanh", recurrent_activation: str | None = "sigmoid",
                 use_bias: bool = True, kernel_initializer: Initializer = "glorot_uniform",
                 recurrent_initializer: Initializer = "orthogonal", bias_initializer: Initializer = "zeros",
                 unit_forget_bias: bool = True, kernel_regularizer: Penalty = None,
                 recurrent_regularizer: Penalty = None, bias_regularizer: Penalty = None,
                 kernel_constraint: Constraint | str | None = None,
                 recurrent_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 dropout: float = 0, recurrent_dropout: float = 0, seed: int | None = None,
                 return_sequences: bool = False, return_state: bool = False, go_backwards: bool = False,
                 stateful: bool = False, unroll: bool = False, zero_output_for_mask: bool = False,
                 time_major: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("ConvLSTM2D", filters=filters, kernel_size=kernel_size, strides=strides, padding=padding,
                         dilation_rate=dilation_rate, activation=activation, recurrent_activation=recurrent_activation,
                         use_bias=use_bias, kernel_initializer=kernel_initializer,
                         recurrent_initializer=recurrent_initializer, bias_initializer=bias_initializer,
                         unit_forget_bias=unit_forget_bias, kernel_regularizer=kernel_regularizer,
                         recurrent_regularizer=recurrent_regularizer, bias_regularizer=bias_regularizer,
                         kernel_constraint=kernel_constraint, recurrent_constraint=recurrent_constraint,
                         bias_constraint=bias_constraint, dropout=dropout, recurrent_dropout=recurrent_dropout,
                         seed=seed, return_sequences=return_sequences, return_state=return_state,
                         go_backwards=go_backwards, stateful=stateful, unroll=unroll,
                         zero_output_for_mask=zero_output_for_mask, time_major=time_major, **options)


class SimpleRNNCell(Cell):
    """One step of a `SimpleRNN`, for `RNN`.

    Args:
        units: The length of the output and of each state.
        activation: The name of the function for the new values.
        use_bias: Whether to learn a bias.
        kernel_initializer: Makes that weight's first values.
        recurrent_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        kernel_regularizer: A penalty on that weight.
        recurrent_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        recurrent_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        dropout: The share of the inputs to drop in training, the same ones at each step.
        recurrent_dropout: The same for the state.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, units: int, activation: str | None = "tanh", use_bias: bool = True, *,
                 kernel_initializer: Initializer = "glorot_uniform", recurrent_initializer: Initializer = "orthogonal",
                 bias_initializer: Initializer = "zeros", kernel_regularizer: Penalty = None,
                 recurrent_regularizer: Penalty = None, bias_regularizer: Penalty = None,
                 kernel_constraint: Constraint | str | None = None,
                 recurrent_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 dropout: float = 0, recurrent_dropout: float = 0, seed: int | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("SimpleRNNCell", units=units, activation=activation, use_bias=use_bias,
                         kernel_initializer=kernel_initializer, recurrent_initializer=recurrent_initializer,
                         bias_initializer=bias_initializer, kernel_regularizer=kernel_regularizer,
                         recurrent_regularizer=recurrent_regularizer, bias_regularizer=bias_regularizer,
                         kernel_constraint=kernel_constraint, recurrent_constraint=recurrent_constraint,
                         bias_constraint=bias_constraint, dropout=dropout, recurrent_dropout=recurrent_dropout,
                         seed=seed, **options)


class LSTMCell(Cell):
    """One step of an `LSTM`, for `RNN`.

    Args:
        units: The length of the output and of each state.
        activation: The name of the function for the new values.
        recurrent_activation: The name of the function for the gates.
        use_bias: Whether to learn a bias.
        kernel_initializer: Makes that weight's first values.
        recurrent_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        unit_forget_bias: Whether the forget gate's bias starts at 1.
        kernel_regularizer: A penalty on that weight.
        recurrent_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        recurrent_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        dropout: The share of the inputs to drop in training, the same ones at each step.
        recurrent_dropout: The same for the state.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, units: int, activation: str | None = "tanh", recurrent_activation: str | None = "sigmoid",
                 use_bias: bool = True, *, kernel_initializer: Initializer = "glorot_uniform",
                 recurrent_initializer: Initializer = "orthogonal", bias_initializer: Initializer = "zeros",
                 unit_forget_bias: bool = True, kernel_regularizer: Penalty = None,
                 recurrent_regularizer: Penalty = None, bias_regularizer: Penalty = None,
                 kernel_constraint: Constraint | str | None = None,
                 recurrent_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 dropout: float = 0, recurrent_dropout: float = 0, seed: int | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("LSTMCell", units=units, activation=activation, recurrent_activation=recurrent_activation,
                         use_bias=use_bias, kernel_initializer=kernel_initializer,
                         recurrent_initializer=recurrent_initializer, bias_initializer=bias_initializer,
                         unit_forget_bias=unit_forget_bias, kernel_regularizer=kernel_regularizer,
                         recurrent_regularizer=recurrent_regularizer, bias_regularizer=bias_regularizer,
                         kernel_constraint=kernel_constraint, recurrent_constraint=recurrent_constraint,
                         bias_constraint=bias_constraint, dropout=dropout, recurrent_dropout=recurrent_dropout,
                         seed=seed, **options)


class GRUCell(Cell):
    """One step of a `GRU`, for `RNN`.

    Args:
        units: The length of the output and of each state.
        activation: The name of the function for the new values.
        recurrent_activation: The name of the function for the gates.
        use_bias: Whether to learn a bias.
        kernel_initializer: Makes that weight's first values.
        recurrent_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        kernel_regularizer: A penalty on that weight.
        recurrent_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        recurrent_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        dropout: The share of the inputs to drop in training, the same ones at each step.
        recurrent_dropout: The same for the state.
        seed: By default, one that the global seed determines.
        reset_after: Whether the reset gate comes after the recurrent product, which then has a row of the bias too.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, units: int, activation: str | None = "tanh", recurrent_activation: str | None = "sigmoid",
                 use_bias: bool = True, *, kernel_initializer: Initializer = "glorot_uniform",
                 recurrent_initializer: Initializer = "orthogonal", bias_initializer: Initializer = "zeros",
                 kernel_regularizer: Penalty = None, recurrent_regularizer: Penalty = None,
                 bias_regularizer: Penalty = None, kernel_constraint: Constraint | str | None = None,
                 recurrent_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 dropout: float = 0, recurrent_dropout: float = 0, seed: int | None = None, reset_after: bool = True,
                 **options: Unpack[Common]) -> None:
        super().__init__("GRUCell", units=units, activation=activation, recurrent_activation=recurrent_activation,
                         use_bias=use_bias, kernel_initializer=kernel_initializer,
                         recurrent_initializer=recurrent_initializer, bias_initializer=bias_initializer,
                         kernel_regularizer=kernel_regularizer, recurrent_regularizer=recurrent_regularizer,
                         bias_regularizer=bias_regularizer, kernel_constraint=kernel_constraint,
                         recurrent_constraint=recurrent_constraint, bias_constraint=bias_constraint, dropout=dropout,
                         recurrent_dropout=recurrent_dropout, seed=seed, reset_after=reset_after, **options)


class StackedRNNCells(Wrapper):
    """Built-in cells as one, each of which takes the output of the one before.

    Args:
        cells: Its states are theirs, in this order.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, cells: Sequence[Layer], **options: Unpack[Common]) -> None:
        super().__init__("StackedRNNCells", cells=cells, **options)


class RNN(Wrapper):
    """Runs a cell over the steps: a built-in one, or any layer or model.

    Args:
        cell: Takes a step and the states, and gives an output and the next states.
        return_sequences: Whether to give the output of each step, and not only of the last.
        return_state: Whether the last states are further outputs.
        go_backwards: Whether to start with the last step. The outputs then come in that order.
        stateful: Whether each sample goes on from the state of that in its place in the batch before.
        unroll: Has no effect.
        zero_output_for_mask: Whether a masked step gives zeros, and not the output before it.
        time_major: As in Keras 2: the steps are the first axis, and so each batch is one run of them.
        state_size: The length of each state of a cell of your own.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, cell: Layer | Model | Sequence[Layer], return_sequences: bool = False,
                 return_state: bool = False, *, go_backwards: bool = False, stateful: bool = False,
                 unroll: bool = False, zero_output_for_mask: bool = False, time_major: bool = False,
                 state_size: int | Sequence[int | None] | None = None, **options: Unpack[Common]) -> None:
        super().__init__("RNN", cell=cell, return_sequences=return_sequences, return_state=return_state,
                         go_backwards=go_backwards, stateful=stateful, unroll=unroll,
                         zero_output_for_mask=zero_output_for_mask, time_major=time_major, state_size=state_size,
                         **options)


class Bidirectional(Wrapper):
    """Runs a recurrent layer forwards, and a second one backwards.

    Args:
        layer: The layer inside.
        merge_mode: How to join their outputs. One of `"concat"`, `"sum"`, `"mul"`, `"ave"`, or none.
        backward_layer: By default like the first, with weights of its own.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, layer: Layer, merge_mode: str | None = "concat", *, backward_layer: Layer | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("Bidirectional", layer=layer, merge_mode=merge_mode, backward_layer=backward_layer, **options)


class TimeDistributed(Wrapper):
    """Applies a layer or a model to each step.

    Args:
        layer: The layer inside.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, layer: Layer | Model, **options: Unpack[Common]) -> None:
        super().__init__("TimeDistributed", layer=layer, **options)


class MultiHeadAttention(Layer):
    """Attention of a query to a value, by a key. The key is by default the value, and that the query.

    Args:
        num_heads: The number of heads.
        key_dim: The width of a head's queries and keys.
        value_dim: The width of a head's values; by default `key_dim`.
        dropout: The share of the attention's weights to drop in training.
        use_bias: Whether to learn biases.
        output_shape: What replaces the query's last axis; by default nothing.
        attention_axes: Those to attend over; by default all between the batch and the last.
        sliding_window: A query sees only keys that are fewer steps away.
        kernel_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        kernel_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        use_gate: Whether the sigmoid of a further product of the query scales what the heads give.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, num_heads: int, key_dim: int, *, value_dim: int | None = None, dropout: float = 0,
                 use_bias: bool = True, output_shape: int | Sequence[int | None] | None = None,
                 attention_axes: Size | None = None, sliding_window: int | None = None,
                 kernel_initializer: Initializer = "glorot_uniform", bias_initializer: Initializer = "zeros",
                 kernel_regularizer: Penalty = None, bias_regularizer: Penalty = None,
                 kernel_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 use_gate: bool = False, seed: int | None = None, **options: Unpack[Common]) -> None:
        super().__init__("MultiHeadAttention", num_heads=num_heads, key_dim=key_dim, value_dim=value_dim,
                         dropout=dropout, use_bias=use_bias, output_shape=output_shape, attention_axes=attention_axes,
                         sliding_window=sliding_window, kernel_initializer=kernel_initializer,
                         bias_initializer=bias_initializer, kernel_regularizer=kernel_regularizer,
                         bias_regularizer=bias_regularizer, kernel_constraint=kernel_constraint,
                         bias_constraint=bias_constraint, use_gate=use_gate, seed=seed, **options)


class GroupQueryAttention(Layer):
    """The same for sequences, where several heads share their keys and values.

    Args:
        head_dim: The width of a head.
        num_query_heads: The number of heads.
        num_key_value_heads: The number of groups, which must divide that.
        dropout: The share of the attention's weights to drop in training.
        use_bias: Whether to learn biases.
        sliding_window: A query sees only keys that are fewer steps away.
        kernel_initializer: Makes that weight's first values.
        bias_initializer: Makes that weight's first values.
        kernel_regularizer: A penalty on that weight.
        bias_regularizer: A penalty on that weight.
        kernel_constraint: Bounds that weight after each update.
        bias_constraint: Bounds that weight after each update.
        use_gate: Whether the sigmoid of a further product of the query scales what the heads give.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, head_dim: int, num_query_heads: int, num_key_value_heads: int, *, dropout: float = 0,
                 use_bias: bool = True, sliding_window: int | None = None,
                 kernel_initializer: Initializer = "glorot_uniform", bias_initializer: Initializer = "zeros",
                 kernel_regularizer: Penalty = None, bias_regularizer: Penalty = None,
                 kernel_constraint: Constraint | str | None = None, bias_constraint: Constraint | str | None = None,
                 use_gate: bool = False, seed: int | None = None, **options: Unpack[Common]) -> None:
        super().__init__("GroupQueryAttention", head_dim=head_dim, num_query_heads=num_query_heads,
                         num_key_value_heads=num_key_value_heads, dropout=dropout, use_bias=use_bias,
                         sliding_window=sliding_window, kernel_initializer=kernel_initializer,
                         bias_initializer=bias_initializer, kernel_regularizer=kernel_regularizer,
                         bias_regularizer=bias_regularizer, kernel_constraint=kernel_constraint,
                         bias_constraint=bias_constraint, use_gate=use_gate, seed=seed, **options)


class Attention(Layer):
    """Luong's attention of a query to a value, by a key, which is by default the value.

    Args:
        use_scale: Whether to learn a factor for the scores.
        score_mode: A product, or the sum of `tanh(query + key)`. One of `"dot"`, `"concat"`.
        dropout: The share of the attention's weights to drop in training.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, use_scale: bool = False, score_mode: str = "dot", dropout: float = 0, seed: int | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("Attention", use_scale=use_scale, score_mode=score_mode, dropout=dropout, seed=seed, **options)


class AdditiveAttention(Layer):
    """Bahdanau's attention: the same, with the sum of `scale * tanh(query + key)` as the score.

    Args:
        use_scale: Whether to learn a factor for the scores.
        dropout: The share of the attention's weights to drop in training.
        seed: By default, one that the global seed determines.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, use_scale: bool = True, dropout: float = 0, *, seed: int | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("AdditiveAttention", use_scale=use_scale, dropout=dropout, seed=seed, **options)


class TextVectorization(Vectorizing):
    """Turns strings into token numbers or counts. It must read a model's input directly. Its vocabulary is given or
    found by `adapt`, and is saved with the model.

    Args:
        max_tokens: The size of the vocabulary at most, counting `[UNK]` and, in the mode `"int"`, the padding.
        standardize: As in Keras, these change ASCII characters only, but for `"unicode"`, which suits any script. One
            of `"lower_and_strip_punctuation"`, `"lower"`, `"strip_punctuation"`, `"unicode"`, or none.
        split: Only `"unicode"` knows spaces beyond ASCII's, and scripts without any. With none, a string is a word. One
            of `"whitespace"`, `"character"`, `"unicode"`, or none.
        ngrams: The most words in a token, or a list of the widths wanted.
        output_mode: Token numbers, with 0 for padding and 1 for unknown tokens; or a value for each token, the first
            for unknown ones. One of `"int"`, `"multi_hot"`, `"count"`, `"tf_idf"`.
        output_sequence_length: In the mode `"int"`, the length to cut or pad to; by default that of the longest text.
        pad_to_max_tokens: In the other modes, whether to give `max_tokens` values. Without it, `adapt` must come before
            the layer joins a model.
        vocabulary: In place of `adapt`.
        idf_weights: One for each token of that vocabulary, in the mode `"tf_idf"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, max_tokens: int | None = None, standardize: str | None = "lower_and_strip_punctuation",
                 split: str | None = "whitespace", ngrams: Size | None = 1, output_mode: str = "int",
                 output_sequence_length: int | None = None, *, pad_to_max_tokens: bool = False,
                 vocabulary: Sequence[str] | None = None, idf_weights: Sequence[float] | None = None,
                 **options: Unpack[Common]) -> None:
        super().__init__("TextVectorization", max_tokens=max_tokens, standardize=standardize, split=split,
                         ngrams=ngrams, output_mode=output_mode, output_sequence_length=output_sequence_length,
                         pad_to_max_tokens=pad_to_max_tokens, vocabulary=vocabulary, idf_weights=idf_weights, **options)


class StringLookup(Vectorizing):
    """Numbers strings by a vocabulary, which is given or found by `adapt`. It must read a model's input directly.

    Args:
        max_tokens: The size of the vocabulary at most, with the special tokens.
        num_oov_indices: How many numbers the unknown tokens share, from 0 or after the mask's. With none, they are an
            error.
        mask_token: Gets the number 0 in the mode `"int"`, and else does not count.
        oov_token: What stands for the unknown ones in the vocabulary.
        vocabulary: In place of `adapt`.
        idf_weights: One for each token of that vocabulary, in the mode `"tf_idf"`.
        invert: Whether to turn numbers back into tokens.
        output_mode: A number for each value; or a row for each with a 1 at that number; or one row for the whole last
            axis. One of `"int"`, `"one_hot"`, `"multi_hot"`, `"binary"`, `"count"`, `"tf_idf"`.
        pad_to_max_tokens: Whether a row has `max_tokens` values. Without it, `adapt` must come before a layer that
            gives rows joins a model.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, max_tokens: int | None = None, num_oov_indices: int = 1, mask_token: str | None = None,
                 oov_token: str = "[UNK]", vocabulary: Sequence[str] | None = None, *,
                 idf_weights: Sequence[float] | None = None, invert: bool = False, output_mode: str = "int",
                 pad_to_max_tokens: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("StringLookup", max_tokens=max_tokens, num_oov_indices=num_oov_indices, mask_token=mask_token,
                         oov_token=oov_token, vocabulary=vocabulary, idf_weights=idf_weights, invert=invert,
                         output_mode=output_mode, pad_to_max_tokens=pad_to_max_tokens, **options)


class IntegerLookup(Vectorizing):
    """The same for whole numbers, anywhere in a model.

    Args:
        max_tokens: The size of the vocabulary at most, with the special tokens.
        num_oov_indices: How many numbers the unknown tokens share, from 0 or after the mask's. With none, they are an
            error.
        mask_token: Gets the number 0 in the mode `"int"`, and else does not count.
        oov_token: What stands for the unknown ones in the vocabulary.
        vocabulary: In place of `adapt`.
        idf_weights: One for each token of that vocabulary, in the mode `"tf_idf"`.
        invert: Whether to turn numbers back into tokens.
        output_mode: A number for each value; or a row for each with a 1 at that number; or one row for the whole last
            axis. One of `"int"`, `"one_hot"`, `"multi_hot"`, `"binary"`, `"count"`, `"tf_idf"`.
        pad_to_max_tokens: Whether a row has `max_tokens` values. Without it, `adapt` must come before a layer that
            gives rows joins a model.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, max_tokens: int | None = None, num_oov_indices: int = 1, mask_token: int | None = None,
                 oov_token: int = -1, vocabulary: Sequence[int] | None = None, *,
                 idf_weights: Sequence[float] | None = None, invert: bool = False, output_mode: str = "int",
                 pad_to_max_tokens: bool = False, **options: Unpack[Common]) -> None:
        super().__init__("IntegerLookup", max_tokens=max_tokens, num_oov_indices=num_oov_indices, mask_token=mask_token,
                         oov_token=oov_token, vocabulary=vocabulary, idf_weights=idf_weights, invert=invert,
                         output_mode=output_mode, pad_to_max_tokens=pad_to_max_tokens, **options)


class CategoryEncoding(Layer):
    """Turns numbers from 0 to `num_tokens - 1` into rows. Any other number gives zeros.

    Args:
        num_tokens: The length of a row.
        output_mode: A row for each value with a 1 at that number, or one row for the whole last axis. One of
            `"one_hot"`, `"multi_hot"`, `"binary"`, `"count"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, num_tokens: int, output_mode: str = "multi_hot", **options: Unpack[Common]) -> None:
        super().__init__("CategoryEncoding", num_tokens=num_tokens, output_mode=output_mode, **options)


class Discretization(Adaptable):
    """Numbers each value by how many boundaries are at or below it. NaN goes into the last bin.

    Args:
        bin_boundaries: In ascending order, in place of `adapt`.
        num_bins: How many bins of equal counts `adapt` makes.
        epsilon: The share of the values by which such a boundary may be off.
        output_mode: A number for each value; or a row for each with a 1 at that number; or one row for the whole last
            axis. One of `"int"`, `"one_hot"`, `"multi_hot"`, `"count"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, bin_boundaries: Sequence[float] | None = None, num_bins: int | None = None,
                 epsilon: float = 0.01, output_mode: str = "int", **options: Unpack[Common]) -> None:
        super().__init__("Discretization", bin_boundaries=bin_boundaries, num_bins=num_bins, epsilon=epsilon,
                         output_mode=output_mode, **options)


class Hashing(Layer):
    """Puts strings into bins by a hash, with no vocabulary; it must then read a model's input directly. A number goes
    where its digits would, but makes its model run eagerly.

    Args:
        num_bins: With that of the mask.
        mask_value: A string or a number that gets bin 0 to itself.
        salt: One or two numbers, with which the hash is SipHash in place of FarmHash.
        output_mode: A number for each value; or a row for each with a 1 at that number; or one row for the whole last
            axis. One of `"int"`, `"one_hot"`, `"multi_hot"`, `"count"`.
        **options: `name`, `trainable`, `activity_regularizer` and, for a first layer, `input_shape`.
    """

    def __init__(self, num_bins: int, mask_value: str | int | None = None, salt: Size | None = None,
                 output_mode: str = "int", **options: Unpack[Common]) -> None:
        super().__init__("Hashing", num_bins=num_bins, mask_value=mask_value, salt=salt, output_mode=output_mode,
                         **options)


# Keras's short names.
MaxPool1D = MaxPooling1D
MaxPool2D = MaxPooling2D
MaxPool3D = MaxPooling3D
AvgPool1D = AveragePooling1D
AvgPool2D = AveragePooling2D
AvgPool3D = AveragePooling3D
GlobalMaxPool1D = GlobalMaxPooling1D
GlobalMaxPool2D = GlobalMaxPooling2D
GlobalMaxPool3D = GlobalMaxPooling3D
GlobalAvgPool1D = GlobalAveragePooling1D
GlobalAvgPool2D = GlobalAveragePooling2D
GlobalAvgPool3D = GlobalAveragePooling3D
