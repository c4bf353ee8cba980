"""Optimizers, with Keras's arguments and defaults. `compile` also takes a name, such as "adam"."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypedDict

from ._config import NamedConfig
from .schedules import Schedule

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Common(TypedDict, total=False):
    weight_decay: float
    clipnorm: float
    clipvalue: float
    global_clipnorm: float


class _Adam(_Common, total=False):
    beta_1: float
    beta_2: float
    epsilon: float
    amsgrad: bool


class Optimizer(NamedConfig):
    """Each also takes `weight_decay`, and one of `clipnorm`, `clipvalue` and `global_clipnorm`."""


class Adadelta(Optimizer):
    def __init__(
        self,
        learning_rate: float | Schedule = 0.001,
        rho: float = 0.95,
        epsilon: float = 1e-7,
        **options: Unpack[_Common],
    ) -> None:
        super().__init__("Adadelta", learning_rate=learning_rate, rho=rho, epsilon=epsilon, **options)


class Adagrad(Optimizer):
    def __init__(
        self,
        learning_rate: float | Schedule = 0.001,
        initial_accumulator_value: float = 0.1,
        epsilon: float = 1e-7,
        **options: Unpack[_Common],
    ) -> None:
        super().__init__(
            "Adagrad",
            learning_rate=learning_rate,
            initial_accumulator_value=initial_accumulator_value,
            epsilon=epsilon,
            **options,
        )


class Adam(Optimizer):
    def __init__(
        self,
        learning_rate: float | Schedule = 0.001,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-7,
        amsgrad: bool = False,
        **options: Unpack[_Common],
    ) -> None:
        super().__init__(
            "Adam",
            learning_rate=learning_rate,
            beta_1=beta_1,
            beta_2=beta_2,
            epsilon=epsilon,
            amsgrad=amsgrad,
            **options,
        )


class AdamW(Optimizer):
    """Takes Adam's arguments, and has a `weight_decay` of 0.004."""

    def __init__(self, learning_rate: float | Schedule = 0.001, **options: Unpack[_Adam]) -> None:
        super().__init__("AdamW", learning_rate=learning_rate, **options)


class RMSprop(Optimizer):
    def __init__(
        self,
        learning_rate: float | Schedule = 0.001,
        rho: float = 0.9,
        momentum: float = 0,
        epsilon: float = 1e-7,
        centered: bool = False,
        **options: Unpack[_Common],
    ) -> None:
        super().__init__(
            "RMSprop",
            learning_rate=learning_rate,
            rho=rho,
            momentum=momentum,
            epsilon=epsilon,
            centered=centered,
            **options,
        )


class SGD(Optimizer):
    def __init__(
        self,
        learning_rate: float | Schedule = 0.01,
        momentum: float = 0,
        nesterov: bool = False,
        **options: Unpack[_Common],
    ) -> None:
        super().__init__("SGD", learning_rate=learning_rate, momentum=momentum, nesterov=nesterov, **options)
