"""What the tests share."""

import importlib.util
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

Test = TypeVar("Test", bound=Callable[..., Any])

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
HEPATITIS = "let rate = 0.8\n||Hep(x) | Jaun(x)||_x ~= rate\nJaun(Eric)"
# At N = 10, counting these would take years.
SEMIGROUPS = "forall x, y, z f(f(x, y), z) = f(x, f(y, z))"


def needs(*packages: str) -> Callable[[Test], Test]:
    missing = [name for name in packages if importlib.util.find_spec(name) is None]
    return unittest.skipIf(missing, f"needs {missing}")


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def file(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name
