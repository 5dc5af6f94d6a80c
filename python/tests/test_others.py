"""Entailment, plausibility, experiments, and the examples in the manual and the docstrings."""

import contextlib
import doctest
import importlib
import pkgutil
import subprocess
import sys

import random_worlds as rw
from support import EXAMPLES, HEPATITIS, ROOT, Case, needs


class Others(Case):
    def test_a_base_is_asked_the_queries_beside_it(self) -> None:
        self.file("a.clq", "(w|p), (b|p)")
        text = "signature b,f,p,w conditionals birds{ (b|p), (f|b), (!f|p), (w|b) }"
        found = rw.load(self.file("a.cl", text)).entail(systems=["z", "w"], explain=True)
        expected = [{"z": False, "w": True}, {"z": True, "w": True}]
        self.assertEqual([entry.entailed for entry in found], expected)
        self.assertEqual(found.layers, [["(f|b)", "(w|b)"], ["(b|p)", "(!f|p)"]])
        self.assertRegex(repr(found), r"\(w\|p\) +no +yes")

    def test_a_ranking_is_qualitative(self) -> None:
        space = rw.load(EXAMPLES / "plausibility/ranking.toml")
        self.assertTrue(space.survey().holds("A2"))
        self.assertIn("A2", space.survey()._repr_html_())
        self.assertIn("digraph", space.diagram())

    def experiment(self) -> rw.Experiment:
        self.file("a.kb", HEPATITIS)
        path = self.file("a.toml", "files = 'a.kb'\nn = [7, 8]\ntau = '1/4'")
        return rw.Experiment(path, self.folder / "out", variables={"rate": [0.8, 0.5]})

    def test_an_experiment_runs_its_jobs(self) -> None:
        experiment = self.experiment()
        self.assertEqual([job["state"] for job in experiment.jobs()], ["pending"] * 4)
        report = experiment.run()
        self.assertEqual(report.tables["Solved"].rows[0][1], "4 of 4")
        self.assertIn("<svg", report.plots["cactus"].svg)

    @needs("pandas")
    def test_the_results_are_a_data_frame(self) -> None:
        self.assertIn("107048", list(self.experiment().run().to_pandas()["count"]))

    @needs("mypy")
    def test_the_stubs_describe_the_extension(self) -> None:
        stubtest = [sys.executable, "-m", "mypy.stubtest", "_native"]
        subprocess.run(stubtest, cwd=rw.__path__[0], check=True)

    def test_the_examples_are_true(self) -> None:
        names = [it.name for it in pkgutil.iter_modules(rw.__path__, "random_worlds.")]
        failed = sum(
            doctest.testmod(it).failed for it in [rw, *map(importlib.import_module, names)]
        )
        runner, parser = doctest.DocTestRunner(), doctest.DocTestParser()
        for page in "README.md", "docs/python.md":
            text = (ROOT / page).read_text(encoding="utf-8").replace("```\n", "\n")
            with contextlib.chdir(ROOT):
                failed += runner.run(parser.get_doctest(text, {}, page, page, 0)).failed
        self.assertEqual(failed, 0)
