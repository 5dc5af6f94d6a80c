"""From Python's collections, data frames and graphs to tables of facts.

Data frames and graphs are known by their attributes, so their packages are never imported.
"""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._errors import bad_input

if TYPE_CHECKING:
    import pandas

Facts: TypeAlias = "Mapping[str, Any] | pandas.DataFrame"
# Some arguments, and there a truth value, the name of a function's value, or nothing known.
Row: TypeAlias = tuple[list[str], bool | str | None]
Table: TypeAlias = tuple[str, list[Row]]


def name(value: object) -> str:
    """The constant that stands for a value, to put in a formula. It is quoted if it needs to be.

    >>> print(name("Ann"), name("Ann O'Neil"), name(17))
    Ann "Ann O'Neil" "17"
    """
    return _native.spelling(text(value))


def text(value: Any) -> str:
    """The name of a value. pandas turns 17 into 17.0 beside a gap, so those are one name."""
    if isinstance(value, str):
        return value
    if type(value) is int:
        return str(value)
    if is_missing(value) or is_truth(value) or isinstance(value, Iterable):
        raise bad_input(f"{value!r} cannot be the name of an individual")
    is_whole = isinstance(value, numbers.Real) and float(value).is_integer()
    return str(int(value) if is_whole else value)


def is_missing(value: Any) -> bool:
    """Whether it is None, NaN, or pandas' NA or NaT, none of which plainly equals itself."""
    return value is None or not is_truth(same := value == value) or not same  # noqa: PLR0124


def is_truth(value: object) -> bool:
    """Whether it is a bool of Python's or of NumPy's."""
    return type(value).__name__ in ("bool", "bool_")


def is_graph(value: object) -> bool:
    return hasattr(value, "is_directed")


def items(facts: Facts) -> list[tuple[str, Any]]:
    """The symbols, which are the keys of a mapping or the columns of a data frame, with their values."""
    if not hasattr(facts, "items"):
        raise TypeError("facts are a data frame, or a mapping from symbols to tuples")
    return [(text(symbol), values) for symbol, values in facts.items()]


def tables(facts: Facts) -> list[Table]:
    return [(symbol, rows(values)) for symbol, values in items(facts)]


def rows(values: Any) -> list[Row]:
    if is_truth(values):
        return [([], bool(values))]
    if is_graph(values):
        edges = list(values.edges())
        values = edges if values.is_directed() else edges + [(y, x) for x, y in edges]
    elif hasattr(values, "itertuples"):
        values = values.itertuples(index=False, name=None)
    elif hasattr(values, "items"):
        return assignment(list(values.items()))
    elif isinstance(values, str):
        values = [values]
    return [(arguments(item), True) for item in values]


def assignment(pairs: list[tuple[Any, Any]]) -> list[Row]:
    """A predicate if every value is true, false, 0 or 1, and otherwise a function."""
    keys = [arguments(key) for key, _ in pairs]
    if len(set(map(tuple, keys))) < len(keys):
        raise bad_input("the index names the individuals, so no label may repeat")
    values = [None if is_missing(value) else value for _, value in pairs]
    convert = bool if all(value in (None, 0, 1) for value in values) else text
    return [
        (key, None if value is None else convert(value))
        for key, value in zip(keys, values, strict=True)
    ]


def arguments(item: Any) -> list[str]:
    if isinstance(item, str | int) or not isinstance(item, Iterable):
        return [text(item)]
    if isinstance(item, set | frozenset):
        raise bad_input(f"the arguments {item!r} have no order: give a tuple")
    return [text(value) for value in item]
