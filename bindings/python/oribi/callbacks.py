"""Keras's callbacks. Their state is saved in checkpoints, so a resumed run is the same run."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ._config import NamedConfig, to_json
from ._native import Handle, StrPath
from ._sealed import Sealed

if TYPE_CHECKING:
    from ._model import Model

_OTHER_HOOKS = (
    *(f"on_{part}_{end}" for part in ("batch", "train", "test", "predict") for end in ("begin", "end")),
    *(f"on_{part}_batch_{end}" for part in ("train", "test", "predict") for end in ("begin", "end")),
    *("on_epoch_begin", "on_progress", "set_model", "set_params"),
)


class Callback(Sealed):
    """An entry of `fit(callbacks=...)`. For code of your own, derive from it and override `on_epoch_end`."""

    model: Model  # Set by `fit`.
    _keras_names = _OTHER_HOOKS
    _advice = "Python code runs only in on_epoch_end of a Callback or a LambdaCallback"

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> object:
        """It may set `self.model.stop_training`. What it raises comes out of `fit`."""
        return None

    def _can_set(self, name: str) -> bool:
        return name in ("model", "on_epoch_end") or super()._can_set(name)


class _BuiltIn(NamedConfig, Callback):
    """One that runs in the library, where it lasts from `fit` to `fit`."""

    _keras_names = (
        *_OTHER_HOOKS,
        *("on_epoch_end", "get_monitor_value", "in_cooldown", "_is_improvement", "_save_model", "_should_save_model"),
        *("best", "best_epoch", "best_weights", "cooldown_counter", "monitor_op", "stopped_epoch", "wait"),
    )
    _advice = "make a new one with the arguments that you want, and put code of your own in a Callback beside it"
    _can_set = Sealed._can_set
    _made: Handle | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts afresh."""
        return {**vars(self), "_made": None}

    def _handle(self) -> Handle:
        if self._made is None:
            self._made = Handle("callback").filled_by("callback_create", to_json(self))
        return self._made


class CSVLogger(_BuiltIn):
    """Writes a row an epoch."""

    def __init__(self, filename: StrPath, separator: str = ",", append: bool = False) -> None:
        super().__init__("CSVLogger", filename=filename, separator=separator, append=append)


class EarlyStopping(_BuiltIn):
    """Stops once `patience` epochs in a row have not beaten the best by more than `min_delta`."""

    def __init__(
        self,
        monitor: str = "val_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: int = 0,
        mode: str = "auto",
        baseline: float | None = None,
        restore_best_weights: bool = False,
        start_from_epoch: int = 0,
    ) -> None:
        super().__init__(
            "EarlyStopping",
            monitor=monitor,
            min_delta=min_delta,
            patience=patience,
            verbose=bool(verbose),
            mode=mode,
            baseline=baseline,
            restore_best_weights=restore_best_weights,
            start_from_epoch=start_from_epoch,
        )


class LambdaCallback(Callback):
    """Calls `on_epoch_end(epoch, logs)`, which may set `model.stop_training`. What it raises comes out of `fit`."""

    def __init__(self, *, on_epoch_end: Callable[[int, dict[str, float]], object]) -> None:
        self._function = on_epoch_end

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> object:
        return self._function(epoch, logs)


class ModelCheckpoint(_BuiltIn):
    """Saves the model. `filepath` may hold fields such as {epoch:02d} and {val_loss:.2f}.

    A model whose loss or weights are not finite is not saved. The best so far lasts from one `fit` to the next.
    """

    def __init__(
        self,
        filepath: StrPath,
        monitor: str = "val_loss",
        verbose: int = 0,
        save_best_only: bool = False,
        *,
        mode: str = "auto",
        save_freq: int | str = "epoch",
        initial_value_threshold: float | None = None,
    ) -> None:
        super().__init__(
            "ModelCheckpoint",
            filepath=filepath,
            monitor=monitor,
            verbose=bool(verbose),
            save_best_only=save_best_only,
            mode=mode,
            save_freq=None if save_freq == "epoch" else save_freq,
            initial_value_threshold=initial_value_threshold,
        )


class ReduceLROnPlateau(_BuiltIn):
    """Multiplies the learning rate by `factor` once `patience` epochs in a row have not beaten the best."""

    def __init__(
        self,
        monitor: str = "val_loss",
        factor: float = 0.1,
        patience: int = 10,
        verbose: int = 0,
        mode: str = "auto",
        min_delta: float = 1e-4,
        cooldown: int = 0,
        min_lr: float = 0,
    ) -> None:
        super().__init__(
            "ReduceLROnPlateau",
            monitor=monitor,
            factor=factor,
            patience=patience,
            verbose=bool(verbose),
            mode=mode,
            min_delta=min_delta,
            cooldown=cooldown,
            min_lr=min_lr,
        )


class TerminateOnNaN(_BuiltIn):
    """Stops when the loss or a weight is NaN or infinite."""

    def __init__(self, raise_error: bool = False) -> None:
        super().__init__("TerminateOnNaN", raise_error=raise_error)
