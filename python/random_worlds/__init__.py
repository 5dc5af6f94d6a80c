"""Degrees of belief from statistical knowledge bases, on an exact model counter.

>>> import random_worlds as rw
>>> kb = rw.KnowledgeBase("||Hep(x) | Jaun(x)||_x ~= 0.8\\nJaun(Eric)")
>>> kb.belief("Hep(Eric)").estimate
0.8
>>> kb.belief("Hep(Eric)", n=8, tau="1/4").probability
Fraction(9908, 13381)
>>> rw.Formula([[1, 2], [-2, 3]], variables=4).count()
8

`load` reads a file of any format. `Data` measures proportions in a data set.
"""

from ._beliefs import Belief, Beliefs
from ._data import Data
from ._display import Plot, Table
from ._entailment import Conditionals, Entailed, Entailment
from ._errors import (
    DoesNotApplyError,
    Error,
    InputError,
    InputWarning,
    OutOfMemoryError,
    OutOfTimeError,
    TooLargeError,
)
from ._experiment import Experiment, Report
from ._facts import name
from ._files import load
from ._formula import Best, Circuit, Formula, Models
from ._knowledge import Grounding, KnowledgeBase, Summary
from ._native import VERSION
from ._options import Limits, Options
from ._plausibility import Space, Survey
from ._worlds import World, Worlds

__version__: str = VERSION

__all__ = [
    "Belief",
    "Beliefs",
    "Best",
    "Circuit",
    "Conditionals",
    "Data",
    "DoesNotApplyError",
    "Entailed",
    "Entailment",
    "Error",
    "Experiment",
    "Formula",
    "Grounding",
    "InputError",
    "InputWarning",
    "KnowledgeBase",
    "Limits",
    "Models",
    "Options",
    "OutOfMemoryError",
    "OutOfTimeError",
    "Plot",
    "Report",
    "Space",
    "Summary",
    "Survey",
    "Table",
    "TooLargeError",
    "World",
    "Worlds",
    "load",
    "name",
]
