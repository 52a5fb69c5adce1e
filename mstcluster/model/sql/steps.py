"""A fit's arithmetic as steps of named expressions. Each step may use those before it."""

from collections.abc import Callable

import numpy as np
from sqlglot import exp

from mstcluster.features.feature import FeatureSet, logged_values
from mstcluster.features.levels import MISSING
from mstcluster.features.recipe import Recipe
from mstcluster.kernels.metrics import EARTH_RADIUS_KM
from mstcluster.kernels.nearest import TIE_FACTOR
from mstcluster.model.model import GroupModel
from mstcluster.model.sql.cells import Cells
from mstcluster.model.sql.dialects import DIALECTS
from mstcluster.model.sql.terms import Term, call, case, first_known, least, over, real, total

PREFIX = "mst_"
NUMBER = f"{PREFIX}cluster"
# Where a result that underflows is an error, a coordinate below this counts as zero. Two that
# remain differ by at least 1e-156 or not at all, and a double holds the square of that.
NEGLIGIBLE = 1e-140


class Steps:
    def __init__(self) -> None:
        self.steps: list[dict[str, Term]] = []

    def add(self, **named: list[Term]) -> list[Term]:
        """Append one step of named terms, and return the columns that hold them."""
        step = {
            f"{PREFIX}{name}{n + 1 if len(terms) > 1 else ''}": term
            for name, terms in named.items()
            for n, term in enumerate(terms)
        }
        self.steps.append(step)
        return list(map(exp.column, step))


def steps_of(model: GroupModel, cells: Cells) -> list[dict[str, Term]]:
    """List the steps from cells to a label. The last has one term, NUMBER: the cluster's number."""
    recipe, centers, steps = model.recipe, model.centers, Steps()
    is_guarded = DIALECTS[cells.dialect].fails_on_underflow
    if is_guarded:
        centers = np.where(np.abs(centers) < NEGLIGIBLE, 0.0, centers)
    values = _values(steps, recipe.features, cells)
    direction = _direction(steps, values, recipe) if recipe.metric.is_angular else real(1)
    logged = logged_values(recipe.features)
    if logged.any() or recipe.fill is not None:
        terms = [_logged_and_filled(x, n, logged[n], recipe) for n, x in enumerate(values)]
        values = steps.add(logged=terms)
    points = steps.add(scaled=[_scaled(x, n, recipe, is_guarded) for n, x in enumerate(values)])
    if recipe.metric.is_geographic:
        points = steps.add(point=_on_the_globe(*points))
    allows_gaps = recipe.missing == "available"
    if recipe.metric.is_angular:
        points = _directions(steps, points, recipe, is_guarded)
    prices = np.zeros(len(centers)) if model.prices is None else model.prices - model.prices.min()
    terms = [_rdist(points, c, price, recipe) for c, price in zip(centers, prices, strict=True)]
    evidence = _count(points) * direction if allows_gaps else direction
    *rdists, known = steps.add(distance=terms, known=[evidence])
    nearest = least([rdist.copy() for rdist in rdists])
    [limit] = steps.add(least=[case([(known > 0, nearest * real(TIE_FACTOR))])])
    numbers = map(exp.Literal.number, model.numbers.tolist())
    steps.add(cluster=[case([(r <= limit, n) for r, n in zip(rdists, numbers, strict=True)])])
    return steps.steps


def _values(steps: Steps, features: FeatureSet, cells: Cells) -> list[Term]:
    terms = [(feature, term) for feature in features for term in cells.values(feature)]
    columns = steps.add(cell=[term for _, term in terms])
    if not any(feature.levels for feature in features):
        return columns
    values = []
    for (feature, _), cell in zip(terms, columns, strict=True):
        if feature.kind == "category":
            for index in range(feature.width):
                branches = [(exp.convert(MISSING), exp.null()), (exp.convert(index), real(1))]
                values.append(case(branches, real(0), of=cell.copy()))
        else:
            values.append(case([(cell >= 0, cell + real(1))]) if feature.levels else cell)
    return steps.add(value=values)


