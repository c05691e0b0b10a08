"""The docstrings of the public API, read from the source, for the reference and for the catalogue to translate."""

import ast
import re
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).resolve().parents[2] / "src" / "fenlei"

# For each package that users import from: the modules that define its names, in the order of the reference.
PUBLIC = {
    "fenlei": {
        "training.trainer": "train",
        "store.loading": "load",
        "analysis.inspection": "inspect",
        "prediction.driver": "predict review_queue",
        "evaluation.evaluator": "evaluate",
        "comparison.runner": "compare",
        "analysis.drift": "drift",
        "analysis.audit": "audit",
        "discovery.pile": "discover",
        "ranking.features": "rank_features",
        "analysis.working.steps": "working",
        "search.building": "build_index",
        "model.model": "Model",
        "labelling.project": "Project",
        "core.errors": "InputError",
    },
    "fenlei.search": {"search.index": "Index", "search.hits": "Hits Hit"},
    "fenlei.metrics": {
        "metrics.functions": "judge_labels judge_scores roc_auc auc_interval partial_auc average_precision break_even "
        "calibration roc_curve precision_recall_curve delong_test mcnemar_test"
    },
    "fenlei.report": {"report.writer": "write"},
    "fenlei.server": {"server.app": "create_app", "server.running": "serve"},
    "fenlei.sklearn": {
        "sklearn.text": "TextClassifier TextVectorizer",
        "sklearn.matrix": "SVMClassifier BayesClassifier RocchioClassifier KNNClassifier",
        "sklearn.tree": "TreeClassifier",
        "sklearn.forest": "ForestClassifier",
    },
}
RENAMED = {"build_index": "index"}
MEMBERS = {
    "Model": "predict predict_proba classes summary describe requiring with_names save",
    "Project": "create open close configure as_person add import_labels next pending row search likely label skip "
    "clear undo labelled classes add_class add_classes describe_class rename_class merge_class remove_class discover "
    "status evaluate model export",
    "Index": "search save save_marked summary",
    "Hits": "query",
    "Hit": "marks digest",
}


class Entry(NamedTuple):
    package: str
    module: str
    name: str  # as it is defined, such as Model.predict
    paragraphs: list[str]
    parameters: dict[str, str]
    example: str

    @property
    def path(self):
        return _path_of(self.module)

    @property
    def prose(self):
        return [*self.paragraphs, *self.parameters.values()]


def entries():
    for package, modules in PUBLIC.items():
        for module, names in modules.items():
            source = ast.parse(_path_of(module).read_text("utf-8"))
            for name in names.split():
                definition = _definition(source, name)
                yield Entry(package, module, name, *_parts(definition))
                for member in MEMBERS.get(name, "").split():
                    yield Entry(package, module, f"{name}.{member}", *_parts(_definition(definition, member)))


def _path_of(module):
    return PACKAGE.joinpath(*module.split(".")).with_suffix(".py")


def _definition(scope, name):
    """The last of that name, since overloads come first."""
    return {getattr(node, "name", None): node for node in scope.body}[name]


def _parts(definition):
    prose, prompt, example = ast.get_docstring(definition).partition(">>> ")
    paragraphs, parameters = [], {}
    for paragraph in prose.strip().split("\n\n"):
        if paragraph.startswith("Args:"):
            described = re.findall(r"^    (\S[^:]*): (.*(?:\n     .*)*)", paragraph, re.MULTILINE)
            parameters = {name: " ".join(text.split()) for name, text in described}
        else:
            paragraphs.append(" ".join(paragraph.split()))
    return paragraphs, parameters, prompt + example
