"""Learning rates that change from step to step, for an optimizer's `learning_rate`."""

from collections.abc import Sequence

from ._config import Config


class Schedule(Config):
    """Keras calls it a LearningRateSchedule."""

    _keras_names = ("__call__",)
    _advice = "make a new one with the arguments that you want, or set the rate from a callback"


class CosineDecay(Schedule):
    def __init__(
        self,
        initial_learning_rate: float,
        decay_steps: int,
        alpha: float = 0,
        *,
        warmup_target: float | None = None,
        warmup_steps: int = 0,
    ) -> None:
        super().__init__(
            "CosineDecay",
            initial_learning_rate=initial_learning_rate,
            decay_steps=decay_steps,
            alpha=alpha,
            warmup_target=warmup_target,
            warmup_steps=warmup_steps,
        )


class CosineDecayRestarts(Schedule):
    def __init__(
        self, initial_learning_rate: float, first_decay_steps: int, t_mul: float = 2, m_mul: float = 1, alpha: float = 0
    ) -> None:
        super().__init__(
            "CosineDecayRestarts",
            initial_learning_rate=initial_learning_rate,
            first_decay_steps=first_decay_steps,
            t_mul=t_mul,
            m_mul=m_mul,
            alpha=alpha,
        )


class ExponentialDecay(Schedule):
    def __init__(
        self, initial_learning_rate: float, decay_steps: int, decay_rate: float, staircase: bool = False
    ) -> None:
        super().__init__(
            "ExponentialDecay",
            initial_learning_rate=initial_learning_rate,
            decay_steps=decay_steps,
            decay_rate=decay_rate,
            staircase=staircase,
        )


class InverseTimeDecay(Schedule):
    def __init__(
        self, initial_learning_rate: float, decay_steps: int, decay_rate: float, staircase: bool = False
    ) -> None:
        super().__init__(
            "InverseTimeDecay",
            initial_learning_rate=initial_learning_rate,
            decay_steps=decay_steps,
            decay_rate=decay_rate,
            staircase=staircase,
        )


class PiecewiseConstantDecay(Schedule):
    def __init__(self, boundaries: Sequence[int], values: Sequence[float]) -> None:
        super().__init__("PiecewiseConstantDecay", boundaries=boundaries, values=values)


class PolynomialDecay(Schedule):
    def __init__(
        self,
        initial_learning_rate: float,
        decay_steps: int,
        end_learning_rate: float = 1e-4,
        power: float = 1,
        cycle: bool = False,
    ) -> None:
        super().__init__(
            "PolynomialDecay",
            initial_learning_rate=initial_learning_rate,
            decay_steps=decay_steps,
            end_learning_rate=end_learning_rate,
            power=power,
            cycle=cycle,
        )
