"""The tables of algorithms and seedings, and the rules for combining them.

A new method is one module and one entry here. Modules are named as strings, so that help and
usage errors load no heavy library.
"""

from dataclasses import dataclass, field, replace
from importlib import import_module
from types import ModuleType
from typing import Any

from mstcluster.errors import UserError
from mstcluster.settings import CUTS, Method

MEANLESS_METRICS = ("manhattan", "precomputed")


@dataclass(frozen=True)
class Entry:
    module: str
    options: tuple[str, ...] = ()  # the settings that it alone reads
    centers: str | None = None  # an algorithm's centers are "means" or "rows", if it has any
    init: str | None = "mst"  # an algorithm's default seeding
    random: bool = False
    refuses: dict[str, str] = field(default_factory=dict)  # by metric, with the reason and the fix

    def load(self) -> ModuleType:
        return import_module(f"mstcluster.{self.module}")


_NO_MEANS = dict.fromkeys(MEANLESS_METRICS, "a mean does not minimise it. Use -a kmedoids")
_NO_TRIANGLE = {"precomputed": "its pruning needs the triangle inequality. Use -a kmedoids"}

ALGORITHMS = {
    "kmeans": Entry("algorithms.kmeans", ("max_iter", "tol"), "means", refuses=_NO_MEANS),
    "kmedoids": Entry("algorithms.kmedoids", ("max_iter",), "rows"),
    "clarans": Entry("algorithms.clarans", ("restarts", "max_tries"), "rows", random=True),
    "variance-distance": Entry(
        "algorithms.variance_distance",
        ("max_iter",),
        "rows",
        init="variance-distance",
        refuses=_NO_TRIANGLE,
    ),
    "rank-order": Entry(
        "algorithms.rank_order", ("rank_threshold", "min_cohesion", "max_cohesion"), init=None
    ),
    "tree": Entry("algorithms.tree", ("mst", "cut", "sample_size")),
}
SEEDINGS = {
    "mst": Entry("seeding.mst", ("mst", "cut", "pick")),
    "variance-distance": Entry("seeding.variance_distance"),
    "prim-sample": Entry("seeding.prim_sample", ("draws", "max_variation"), random=True),
    "kmeans++": Entry("seeding.kmeans_plus_plus", random=True),
    "random": Entry("seeding.random_rows", random=True),
}


def resolve(given: dict[str, Any], metric: str, seeds_only: bool = False) -> Method:
    """Fill in the defaults around the options that were given, and refuse what makes no sense."""
    has_means = metric not in MEANLESS_METRICS
    name = given.get("algorithm", "kmeans" if has_means else "kmedoids")
    algorithm = ALGORITHMS[name]
    init = algorithm.init
    if algorithm.centers:
        init = "file" if "init_file" in given else given.get("init", init)
    cut = None
    if init == "mst":
        cut = given.get("cut", "gain" if has_means and algorithm.centers else "balanced")
    polish = given.get("polish", cut == "gain" and bool(algorithm.centers))
    by_means = algorithm.centers == "means" and (cut == "gain" or polish) and not seeds_only
    pick = given.get("pick", "mean" if by_means else "medoid")
    method = replace(Method(**given), algorithm=name, init=init, cut=cut, polish=polish, pick=pick)
    _refuse_ignored(method, given)
    _refuse_unsound(method, metric)
    return method


def parse(name: str) -> dict[str, Any]:
    """The options that `ALGORITHM[:INIT[:CUT]]` stands for."""
    words = name.strip().lower().split(":")
    choices = {"algorithm": tuple(ALGORITHMS), "init": tuple(SEEDINGS), "cut": CUTS}
    if len(words) > len(choices):
        raise UserError(f"'{name}' is not of the form ALGORITHM[:INIT[:CUT]].")
    for word, (option, known) in zip(words, choices.items(), strict=False):
        if word not in known:
            raise UserError(f"'{name}' has an unknown {option}. Choose from {', '.join(known)}.")
    return dict(zip(choices, words, strict=False))


def is_random(method: Method) -> bool:
    seeding = SEEDINGS.get(method.init or "")
    drawn = method.pick == "random" or bool(seeding and seeding.random)
    return drawn or ALGORITHMS[method.algorithm].random


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _refuse_ignored(method: Method, given: dict[str, Any]) -> None:
    algorithm = ALGORITHMS[method.algorithm]
    read = {"algorithm", "random_state", *algorithm.options}
    if algorithm.centers:
        read |= {"polish", "sample_size"}
        read |= (
            {"init", *SEEDINGS[method.init].options} if method.init in SEEDINGS else {"init_file"}
        )
    elif given.get("init") == algorithm.init:
        read.add("init")
    if method.polish:
        read.add("pick")
    if method.cut == "balanced":
        read.add("max_gini")
    if ignored := sorted(given.keys() - read):
        raise UserError(f"{flag(ignored[0])} has no effect on the method {method.name}. Remove it.")


def _refuse_unsound(method: Method, metric: str) -> None:
    algorithm = ALGORITHMS[method.algorithm]
    if metric in algorithm.refuses:
        reason = algorithm.refuses[metric]
        raise UserError(f"-a {method.algorithm} cannot use --metric {metric}: {reason}.")
    if metric in MEANLESS_METRICS and method.cut == "gain":
        raise UserError(
            f"--cut gain needs means, which --metric {metric} lacks. Use --cut balanced."
        )
    if metric in MEANLESS_METRICS and method.polish:
        raise UserError(f"--polish needs means, which --metric {metric} lacks. Use --no-polish.")
    if metric == "precomputed" and method.mst == "boruvka":
        raise UserError("--mst boruvka needs coordinates, not a matrix. Use --mst prim or kruskal.")
    if metric == "precomputed" and method.init_file:
        raise UserError(
            "--init-file needs coordinates, not a matrix. Choose a seeding with --init."
        )
    if algorithm.centers == "rows" and method.pick == "mean":
        raise UserError(f"--pick mean gives no row for {method.algorithm}. Use --pick medoid.")
    if (method.min_cohesion or 0) > (method.max_cohesion or float("inf")):
        raise UserError("--min-cohesion is above --max-cohesion. Lower it.")
