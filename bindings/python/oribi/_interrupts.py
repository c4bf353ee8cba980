"""Carries exceptions past the library's frames.

While the library works, Python code runs only in its callbacks, signal handlers included, and ctypes drops whatever a
callback raises. So the exception is held, the library is asked to stop, and it is raised once the call has returned.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from . import _native

_SIGNALS = [number for number in signal.Signals if not number.name.startswith("SIGRT")]


class Call:
    def __init__(self) -> None:
        self.failure: BaseException | None = None
        self.handlers: dict[int, Callable[[int, FrameType | None], object]] = {}
        self._can_raise = False

    def run(self, function: Callable[[], object]) -> None:
        """Runs a callback's work, unless something has failed already."""
        try:
            self._can_raise = self.failure is None
            if self._can_raise:
                function()
            self._can_raise = False
        except BaseException as failure:
            self._can_raise = False
            self.failure = failure

    def on_signal(self, number: int, frame: FrameType | None) -> None:
        if self._can_raise:
            self.handlers[number](number, frame)
        else:
            self.run(lambda: self.handlers[number](number, frame))


_calls: list[Call] = []  # Those of the main thread, which alone gets signals. A callback may start another.
_check = _native.InterruptCheck(lambda _: int(_calls[-1].failure is not None))


@contextmanager
def _catching_signals(call: Call) -> Iterator[None]:
    try:
        _calls.append(call)
        _native.call("set_interrupt_check", _check, None)
        for number in _SIGNALS:
            if callable(handler := signal.getsignal(number)):
                call.handlers[number] = handler
                signal.signal(number, call.on_signal)
        yield
    finally:
        _calls.pop()
        if not _calls:
            _native.call("set_interrupt_check", None, None)
        for taken, handler in call.handlers.items():
            if signal.getsignal(taken) == call.on_signal:
                signal.signal(taken, handler)


@contextmanager
def interruptible() -> Iterator[Call]:
    call = Call()
    try:
        if threading.current_thread() is threading.main_thread():
            with _catching_signals(call):
                yield call
        else:
            yield call
    except Exception:
        if call.failure is None:  # Else the library only says that it was interrupted.
            raise
    if call.failure is not None:
        raise call.failure
