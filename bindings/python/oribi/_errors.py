class Error(Exception):
    """Every failure that the library reports. The message names what it got and what it needed."""


class OutOfMemoryError(Error, MemoryError):
    """A device, or the limit set for it, has no room."""


class UnavailableError(Error):
    """A data set is not on this machine, and could not be downloaded."""