def _logged_and_filled(value: Term, n: int, is_logged: bool, recipe: Recipe) -> Term:
    if is_logged:
        value = call("SIGN", value.copy()) * call("LN", real(1) + call("ABS", value.copy()))
    return value if recipe.fill is None else call("COALESCE", value, real(recipe.fill[n]))


def _scaled(value: Term, n: int, recipe: Recipe, is_guarded: bool) -> Term:
    """Cap and scale a value. It uses CASE, as LEAST and GREATEST fill gaps in some dialects."""
    low, high = recipe.caps[:, n]
    shift, factor = float(recipe.shift[n]), float(recipe.factor[n])
    caps = [(value < real(low), real(low))] if np.isfinite(low) else []
    caps += [(value > real(high), real(high))] if np.isfinite(high) else []
    if is_guarded and not shift:
        caps.append((call("ABS", value.copy()) < real(NEGLIGIBLE * factor), real(0)))
    value = case(caps, value.copy()) if caps else value
    value = value - real(shift) if shift else value
    return over(value, real(factor)) if factor != 1 else value


def _on_the_globe(latitude: Term, longitude: Term) -> list[Term]:
    def of(name: str, degrees: Term) -> Term:
        return call(name, degrees * real(np.pi / 180))

    ring = of("COS", latitude)
    x, y = ring * of("COS", longitude), ring * of("SIN", longitude)
    z = of("SIN", latitude) + real(0) * longitude  # so that it is NULL with the others
    return [axis * real(EARTH_RADIUS_KM) for axis in (x, y, z)]


def _direction(steps: Steps, values: list[Term], recipe: Recipe) -> Term:
    """Return a term above zero, unless the values are all zero, or for a correlation equal."""
    if recipe.metric.is_centered:
        [first] = steps.add(first=[first_known([value.copy() for value in values])])
        values = [value - first for value in values]
    size = total([_present(recipe)(call("ABS", value.copy())) for value in values])
    return steps.add(direction=[size if recipe.fill is None else call("COALESCE", size, real(1))])[
        0
    ]


def _directions(steps: Steps, points: list[Term], recipe: Recipe, is_guarded: bool) -> list[Term]:
    """Make unit vectors. A row with gaps gets only its values' share of the length."""
    present, count = _present(recipe), call("NULLIF", _count(points), real(0))
    if recipe.metric.is_centered:
        [mean] = steps.add(mean=[over(total([present(point.copy()) for point in points]), count)])
        points = steps.add(centered=[point - mean for point in points])
    squares = total([present(point * point) for point in points]) * real(len(points))
    [length] = steps.add(length=[call("SQRT", over(squares, count))])

    def coordinate(n: int, point: Term) -> Term:
        is_negligible = call("ABS", point.copy()) < length * real(NEGLIGIBLE)
        guard = [(is_negligible, real(0))] if is_guarded else []
        return case([*guard, (length > 0, over(point, length))], point + real(n == 0))

    return steps.add(point=[coordinate(n, point) for n, point in enumerate(points)])


def _rdist(points: list[Term], center: np.ndarray, price: float, recipe: Recipe) -> Term:
    offsets = [point - real(value) for point, value in zip(points, center, strict=True)]
    if recipe.metric.has_means:
        terms = [call("POWER", offset, exp.Literal.number(2)) for offset in offsets]
    else:
        terms = [call("ABS", offset) for offset in offsets]
    return total([*map(_present(recipe), terms), *([real(price)] if price else [])])


def _present(recipe: Recipe) -> Callable[[Term], Term]:
    """Return a function that turns NULL into zero, if rows may have gaps. Otherwise NULL stays."""
    if recipe.missing != "available":
        return lambda term: term
    return lambda term: call("COALESCE", term, exp.Literal.number(0))


def _count(points: list[Term]) -> Term:
    digit = exp.Literal.number
    return total([case([(point.is_(exp.null()), digit(0))], digit(1)) for point in points])
