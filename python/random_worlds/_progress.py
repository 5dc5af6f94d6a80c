"""The progress of a long call. The extension calls `show` twenty times a second, and then `close`."""

import importlib
import shutil
import sys
from collections.abc import Callable
from typing import Any

# A call that ends sooner than this shows nothing.
QUIET_SECONDS = 1


class Callback:
    """Hands the progress to a function of the user's."""

    def __init__(self, function: Callable[[float, str], object]) -> None:
        self.show = function

    def close(self) -> None:
        """There is nothing to clear."""


class Line:
    """One line in a notebook or on a terminal, which is cleared at the end."""

    def __init__(self) -> None:
        self._text = ""
        self._output: Any = None

    def show(self, seconds: float, doing: str) -> None:
        if seconds >= QUIET_SECONDS:
            self._write(f"{int(seconds)} s  {doing}")

    def close(self) -> None:
        self._write("")

    def _write(self, text: str) -> None:
        if text == self._text:
            return
        self._text = text
        if "ipykernel" in sys.modules and sys.modules["IPython"].get_ipython():
            content = {"text/plain": text} if text else {}
            if self._output is None:
                display = importlib.import_module("IPython.display").display
                self._output = display(content, raw=True, display_id=True)
            else:
                self._output.update(content, raw=True)
        elif sys.stderr is not None and sys.stderr.isatty():
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{text[:width]}\x1b[K", end="", file=sys.stderr, flush=True)
