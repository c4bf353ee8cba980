"""Carries exceptions past the library's frames.

While the library works, Python code runs only in its callbacks, signal handlers included, and ctypes drops whatever a
callback raises. So the exception is held, the library is asked to stop, and it is raised once the call has returned.
The calls of other threads are stopped in the same way when Python exits, since a callback would then crash.
"""

import atexit
import os
import signal
import threading
import time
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


_calls: dict[int, list[Call]] = {}  # By thread. A callback may start another.
_exiting = threading.Event()


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _should_stop(_: object) -> int:
    call = _calls[threading.get_ident()][-1]
    if call.failure is None and _exiting.is_set() and not _is_main_thread():
        call.failure = SystemExit()
    return int(call.failure is not None)


_check = _native.InterruptCheck(_should_stop)


def _stop_other_threads() -> None:
    _exiting.set()
    deadline = time.monotonic() + 10
    # One that is in a user's function may never return. Python ends it there.
    while time.monotonic() < deadline and any(
        not call._can_raise for own in list(_calls.values()) for call in own[-1:]
    ):
        time.sleep(0.001)


def _forget_other_threads() -> None:
    for thread in _calls.keys() - {threading.get_ident()}:
        del _calls[thread]


atexit.register(_stop_other_threads)
os.register_at_fork(after_in_child=_forget_other_threads)


@contextmanager
def _checked(call: Call) -> Iterator[None]:
    calls = _calls.setdefault(threading.get_ident(), [])
    try:
        calls.append(call)
        if _exiting.is_set() and not _is_main_thread():
            raise SystemExit
        _native.call("set_interrupt_check", _check, None)
        yield
    finally:
        calls.pop()
        if not calls:
            del _calls[threading.get_ident()]
            _native.call("set_interrupt_check", None, None)


@contextmanager
def _catching_signals(call: Call) -> Iterator[None]:
    try:
        for number in _SIGNALS if _is_main_thread() else ():
            if callable(handler := signal.getsignal(number)):
                call.handlers[number] = handler
                signal.signal(number, call.on_signal)
        yield
    finally:
        for taken, handler in call.handlers.items():
            if signal.getsignal(taken) == call.on_signal:
                signal.signal(taken, handler)


@contextmanager
def interruptible() -> Iterator[Call]:
    call = Call()
    try:
        with _catching_signals(call), _checked(call):
            yield call
    except Exception:
        if call.failure is None:  # Else the library only says that it was interrupted.
            raise
    if call.failure is not None:
        raise call.failure
