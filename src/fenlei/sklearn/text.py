"""Estimators that take raw texts."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse, vstack
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted

from fenlei.core.arrays import Array, Floats
from fenlei.core.cells import Texts
from fenlei.core.errors import require
from fenlei.core.features import Examples, Features
from fenlei.core.headings import unique
from fenlei.core.messages import Message
from fenlei.core.options import TrainOptions
from fenlei.core.predictions import Predictions
from fenlei.core.sparse import Sparse
from fenlei.engine.threads import parallel_imap
from fenlei.features.schema.joining import written_list
from fenlei.features.schema.spelling import label_key, visible
from fenlei.features.text.selection import Selection
from fenlei.features.text.vocabulary import BatchCounts, CountedTexts, discover
from fenlei.features.text.weighting import SCHEMES, TermStatistics, Weighting
from fenlei.formats import memory
from fenlei.model.model import Model
from fenlei.sklearn.base import constructor_of, to_sparse
from fenlei.sklearn.weights import HasCoefficients, LinearWeights, importances, linear_weights
from fenlei.training.trainer import train

NEEDS_CLASSES = Message("This weighting or selection learns from the classes: give y too.")
UNEQUAL_LENGTHS = Message("There are {texts:,} texts but {labels:,} labels.")
UNUSABLE_CLASS = Message("A class in y is blank, is a list, or is another's second spelling.")


class _TakesTexts(BaseEstimator):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class TextVectorizer(TransformerMixin, _TakesTexts):
    """Raw texts to a sparse matrix. The supervised weightings and `select` (as in "chi2:5000") need `y`.

    >>> TextVectorizer().fit_transform(["宽带断了", "话费太贵"]).shape[0]
    2
    """

    def __init__(
        self, weighting: str = "tfidf", select: str | None = None, min_df: int = 1, terms: str = "standard"
    ) -> None:
        self.weighting, self.select, self.min_df, self.terms = weighting, select, min_df, terms

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return self._weigh(self._fit(X, y))

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        parts = parallel_imap(lambda texts: self._weigh(self.vocabulary_.count(texts)[0]), _batches(X))
        return vstack(list(parts), "csr")

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array(unique(self.vocabulary_.terms), object)[self.weighting_.used]

    def _fit(self, X: Any, y: Any) -> Sparse:
        plain = TrainOptions(weighting=self.weighting, terms=self.terms).terms == "plain"
        selection = Selection.parse(self.select) if self.select else None
        supervised = SCHEMES[self.weighting].concentration_power or (selection and selection.by != "df")
        require(y is not None or not supervised, NEEDS_CLASSES)
        texts = CountedTexts(plain)
        for counts, _, found in parallel_imap(partial(discover, plain=plain), _batches(X)):
            texts.add(BatchCounts(counts, found.keys), found)
        self.vocabulary_ = texts.build_vocabulary(self.min_df)
        counts = texts.stacked(self.vocabulary_.find, len(self.vocabulary_))
        labels = _targets(y)[1] if supervised else Sparse.one_hot(np.zeros(len(counts), np.int32), 1)
        require(len(labels) == len(counts), UNEQUAL_LENGTHS(texts=len(counts), labels=len(labels)))
        statistics = TermStatistics.of(Examples(Features.of_terms(counts), labels, np.arange(len(counts))))
        self.weighting_ = Weighting.fit(statistics, self.vocabulary_.kinds, self.weighting, selection=selection)
        return counts

    def _weigh(self, counts: Sparse) -> Any:
        return self.weighting_.apply(Features.of_terms(counts))[0].terms.to_scipy()


class TextClassifier(HasCoefficients, ClassifierMixin, _TakesTexts):
    """`fenlei.train` as an estimator; the trained model is `model_`. `y` is classes, or a 0/1 column a label.

    scikit-learn needs a class for every row, so a text with no known word gets the classes' training shares.

    >>> TextClassifier().fit(["宽带断了", "话费太贵"], ["网络", "资费"]).predict(["宽带很慢"]).tolist()
    ['网络']
    """

    __init__ = constructor_of(
        TrainOptions, without=("taxonomy", "scheme", "depth", "confidence", "keep_examples", "weight", "cost")
    )

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`class_weight` is the cost of missing each class: it changes the answers, and not the probabilities."""
        self.classes_, labels = _targets(y)
        self.multilabel_ = type_of_target(y) == "multilabel-indicator"
        self.shares_ = np.bincount(labels.indices, minlength=labels.width) / len(labels)
        names = np.array([visible(str(name)) for name in self.classes_], object)
        keys = {label_key(name) for name in names if written_list(name) is None}
        require(len(keys - {""}) == len(names), UNUSABLE_CLASS)
        cells: Any = names[labels.indices]
        if self.multilabel_:
            cells = [names[labels.row(row)[0]].tolist() for row in range(len(labels))]
        options = self.get_params()
        if (class_weight := options.pop("class_weight")) is not None:
            weights = compute_class_weight(class_weight, classes=self.classes_, y=self.classes_[labels.indices])
            options["cost"] = dict(zip(names, weights, strict=True))
        data: Any = _texts(X)
        if sample_weight is not None:
            data, options["weight"] = {"text": data, "weight": np.asarray(sample_weight, float)}, "weight"
        # No class's name can be taken for several labels or for none.
        self.model_ = train(data, cells, **options, label_separator="", missing_label="")
        self.columns_ = np.array([names.tolist().index(name) for name in self.model_.classes])
        return self

    def predict_proba(self, X: Any) -> Floats:
        answers = self._answers(X, top=None)
        probabilities = np.zeros((len(answers), len(self.classes_)))
        probabilities[:, self.columns_] = answers.probabilities_of(range(len(self.columns_)))
        probabilities[answers.ranked[:, 0] < 0] = self.shares_
        return probabilities if self.multilabel_ else probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Array:
        answers = self._answers(X, top=1)
        if self.multilabel_:
            marks = np.zeros((len(answers), len(self.classes_)), int)
            rows, places = np.nonzero(answers.chosen)
            marks[rows, self.columns_[answers.ranked[rows, places]]] = 1
            return marks
        return self.classes_[np.where(answers.answers < 0, self.shares_.argmax(), self.columns_[answers.answers])]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The terms that the columns of `coef_` and `feature_importances_` stand for."""
        check_is_fitted(self)
        return np.array(unique(self.model_.names.terms), object)

    @property
    def feature_importances_(self) -> Floats:
        check_is_fitted(self)
        return importances(self.model_.scorer, self.model_.training.method.partition(":")[0])

    def _linear_weights(self) -> LinearWeights:
        """In the order of `classes_`. A label that no row has gets zeros."""
        own = linear_weights(self.model_.scorer)
        weights = LinearWeights(np.zeros((len(self.classes_), own.coef.shape[1])), np.zeros(len(self.classes_)))
        weights.coef[self.columns_], weights.intercept[self.columns_] = own
        return weights if self.multilabel_ else weights.as_one_row()

    def _answers(self, X: Any, top: int | None) -> Predictions:
        check_is_fitted(self)
        model: Model = self.model_
        return model.predict(_texts(X), top or len(self.classes_))


def _texts(X: Any) -> list[Any]:
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) == 2 and shape[1] == 1 and not issparse(X):
        return np.asarray(X, object)[:, 0].tolist()
    require(not isinstance(X, str) and len(shape) < 2, Message("X must be a list or a single column of texts."))
    return X.tolist() if hasattr(X, "tolist") else list(X)


def _batches(X: Any) -> Iterator[Texts]:
    return (Texts.from_arrow(records.table["text"]) for records in memory.read(_texts(X)))


def _targets(y: Any) -> tuple[Array, Sparse]:
    kind = type_of_target(y, "y", raise_unknown=True)
    if kind == "multilabel-indicator":
        labels = to_sparse(y.toarray() if issparse(y) else np.asarray(y))
        return np.arange(labels.width), replace(labels, values=np.ones_like(labels.values))
    require(kind in ("binary", "multiclass"), Message("Unknown label type: {kind}. y must be classes.", kind=kind))
    classes, codes = np.unique(np.asarray(y).ravel(), return_inverse=True)
    return classes, Sparse.one_hot(codes, len(classes))
