"""Cluster the rows of a table, seeded from a minimum spanning tree.

>>> import mstcluster
>>> mstcluster.cluster({"spend": [10, 12, 11, 95, 99]}, k=2).labels.tolist()
[0, 0, 0, 1, 1]
"""

from importlib import import_module

TYPE_CHECKING = False  # as `typing` has it, which takes longer to import than all of this
if TYPE_CHECKING:
    from mstcluster.errors import ClusterWarning, UserError
    from mstcluster.library.functions import cluster, compare, elbow, load_model, seed
    from mstcluster.library.labelled import CheckResult, Prediction
    from mstcluster.library.model import Model
    from mstcluster.library.results import Clustering, Comparison, Elbow, Seeding

__version__ = "0.2.0"
__all__ = [
    "CheckResult",
    "ClusterWarning",
    "Clustering",
    "Comparison",
    "Elbow",
    "Model",
    "Prediction",
    "Seeding",
    "UserError",
    "cluster",
    "compare",
    "elbow",
    "load_model",
    "seed",
]
_LIGHTEST_FIRST = "errors", "library.functions", "library.model", "library.results"


def __getattr__(name: str) -> object:
    """Public names load on first use, so that importing the package is instant."""
    for module in _LIGHTEST_FIRST if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
