"""Cluster the rows of a table, seeded from a minimum spanning tree.

>>> import mstcluster
>>> mstcluster.cluster({"spend": [10, 12, 11, 95, 99]}, k=2).labels.tolist()
[0, 0, 0, 1, 1]
"""

from importlib import import_module

TYPE_CHECKING = False  # as `typing` has it, which takes longer to import than all of this
if TYPE_CHECKING:
    from mstcluster.errors import ClusterWarning as ClusterWarning, UserError as UserError
    from mstcluster.library.cluster import Clustering as Clustering, cluster as cluster
    from mstcluster.library.compare import Comparison as Comparison, compare as compare
    from mstcluster.library.elbow import Elbow as Elbow, elbow as elbow
    from mstcluster.library.model import Model as Model, load_model as load_model
    from mstcluster.library.predict import CheckResult as CheckResult, Prediction as Prediction
    from mstcluster.library.seed import Seeding as Seeding, seed as seed

__version__ = "0.2.0"
_PUBLIC = {
    "errors": ("ClusterWarning", "UserError"),
    "library.cluster": ("Clustering", "cluster"),
    "library.compare": ("Comparison", "compare"),
    "library.elbow": ("Elbow", "elbow"),
    "library.model": ("Model", "load_model"),
    "library.predict": ("CheckResult", "Prediction"),
    "library.seed": ("Seeding", "seed"),
}
__all__ = sorted(name for names in _PUBLIC.values() for name in names)


def __getattr__(name: str) -> object:
    """Load a public name on first use, so that importing the package is instant."""
    for module, names in _PUBLIC.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
