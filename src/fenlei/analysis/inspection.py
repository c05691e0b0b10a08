"""How training would read some data, without the training."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import Any, Literal, Unpack

from fenlei.core.errors import AmbiguityError, require
from fenlei.core.json_values import Json, inlined, to_json
from fenlei.core.keywords import RunKeywords, lists_keywords
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions, RunOptions, TrainOptions
from fenlei.core.records import Records
from fenlei.core.summaries import ReadSummary, sources_read
from fenlei.corpus.corpus import Corpus
from fenlei.corpus.reading import read_corpus
from fenlei.corpus.summary import class_sizes
from fenlei.engine.factory import open_engine
from fenlei.features.schema.kinds import kind_of
from fenlei.features.schema.roles import infer_columns
from fenlei.features.schema.sniffer import read
from fenlei.formats import Data, is_piped, labelled


@dataclass(frozen=True)
class Inspection:
    rows: int  # that training would learn from, or else that were read
    classes: dict[str, int]  # each one's rows, largest first
    question: Message | str | None  # that training would stop to ask
    reading: ReadSummary = inlined()


@lists_keywords
def inspect(
    data: Data,
    labels: Any = None,
    *,
    taxonomy: Literal["path", "clc", "ddc", "lcc"] | None = None,
    scheme: str | PathLike[str] | None = None,
    depth: int | None = None,
    **options: Unpack[RunKeywords],
) -> Json:
    """Say how `train` would read the data: its sheets, each column's role and format, and the classes.

    Where training would stop to ask, as for data with no labels, the result has the `question` and what is known.

    Args:
        data: Files, folders, a data frame, or a list of texts or of records.
        labels: A label or a list of labels for each row, unless `data` holds them.
        taxonomy: The kind of tree that the labels form, as for `train`.
        scheme: A table of the classes, as for `train`.
        depth: The level at which to cut the class tree, as for `train`.
        **options: How to read the data and where to run, as for `train`.

    >>> found = fenlei.inspect("complaints.csv")
    >>> found["columns"], found["rows"], len(found["classes"])
    ({'id': 'id', 'text': 'text', 'label': 'label'}, 150, 5)
    """
    run_options, read_options = RunOptions.take(options), ReadOptions.only(options)
    train_options = TrainOptions.only({"taxonomy": taxonomy, "scheme": scheme, "depth": depth})
    data = labelled(data, labels)
    require(
        not is_piped(data),
        Message("inspect may read its data twice, which a pipe does not allow. Save it to a file first."),
    )
    try:
        with open_engine(run_options) as engine:
            read_rows = partial(read_corpus, data, engine, read_options=read_options, train_options=train_options)
            corpus = _with_least_counting(read_rows)
    except AmbiguityError as question:
        reading = _without_labels(data, read_options)
        rows = sum(source.rows for source in reading.read)
        return to_json(Inspection(rows, classes={}, question=question.message, reading=reading))
    sizes = sorted(class_sizes(corpus.labels).items(), key=lambda pair: -pair[1])
    return to_json(Inspection(len(corpus), classes=dict(sizes), question=None, reading=corpus.summary))


def _with_least_counting(read_rows: Callable[..., Corpus]) -> Corpus:
    """Terms matter only where rows came back from review: they tell a correction from a new row with an old id."""
    corpus = read_rows(with_terms=False)
    return read_rows() if any(batch.review for batch in corpus.counts.row_index.batches) else corpus


def _without_labels(data: Data, read_options: ReadOptions) -> ReadSummary:
    """As much as can be said before the question is answered."""
    batches, roles = [], dict[str, str]()
    with suppress(AmbiguityError):
        for records in read(data, read_options):
            roles = roles or _roles(records, read_options)
            batches.append((replace(records, table=None, original=None), len(records)))
    sources, notes = sources_read(batches)
    return ReadSummary(read=sources, columns=roles, left_out={}, notes=notes)


def _roles(records: Records, read_options: ReadOptions) -> dict[str, str]:
    try:
        _, roles = infer_columns(records, read_options, labelled=False)
    except AmbiguityError:
        roles = dict.fromkeys(records.column_names, "unused")
    return {name: kind_of(name, records.table[name]) if role == "unused" else role for name, role in roles.items()}
