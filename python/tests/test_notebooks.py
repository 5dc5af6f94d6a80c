"""The example notebooks, each run from top to bottom in a kernel of its own."""

import importlib
import os
from unittest import mock

from support import ROOT, Case, needs


class Notebooks(Case):
    @needs("nbclient", "ipykernel", "networkx", "pandas")
    def test_each_runs_without_an_error_or_a_warning(self) -> None:
        nbclient, nbformat = map(importlib.import_module, ["nbclient", "nbformat"])
        self.enterContext(mock.patch.dict(os.environ, TMPDIR=str(self.folder)))
        for name in "diagnosis", "homophily", "counters":
            with self.subTest(name):
                notebook = nbformat.read(ROOT / f"python/notebooks/{name}.ipynb", as_version=4)
                nbclient.execute(notebook, cwd=self.folder, timeout=120)
                outputs = [it for cell in notebook.cells for it in cell.get("outputs", [])]
                self.assertEqual([it for it in outputs if it.get("name") == "stderr"], [])
                self.assertIn("image/svg+xml", str(outputs))
