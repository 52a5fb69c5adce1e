"""Small pieces of SQL, as sqlglot's trees."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlglot import exp

Term = Any  # sqlglot's own types for its trees change from release to release

MOST_ARGUMENTS = 100  # of one function in SQLite


def real(value: float) -> Term:
    """Write a number with an exponent, which makes it a double and not a decimal."""
    text = repr(abs(float(value)))
    literal = exp.Literal.number(text if "e" in text else f"{text}e0")
    return exp.paren(exp.Neg(this=literal), copy=False) if value < 0 else literal


def call(name: str, *arguments: Term) -> Term:
    """Call a function that every dialect spells alike."""
    return exp.Anonymous(this=name, expressions=list(arguments))


def over(numerator: Term, denominator: Term) -> Term:
    """Divide two doubles, without the cast or the guard that sqlglot would add."""
    quotient = numerator / denominator
    quotient.set("typed", True)
    return quotient


def case(
    branches: Sequence[tuple[Term, Term]], default: Term | None = None, of: Term | None = None
) -> Term:
    ifs = [exp.If(this=when, true=then) for when, then in branches]
    return exp.Case(this=of, ifs=ifs, default=default)


def total(terms: Sequence[Term]) -> Term:
    """Add terms in brackets of a few each, since databases limit how deep an expression may be."""
    if len(terms) > 16:
        sums = (total(terms[n : n + 16]) for n in range(0, len(terms), 16))
        return total([exp.paren(part, copy=False) for part in sums])
    found = terms[0]
    for term in terms[1:]:
        found = exp.Add(this=found, expression=term)
    return found


def least(terms: Sequence[Term]) -> Term:
    return _nested(lambda some: exp.Least(this=some[0], expressions=some[1:]), terms)


def first_known(terms: Sequence[Term]) -> Term:
    return _nested(lambda some: call("COALESCE", *some), terms)


def _nested(function: Callable[[list[Term]], Term], terms: Sequence[Term]) -> Term:
    if len(terms) > MOST_ARGUMENTS:
        starts = range(0, len(terms), MOST_ARGUMENTS)
        terms = [_nested(function, terms[n : n + MOST_ARGUMENTS]) for n in starts]
        return _nested(function, terms)
    return function(list(terms)) if len(terms) > 1 else terms[0]
