"""Prints the number of models of the graph in a CPOG proof, in exact arithmetic.

    python3 cpog_count.py FORMULA.cnf PROOF.cpog

It checks nothing. The count is the formula's only if a CPOG checker accepts the proof.
"""

import sys
from fractions import Fraction
from math import prod
from pathlib import Path


def variables(formula: Path) -> int:
    with formula.open(encoding="utf-8") as lines:
        return next(int(line.split()[2]) for line in lines if line.startswith("p"))


def share(proof: Path, inputs: int) -> Fraction:
    """The share of all assignments that satisfy the root. The checker has shown that the parts
    of a product share no variable, and that those of a sum share no model."""
    shares = dict.fromkeys(range(1, inputs + 1), Fraction(1, 2))

    def of(word: str) -> Fraction:
        literal = int(word)
        return shares[literal] if literal > 0 else 1 - shares[-literal]

    root = None
    with proof.open(encoding="utf-8") as lines:
        for line in lines:
            match line.split():
                case ["c", *_]:
                    pass
                case ["r", literal]:
                    root = literal
                case [_, "p", node, *parts, "0"]:
                    shares[int(node)] = prod(map(of, parts), start=Fraction(1))
                case [_, "s", node, first, second, *_]:
                    shares[int(node)] = of(first) + of(second)
    if root is None:
        sys.exit(f"{proof} names no root")
    return of(root)


def main() -> None:
    formula, proof = map(Path, sys.argv[1:])
    inputs = variables(formula)
    sys.set_int_max_str_digits(0)
    print(share(proof, inputs) * 2**inputs)


if __name__ == "__main__":
    main()
