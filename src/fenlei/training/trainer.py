"""Labelled records in, a model out."""

from collections.abc import Callable
from typing import Any, Unpack

from fenlei.core.json_values import Json, to_json
from fenlei.core.keywords import TrainKeywords, lists_keywords
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions
from fenlei.corpus.reading import read_corpus
from fenlei.engine.factory import open_engine
from fenlei.formats import Data, labelled
from fenlei.model.model import Model
from fenlei.training.fit_result import fit
from fenlei.training.plan import check_options, plan_training


@lists_keywords
def train(
    data: Data,
    labels: Any = None,
    *,
    validation: Data | None = None,
    on_read: Callable[[Json], object] | None = None,
    **options: Unpack[TrainKeywords],
) -> Model:
    """Train a model. Its `summary` says what was read and how well it did.

    Args:
        data: Files, folders, a data frame, or a list of texts or of records.
        labels: A label or a list of labels for each row, unless `data` holds them.
        validation: Labelled rows to calibrate on. By default, folds of `data` serve.
        on_read: Called before the training with that part of the summary which says how the data was read.
        **options: The options of `fenlei train`.

    >>> model = fenlei.train("complaints.csv", precision=0.9)
    >>> model.predict(["家里的宽带又断了"]).predicted
    ['网络']
    """
    read_options, run_options = ReadOptions.take(options), RunOptions.take(options)
    train_options = TrainOptions.only(options)
    check_options(train_options)
    with open_engine(run_options) as engine:
        corpus = read_corpus(
            labelled(data, labels), engine, read_options=read_options, train_options=train_options, held=validation
        )
        if on_read:
            on_read(to_json(corpus.summary))
        plan = plan_training(corpus, train_options, validation=None if validation is None else corpus.held)
        return fit(corpus, plan).model()
