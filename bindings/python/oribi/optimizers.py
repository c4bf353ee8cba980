"""Optimizers, with Keras's arguments and defaults. `compile` also takes a name, such as "adam"."""

from __future__ import annotations

import json
from ctypes import byref, c_double
from typing import TYPE_CHECKING, Any, TypedDict
from weakref import WeakKeyDictionary

from . import _native
from ._config import NamedConfig
from .schedules import Schedule

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._model import Model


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
    """Each also takes `weight_decay`, and one of `clipnorm`, `clipvalue` and `global_clipnorm`.

    Each `compile` starts from these arguments, with fresh state. Only `model.optimizer` stands for a model's own.
    """

    _keras_names = (
        *(
            "add_variable",
            "apply",
            "apply_gradients",
            "build",
            "finalize_variable_values",
            "get_updates",
            "update_step",
        ),
        *("clipnorm", "clipvalue", "global_clipnorm", "iterations", "lr", "weight_decay"),
    )
    _advice = "only learning_rate can change, so compile with a new optimizer"
    _owner: Model | None = None  # If this is its `optimizer`.

    def __init__(self, class_name: str, /, **arguments: object) -> None:
        super().__init__(class_name, **arguments)
        self._compilations: WeakKeyDictionary[Model, object] = WeakKeyDictionary()

    def __getstate__(self) -> dict[str, Any]:
        """A copy steers no model."""
        return {name: value for name, value in vars(self).items() if name not in ("_compilations", "_owner")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _arguments=dict(state["_arguments"]), _compilations=WeakKeyDictionary())

    def _steer(self, model: Model) -> None:
        self._compilations.pop(model, None)  # The latest comes last.
        self._compilations[model] = model._compilation

    def _models(self) -> list[Model]:
        return [model for model, compilation in self._compilations.items() if model._compilation is compilation]

    @property
    def learning_rate(self) -> float | Schedule:
        """After `compile`, the rate of that model's next step. Setting it reaches all that are compiled with this."""
        if not (models := self._models()):
            given = self._arguments["learning_rate"]
            return given if isinstance(given, Schedule) else float(given)  # type: ignore[arg-type]
        rate = c_double()
        _native.call("model_learning_rate", models[-1]._handle, byref(rate))
        return rate.value

    @learning_rate.setter
    def learning_rate(self, rate: float | Schedule) -> None:
        for model in self._models():
            if isinstance(rate, Schedule):
                raise TypeError("after compile, learning_rate takes only a number; compile with a new optimizer")
            model.set_learning_rate(rate)
        self._arguments["learning_rate"] = rate


def _optimizer_of(model: Model) -> Optimizer:
    arguments = json.loads(_native.text("model_optimizer", model._handle))
    class_name = arguments.pop("name")
    if isinstance(schedule := arguments["learning_rate"], dict):
        arguments["learning_rate"] = Schedule(schedule["class_name"], **schedule["config"])
    optimizer: Optimizer = object.__new__(globals().get(class_name, Optimizer))
    Optimizer.__init__(optimizer, class_name, **arguments)
    optimizer._owner = model
    optimizer._steer(model)
    return optimizer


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
