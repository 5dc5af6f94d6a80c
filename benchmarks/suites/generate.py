"""Writes the inputs of scaling.toml, relational.toml and sorts.toml. Most kinds come small, at a
usual size, and at ten times that.

python3 generate.py FOLDER
"""

import itertools
import math
import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

Lines = Iterator[str]


def species(statements: int) -> Lines:
    """A knowledge base in many independent parts, each with an exception to a default."""
    for k in range(statements // 4):
        yield f"Bird{k}(x) ~> Fly{k}(x)"
        yield f"Penguin{k}(x) ~> not Fly{k}(x)"
        yield f"forall x (Penguin{k}(x) -> Bird{k}(x))"
        yield f"Bird{k}(Tweety{k})"
    yield "query Fly0(Tweety0)"


def taxonomy(statements: int) -> Lines:
    """A knowledge base in one part: a binary tree of classes, with a statistic at its root."""
    for k in range(1, statements - 1):
        yield f"forall x (Class{k}(x) -> Class{(k - 1) // 2}(x))"
    yield "||Tall(x) | Class0(x)||_x ~= 1/2"
    yield "Class0(Ann)"
    yield "query Tall(Ann)"


def acquaintances(names: int) -> Lines:
    """Named people whose friendships form a tree with a few cycles. Each is asked about."""
    chance = random.Random(1)
    yield "forall x, y (Friend(x, y) -> Friend(y, x) and x != y)"
    yield "||Smokes(x)||_x ~= 0.3"
    yield "||Friend(x, y)||_{x,y} ~= 0.1"
    yield "||Smokes(y) | Friend(x, y) and Smokes(x)||_{x,y} ~= 0.6"
    yield "distinct all"
    for k in range(1, names):
        yield f"Friend(P{chance.randrange(k)}, P{k})"
    for _ in range(5):
        yield "Friend(P{}, P{})".format(*chance.sample(range(names), 2))
    for k in range(0, names, 20):
        yield f"{chance.choice(['', 'not '])}Smokes(P{k})"
    yield "query Smokes(p)"


def survey(predicates: int) -> Lines:
    """Predicates of stated shares, tied in a chain, and three relations that depend on them."""
    chance = random.Random(1)
    for k in range(predicates):
        yield f"||P{k}(x)||_x ~= {chance.choice([0.2, 0.3, 0.4, 0.5])}"
    for k in range(predicates - 2):
        yield f"||P{k}(x) and P{k + 1}(x) | P{k + 2}(x)||_x ~= 0.05"
    for relation in "RST":
        a, b = chance.choices(range(predicates), k=2)
        for first, second in itertools.product(["", "not "], repeat=2):
            condition = f"{first}P{a}(x) and {second}P{b}(y)"
            density = chance.choice([0.05, 0.1, 0.3, 0.6])
            yield f"||{relation}(x, y) | {condition}||_{{x,y}} ~= {density}"
    yield "R(A, B) and S(B, C) and P1(A)"
    yield "query P2(B)\nquery T(A, C)"


def viewers(number: int) -> Lines:
    """Two numbered sorts, an attribute of each, and a relation between them."""
    yield f"sort Viewer = {number}\nsort Film = {number // 100}"
    yield "declare Likes(Viewer, Film)"
    yield "||Teen(v)||_v ~= 0.3"
    yield "||Horror(f)||_f ~= 0.2"
    yield "||Likes(v, f) | Teen(v) and Horror(f)||_{v,f} ~= 0.4"
    yield "||Likes(v, f) | not Teen(v) and Horror(f)||_{v,f} ~= 0.1"
    yield "query Teen(Uma) | Likes(Uma, Alien) and Horror(Alien)"


def diagnosis(attributes: int) -> Lines:
    """Naive Bayes: attributes with five values each, whose shares depend on an illness."""
    chance = random.Random(1)
    yield "sort Patient\nsort Level = {L1, L2, L3, L4, L5}"
    yield "||Ill(p)||_{p in Patient} ~= 0.1"
    for k in range(attributes):
        for group in "Ill(p)", "not Ill(p)":
            shares = chance.sample([0.1, 0.15, 0.2, 0.25, 0.3], 4)
            for level, share in enumerate(shares, 1):
                yield f"||sign{k}(p) = L{level} | {group}||_p ~= {share}"
        yield f"sign{k}(Ann) = L{chance.randint(1, 5)}"
    yield "query Ill(Ann)"


def clinic(patients: int) -> Lines:
    """Named patients with their symptoms, and no query."""
    chance = random.Random(1)
    yield "sort Patient\ndistinct all"
    yield "||Flu(p)||_{p in Patient} ~= 0.2"
    for symptom, share in ("Fever", 0.9), ("Cough", 0.7):
        yield f"||{symptom}(p) | Flu(p)||_p ~= {share}"
        yield f"||{symptom}(p) | not Flu(p)||_p ~= 0.2"
        for k in range(patients):
            yield f"{chance.choice(['', 'not '])}{symptom}(P{k})"


def elements(digits: int) -> int:
    """The size at which there are so many graphs that their number has `digits` digits."""
    return math.ceil(math.sqrt(2 * digits / math.log10(2)))


def graphs(digits: int) -> Lines:
    yield r"\forall X: (\forall Y: ((E(X,Y) -> E(Y,X)) & (E(X,Y) -> (P(X) | P(Y)))))"
    yield f"v = {elements(digits)}"


def smokers(people: int) -> Lines:
    yield "~F(X,X)."
    yield "F(X,Y) -> F(Y,X)."
    yield "0.7 F(X,Y) & S(X) -> S(Y)"
    yield f"v = {people}"


def triples(number: int) -> Iterator[list[int]]:
    """Random constraints on three literals: 30 for each block of 15 variables, so that the count
    takes time in proportion to the file. Each has a positive literal, so there is a model."""
    chance = random.Random(1)
    shapes = [chance.sample(range(1, 16), 3) for _ in range(997)]
    for k in range(number):
        base, signs = k // 30 * 15, chance.getrandbits(16)
        a, b, c = shapes[signs % 997]
        yield [base + a, (base + b) * (signs >> 14 & 2) - base - b, -base - c]


def blocks(clauses: int) -> Lines:
    yield f"p cnf {math.ceil(clauses / 30) * 15} {clauses}"
    for a, b, c in triples(clauses):
        yield f"{a} {b} {c} 0"


def inequalities(number: int) -> Lines:
    yield f"* #variable= {math.ceil(number / 30) * 15} #constraint= {number}"
    for a, b, c in triples(number):
        yield f"+3 x{a} +2 {'~' * (b < 0)}x{abs(b)} +1 ~x{-c} >= 2 ;"


def path(variables: int) -> Lines:
    """One component of width 1: no two neighbours are both false."""
    yield f"p cnf {variables} {variables - 1}"
    for k in range(1, variables):
        yield f"{k} {k + 1} 0"


def pairs(digits: int) -> Lines:
    """A CNF whose count, a power of three, has `digits` digits."""
    clauses = math.ceil(digits / math.log10(3))
    yield f"p cnf {2 * clauses} {clauses}"
    for k in range(1, 2 * clauses, 2):
        yield f"{k} {k + 1} 0"


def diagram(edges: int) -> Lines:
    """A decision diagram over 200 variables, in c2d's layout."""
    variables, chance = 200, random.Random(1)
    widths = [
        min(2**depth, max(1, edges // (6 * variables))) for depth in range(variables)
    ]
    yield f"nnf {1 + 2 * variables + 3 * sum(widths)} {6 * sum(widths)} {variables}"
    yield "A 0"
    below, node = [0], 1
    for variable, width in enumerate(reversed(widths), 1):
        yield f"L {variable}\nL {-variable}"
        positive, layer = node, []
        node += 2
        for k in range(width):
            # Every node of the layer below has a parent.
            high = below[k % len(below)]
            low = below[k + width] if k + width < len(below) else chance.choice(below)
            yield f"A 2 {positive} {high}\nA 2 {positive + 1} {low}"
            yield f"O {variable} 2 {node} {node + 1}"
            layer.append(node + 2)
            node += 3
        below = layer


def defaults(conditionals: int) -> Lines:
    """A tree of classes, in which each has a property that its children reverse."""
    classes = range(1, conditionals // 2 + 1)
    yield "signature\nc0,f," + ",".join(f"c{k}" for k in classes)
    yield "conditionals\ntree {"
    yield ",\n".join(
        f"(c{k // 8}|c{k}),({'!' * (len(oct(k)) % 2)}f|c{k})" for k in classes
    )
    yield "}"


def questions(conditionals: int) -> Lines:
    last = conditionals // 2
    yield f"(c0|c{last}),\n(f|c{last},c1),\n(!f|c{last // 2})"


def exceptions(conditionals: int) -> Lines:
    """A chain of classes, each an exception to the one before, so that each has a layer."""
    classes = range(1, conditionals // 2 + 1)
    yield "signature\nc0,f," + ",".join(f"c{k}" for k in classes)
    yield "conditionals\nchain {"
    yield ",\n".join(f"(c{k - 1}|c{k}),({'!' * (k % 2)}f|c{k})" for k in classes)
    yield "}"


def early_questions(_conditionals: int) -> Lines:
    yield "(c0|c5),\n(f|c4,c1),\n(f|c3)"


def ranking(worlds: int) -> Lines:
    names = [f"w{k}" for k in range(worlds)]
    yield f'measure = "ranking"\nworlds = {names}\n[values]'
    for k, name in enumerate(names):
        yield f"{name} = {k // 2}"
    yield '[ask]\ncompare = ["w0 vs w1 or w2"]\ndefault = ["all -> not w2"]'


def batch(jobs: int) -> Lines:
    yield f'files = "path-small.cnf"\nrepeats = {jobs}\njobs = 1'


# For each file, its generator with the small size and the usual one.
INPUTS: dict[str, tuple[Callable[[int], Lines], int, int]] = {
    "species.kb": (species, 4, 1_000),
    "taxonomy.kb": (taxonomy, 5, 1_000),
    "acquaintances.kb": (acquaintances, 5, 1_000),
    "graphs.wfomcs": (graphs, 10, 100_000),
    "smokers.mln": (smokers, 5, 100),
    "blocks.cnf": (blocks, 60, 390_000),
    "path.cnf": (path, 20, 10_000),
    "pairs.cnf": (pairs, 10, 100_000),
    "inequalities.opb": (inequalities, 60, 30_000),
    "diagram.nnf": (diagram, 1_000, 1_070_000),
    "defaults.cl": (defaults, 10, 1_000),
    "defaults.clq": (questions, 10, 1_000),
    "exceptions.cl": (exceptions, 10, 1_000),
    "exceptions.clq": (early_questions, 10, 1_000),
    "ranking.toml": (ranking, 3, 6),
    "batch.toml": (batch, 1, 100),
}


# The files that have only one size.
SINGLE_INPUTS: dict[str, Lines] = {
    "survey.kb": survey(10),
    "viewers.kb": viewers(100_000),
    "diagnosis.kb": diagnosis(30),
    "clinic.kb": clinic(1_000),
}


def write(file: Path, lines: Lines) -> None:
    with file.open("w", encoding="utf-8") as output:
        output.writelines(line + "\n" for line in lines)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, (generate, small, usual) in INPUTS.items():
        for label, size in [("small", small), ("x1", usual), ("x10", 10 * usual)]:
            write(folder / name.replace(".", f"-{label}."), generate(size))
    for name, lines in SINGLE_INPUTS.items():
        write(folder / name, lines)


if __name__ == "__main__":
    main()
