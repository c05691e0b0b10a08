"""Labelled records in, a model out."""

from collections.abc import Callable
from typing import Any, Unpack

from fenlei.core.errors import require
from fenlei.core.json_values import Json, to_json
from fenlei.core.keywords import TrainKeywords, lists_keywords
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions
from fenlei.corpus.class_list import ClassList, read_class_list
from fenlei.corpus.reading import read_corpus
from fenlei.engine.factory import open_engine
from fenlei.formats import Data, labelled
from fenlei.model.model import Model
from fenlei.training.fit_result import fit
from fenlei.training.plan import check_options, plan_training


@lists_keywords
def train(
    data: Data | None = None,
    labels: Any = None,
    *,
    validation: Data | None = None,
    unlabelled: Data | None = None,
    classes: ClassList | None = None,
    distil: bool = False,
    on_read: Callable[[Json], object] | None = None,
    **options: Unpack[TrainKeywords],
) -> Model:
    """Train a model. Its `summary` says what was read and how well it did.

    Args:
        data: Files, folders, a data frame, or a list of texts or of records.
        labels: A label or a list of labels for each row, unless `data` holds them.
        validation: Labelled rows to calibrate on. By default, folds of `data` serve.
        unlabelled: Rows to learn from as well, without labels. With `classes`, no `data` is needed.
        classes: The classes with their names or keywords: a table's path, a dict, or a list of labels.
        distil: Let the `encoder` only label the `unlabelled` rows, so that the model does not need it.
        on_read: Called before the training with that part of the summary which says how the data was read.
        **options: The options of `fenlei train`.

    >>> model = fenlei.train("complaints.csv", precision=0.9)
    >>> model.predict(["家里的宽带又断了"]).predicted
    ['网络']
    """
    read_options, run_options = ReadOptions.take(options), RunOptions.take(options)
    train_options = TrainOptions.only(options)
    check_options(train_options)
    require(
        data is not None or (unlabelled is not None and classes is not None),
        Message("There is nothing to learn from. Give labelled data, or both --classes and --unlabelled."),
    )
    require(
        not distil or (train_options.encoder and unlabelled is not None),
        Message(
            "--distil learns from an encoder's answers on unlabelled rows, so it needs --encoder and --unlabelled."
        ),
    )
    with open_engine(run_options) as engine:
        corpus = read_corpus(
            labelled(data, labels),
            engine,
            read_options=read_options,
            train_options=train_options,
            held=validation,
            unlabelled=labelled(unlabelled, None),
            classes=None if classes is None else read_class_list(classes),
        )
        if on_read:
            on_read(to_json(corpus.summary))
        plan = plan_training(
            corpus, train_options, validation=None if validation is None else corpus.held, distil=distil
        )
        return fit(corpus, plan).model()
