"""The exceptions and warnings. The extension makes them through `failure` and `warn`."""

import inspect
import warnings
from collections.abc import Sequence
from typing import Any


class Error(Exception):
    """The base of this package's exceptions. Trouble with a file is an `OSError`."""

    partial: Any = None
    """For a call that gives many answers, those that it had found by then."""


class InputError(Error, ValueError):
    """The syntax is wrong, or what is asked makes no sense. Its text is the command's diagnostic."""

    message: str = ""
    """The cause alone, without its place."""
    file: str | None = None
    line: int | None = None
    column: int | None = None
    help: Sequence[str] = ()
    """Likely fixes."""


class DoesNotApplyError(InputError):
    """The engine or method that was chosen cannot handle this input."""


class TooLargeError(InputError):
    """The job is past a stated limit, and was not started."""


class OutOfTimeError(Error, TimeoutError):
    """The `time` of the call ran out."""


class OutOfMemoryError(Error, MemoryError):
    """The `memory` of the call ran out."""


class InputWarning(UserWarning):
    """A likely slip, such as a misspelt name in a query."""


KINDS: dict[str, type[Error]] = {
    "input": InputError,
    "does-not-apply": DoesNotApplyError,
    "too-large": TooLargeError,
    "time": OutOfTimeError,
    "memory": OutOfMemoryError,
}


def failure(
    kind: str,
    text: str,
    message: str,
    file: str | None,
    line: int | None,
    column: int | None,
    help: Sequence[str],
    partial: object,
) -> Error:
    error = KINDS.get(kind, Error)(text)
    error.partial = partial
    vars(error).update(message=message, file=file, line=line, column=column, help=help)
    return error


def bad_input(message: str) -> Error:
    return failure("input", f"error: {message}", message, None, None, None, (), None)


def warn(text: str) -> None:
    """Issues a warning that points at the user's own line."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text.removeprefix("warning: "), InputWarning, stacklevel=level)
