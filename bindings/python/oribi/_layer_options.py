"""The keyword arguments that layers share, for type checkers. The library holds their defaults and checks them."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from .regularizers import Regularizer

Size = int | Sequence[int]
Factor = float | Sequence[float]
Margins = int | Sequence[int] | Sequence[Sequence[int]]
Penalty = Regularizer | str | None
# A name, or Keras's description: {"class_name": "Constant", "config": {"value": 0.1}}.
Initializer = str | Mapping[str, object]


class Common(TypedDict, total=False):
    input_shape: Sequence[int | None]
    name: str
    trainable: bool
    activity_regularizer: Penalty


class Biased(Common, total=False):
    use_bias: bool
    bias_initializer: Initializer
    bias_regularizer: Penalty


class Kernel(Biased, total=False):
    kernel_initializer: Initializer
    kernel_regularizer: Penalty


class Window(TypedDict, total=False):
    dilation_rate: Size
    activation: str | None


class Conv(Kernel, Window, total=False):
    groups: int


class Transposed(Kernel, Window, total=False):
    output_padding: Size | None


class Depthwise(Biased, Window, total=False):
    depth_multiplier: int
    depthwise_initializer: Initializer
    depthwise_regularizer: Penalty


class Separable(Depthwise, total=False):
    pointwise_initializer: Initializer
    pointwise_regularizer: Penalty


class Embeddings(Common, total=False):
    embeddings_initializer: Initializer
    embeddings_regularizer: Penalty


class Normalizing(Common, total=False):
    center: bool
    scale: bool
    beta_initializer: Initializer
    gamma_initializer: Initializer
    beta_regularizer: Penalty
    gamma_regularizer: Penalty


class Moving(Normalizing, total=False):
    moving_mean_initializer: Initializer
    moving_variance_initializer: Initializer


class Slopes(Common, total=False):
    alpha_initializer: Initializer
    alpha_regularizer: Penalty
    shared_axes: Size


class Resampling(Common, total=False):
    crop_to_aspect_ratio: bool
    pad_to_aspect_ratio: bool
    fill_value: float
    antialias: bool


class Seeded(Common, total=False):
    seed: int | None


class Warp(Seeded, total=False):
    fill_mode: str
    interpolation: str
    fill_value: float


class Text(Common, total=False):
    pad_to_max_tokens: bool
    vocabulary: Sequence[str] | None
    idf_weights: Sequence[float] | None
