"""Runs a model counter from PyPI on a strict DIMACS file.

    python3 pypi.py pyganak|d4solver|tididi-cnf FILE SECONDS

It prints the competition's line for the count, and the time that the package took. That time
leaves out Python's start-up, the import and this script's own reading of the file.
"""

import importlib
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from pathlib import Path

# A weighted count is a Decimal, because a float would turn 1e-400 into 0.
Count = int | Fraction | Decimal
DECIMALS = Context(prec=17, Emin=MIN_EMIN, Emax=MAX_EMAX)
# A float holds every power of two up to this one, and down to its inverse.
FLOAT_BITS = 1000


@dataclass
class Formula:
    path: str
    variables: int = 0
    clauses: list[str] = field(default_factory=list)
    shown: list[int] | None = None
    weights: dict[int, Fraction] = field(default_factory=dict)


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
                    formula.weights[int(literal)] = Fraction(weight)
    return formula


def decimal(number: Fraction) -> Decimal:
    return DECIMALS.divide(number.numerator, number.denominator)


def bits(number: Fraction) -> int:
    """The binary logarithm of the magnitude, to within 1."""
    return number.numerator.bit_length() - number.denominator.bit_length()


def timed(count: Callable[[], Count]) -> tuple[Count, float]:
    start = time.perf_counter()
    return count(), time.perf_counter() - start


def ganak_once(formula: Formula, weights: dict[int, float]) -> tuple[Count, float]:
    """Counts with these weights, which may be on variables beyond the formula's."""
    package = importlib.import_module("pyganak")
    counter = package.WeightedCounter() if weights else package.Counter()
    variables = max([formula.variables, *weights])
    counter.new_vars(variables)
    counter.add_clauses(
        [list(map(int, clause.split()[:-1])) for clause in formula.clauses]
    )
    if formula.shown is not None:
        added = range(formula.variables + 1, variables + 1)
        counter.set_sampling_set([*formula.shown, *added])
    for literal, weight in weights.items():
        counter.set_lit_weight(literal, weight)
    return timed(counter.count)


def ganak(formula: Formula, _seconds: float) -> tuple[Count, float]:
    """Ganak computes with wide exponents, but pyganak takes and returns floats. So weights are
    scaled into their range, and if the count falls outside it, bisection finds a power of two
    that brings it in. Only the last count is timed."""
    if not formula.weights:
        return ganak_once(formula, {})
    weights: dict[int, float] = {}
    taken_out = 0
    # Unless it is 0, the count with `weights` lies between these powers of two.
    low, high = 0, formula.variables
    for variable in (literal for literal in formula.weights if literal > 0):
        pair = {lit: formula.weights[lit] for lit in (variable, -variable)}
        sizes = [bits(weight) for weight in pair.values() if weight] or [0]
        if max(sizes) - min(sizes) > 2 * FLOAT_BITS:
            sys.exit(f"pyganak cannot hold the weights of variable {variable}")
        fits = all(abs(size) <= FLOAT_BITS for size in sizes)
        shift = 0 if fits else (min(sizes) + max(sizes)) // 2
        weights |= {lit: float(w / Fraction(2) ** shift) for lit, w in pair.items()}
        if formula.shown is None or variable in formula.shown:
            taken_out += shift
            low, high = low + min(sizes) - shift - 1, high + max(sizes) - shift + 1
    scale = 0
    while True:
        # Each added variable is free, and multiplies the count by a part of 2^-scale.
        scaled, rest, variable = dict(weights), -scale, formula.variables
        while rest:
            part, variable = max(-FLOAT_BITS, min(FLOAT_BITS, rest)), variable + 1
            scaled[variable] = scaled[-variable] = 2.0 ** (part - 1)
            rest -= part
        count, seconds = ganak_once(formula, scaled)
        if math.isinf(count):
            low = scale + FLOAT_BITS
        elif math.fabs(count) < sys.float_info.min and low < scale - FLOAT_BITS:
            high = scale - FLOAT_BITS
        else:
            unscaled = Fraction(count) * Fraction(2) ** (scale + taken_out)
            return decimal(unscaled), seconds
        scale = (low + high) // 2


def d4(formula: Formula, _seconds: float) -> tuple[Count, float]:
    package = importlib.import_module("py_d4")
    if formula.shown is not None:
        sys.exit("d4solver has no projected counting")

    weights = {lit: f"{decimal(w):e}" for lit, w in formula.weights.items()}

    def count() -> Count:
        # The constructor that takes clauses crashes on some inputs.
        solver = package.Solver(formula.path)
        if not formula.weights:
            return int(solver.count().getResult())
        solver.setWeights(weights, package.WeightType.FLOAT)
        return Decimal(solver.count().getResult())

    return timed(count)


def tididi(formula: Formula, seconds: float) -> tuple[Count, float]:
    package = importlib.import_module("tididi_cnf")
    mode = "p" * (formula.shown is not None) + "w" * bool(formula.weights) + "mc"
    # Knowing its limit turns on its recovery from stalls.
    limit = int(min(seconds, 1e6) * 1000)

    def count() -> Count:
        try:
            answer = package.count_file(formula.path, mode=mode, time_limit_ms=limit)
        except package.IncompleteError as error:
            print("s UNKNOWN")
            sys.exit(str(error))
        if mode == "wmc":
            return Decimal(answer.stats["weighted_count"])
        exact: Count = answer.count
        return exact

    return timed(count)


def main() -> None:
    package, path, seconds = sys.argv[1:]
    counter = {"pyganak": ganak, "d4solver": d4, "tididi-cnf": tididi}[package]
    sys.set_int_max_str_digits(0)
    result, elapsed = counter(read(path), float(seconds))
    notation = {int: "arb int", Fraction: "arb frac"}.get(type(result))
    answer = f"{notation} {result}" if notation else f"double prec-sci {result:e}"
    print(f"\nc o seconds {elapsed:.6f}\nc s exact {answer}")


if __name__ == "__main__":
    main()
