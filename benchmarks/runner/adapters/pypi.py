"""Runs a model counter from PyPI on a strict DIMACS file.

    python3 pypi.py pyganak|d4solver|tididi-cnf FILE SECONDS

It prints the competition's line for the count, and the time that the package took. That time
leaves out Python's start-up, the import and this script's own reading of the file.
"""

import importlib
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

Count = int | float | Fraction


@dataclass
class Formula:
    path: str
    variables: int = 0
    clauses: list[str] = field(default_factory=list)
    shown: list[int] | None = None
    weights: dict[int, float] = field(default_factory=dict)


def read(path: str) -> Formula:
    """Reads a file as `worlds` writes it: one clause a line, none empty or with a repeated
    variable, and both weights of a weighted variable."""
    formula = Formula(path)
    with Path(path).open(encoding="utf-8") as lines:
        for line in lines:
            if not line.startswith(("c", "p")):
                formula.clauses.append(line)
                continue
            match line.split():
                case ["p", "cnf", variables, _]:
                    formula.variables = int(variables)
                case ["c", "p", "show", *shown, "0"]:
                    formula.shown = (formula.shown or []) + [int(var) for var in shown]
                case ["c", "p", "weight", literal, weight, "0"]:
                    formula.weights[int(literal)] = float(Fraction(weight))
    return formula


def ganak(formula: Formula, _seconds: float) -> Callable[[], Count]:
    package = importlib.import_module("pyganak")
    counter = package.WeightedCounter() if formula.weights else package.Counter()
    counter.new_vars(formula.variables)
    counter.add_clauses(
        [list(map(int, clause.split()[:-1])) for clause in formula.clauses]
    )
    if formula.shown is not None:
        counter.set_sampling_set(formula.shown)
    for literal, weight in formula.weights.items():
        counter.set_lit_weight(literal, weight)
    count: Callable[[], Count] = counter.count
    return count


def d4(formula: Formula, _seconds: float) -> Callable[[], Count]:
    package = importlib.import_module("py_d4")
    if formula.shown is not None:
        sys.exit("d4solver has no projected counting")

    def count() -> Count:
        # The constructor that takes clauses crashes on some inputs.
        solver = package.Solver(formula.path)
        if not formula.weights:
            return int(solver.count().getResult())
        weights = {literal: repr(weight) for literal, weight in formula.weights.items()}
        solver.setWeights(weights, package.WeightType.FLOAT)
        return float(solver.count().getResult())

    return count


def tididi(formula: Formula, seconds: float) -> Callable[[], Count]:
    package = importlib.import_module("tididi_cnf")
    mode = "p" * (formula.shown is not None) + "w" * bool(formula.weights) + "mc"
    # Knowing its limit turns on its recovery from stalls.
    limit = int(min(seconds, 1e6) * 1000)

    def count() -> Count:
        try:
            result: Count = package.count_file(
                formula.path, mode=mode, time_limit_ms=limit
            ).count
        except package.IncompleteError as error:
            print("s UNKNOWN")
            sys.exit(str(error))
        return result

    return count


def main() -> None:
    package, path, seconds = sys.argv[1:]
    prepare = {"pyganak": ganak, "d4solver": d4, "tididi-cnf": tididi}[package]
    sys.set_int_max_str_digits(0)
    count = prepare(read(path), float(seconds))
    start = time.perf_counter()
    result = count()
    elapsed = time.perf_counter() - start
    notation = {int: "arb int", Fraction: "arb frac"}.get(
        type(result), "double prec-sci"
    )
    print(f"\nc o seconds {elapsed:.6f}\nc s exact {notation} {result}")


if __name__ == "__main__":
    main()
