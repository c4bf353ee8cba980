"""Keras's callbacks. Their state is saved in checkpoints, so a resumed run is the same run."""

from collections.abc import Callable

from ._config import NamedConfig
from ._native import StrPath


class Callback(NamedConfig):
    """An entry of `fit(callbacks=...)`. For code of your own, use LambdaCallback."""


class CSVLogger(Callback):
    """Writes a row an epoch."""

    def __init__(self, filename: StrPath, separator: str = ",", append: bool = False) -> None:
        super().__init__("CSVLogger", filename=filename, separator=separator, append=append)


class EarlyStopping(Callback):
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
        super().__init__("LambdaCallback")
        self._on_epoch_end = on_epoch_end


class ModelCheckpoint(Callback):
    """Saves the model. `filepath` may hold fields such as {epoch:02d} and {val_loss:.2f}."""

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


class ReduceLROnPlateau(Callback):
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


class TerminateOnNaN(Callback):
    """Stops when the loss is NaN or infinite."""

    def __init__(self, raise_error: bool = False) -> None:
        super().__init__("TerminateOnNaN", raise_error=raise_error)
