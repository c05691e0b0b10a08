"""Sort documents and table records into classes.

Names load on first use, so that `import fenlei` and `fenlei --help` stay instant.
"""

from typing import TYPE_CHECKING

from fenlei.core.lazy import lazy_getattr

if TYPE_CHECKING:
    from fenlei.analysis.audit import audit as audit
    from fenlei.analysis.drift import drift as drift
    from fenlei.analysis.inspection import inspect as inspect
    from fenlei.analysis.working.steps import working as working
    from fenlei.comparison.runner import compare as compare
    from fenlei.core.errors import InputError as InputError
    from fenlei.discovery.pile import discover as discover
    from fenlei.evaluation.evaluator import evaluate as evaluate
    from fenlei.labelling.project import Project as Project
    from fenlei.model.model import Model as Model
    from fenlei.prediction.driver import predict as predict
    from fenlei.prediction.driver import review_queue as review_queue
    from fenlei.ranking.features import rank_features as rank_features
    from fenlei.search import build_index
    from fenlei.store.loading import load as load
    from fenlei.training.trainer import train as train

    index = build_index  # a type checker takes a renamed import to be private

__version__ = "0.2.0"

_HOMES = {
    "InputError": "core.errors",
    "Model": "model.model",
    "Project": "labelling.project",
    "audit": "analysis.audit",
    "compare": "comparison",
    "discover": "discovery.pile",
    "drift": "analysis.drift",
    "evaluate": "evaluation.evaluator",
    "index": "search:build_index",
    "inspect": "analysis.inspection",
    "load": "store.loading",
    "predict": "prediction.driver",
    "rank_features": "ranking",
    "review_queue": "prediction.driver",
    "train": "training.trainer",
    "working": "analysis.working.steps",
}
__all__ = list(_HOMES)
__getattr__ = lazy_getattr(__name__, _HOMES)
