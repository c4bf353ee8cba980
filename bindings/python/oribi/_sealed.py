"""Python lets a program set any attribute and override any method. The library would see neither, so both raise."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, ClassVar


def _is_ours(thing: object) -> bool:
    return str(getattr(thing, "__module__", "")).startswith("oribi.")


class Sealed:
    """Only properties can be set. A user's subclass may add names of its own, which mean nothing to Keras."""

    _keras_names: ClassVar[Collection[str]] = ()  # What Keras would call or read, and oribi does not.
    _advice: ClassVar[str] = "make a new one with the arguments that you want"

    if not TYPE_CHECKING:  # Type checkers would take these to allow any arguments and any attributes.

        def __new__(cls, *_: object, **__: object) -> Sealed:
            cls._refuse_overrides(cls._keras_names)
            return super().__new__(cls)

        def __setattr__(self, name: str, value: object) -> None:
            if not name.startswith("_") and not self._can_set(name):
                raise AttributeError(f"setting {type(self).__name__}.{name} would have no effect; {self._advice}")
            super().__setattr__(name, value)

    @classmethod
    def _refuse_overrides(cls, names: Collection[str]) -> None:
        for owner in cls.__mro__[:-1]:
            for name in [] if _is_ours(owner) else filter(vars(owner).__contains__, names):
                raise TypeError(f"oribi would never use {cls.__name__}.{name}; {cls._advice}")

    def _refuse_shadowed_options(self) -> None:
        """For the end of `__init__`, when the options are known."""
        if not _is_ours(type(self)):
            names = self._option_names()
            self._refuse_overrides(names)
            for name in filter(vars(self).__contains__, names):
                setattr(self, name, vars(self)[name])

    def _option_names(self) -> Collection[str]:
        return ()

    def _can_set(self, name: str) -> bool:
        if isinstance(getattr(type(self), name, None), property):
            return True  # It raises unless it has a setter.
        return not _is_ours(type(self)) and name not in self._keras_names and name not in self._option_names()
