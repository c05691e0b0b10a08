"""Labelled records, counted once: where training, comparing and ranking features begin."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from fenlei.core.arrays import Bools, Ints, Keys, scramble
from fenlei.core.features import MANY_CLASSES, Examples
from fenlei.core.options import ReadOptions, TrainOptions
from fenlei.core.protocols import Engine, Shards
from fenlei.core.records import Records
from fenlei.core.sparse import Sparse
from fenlei.corpus.class_name_rows import class_name_rows
from fenlei.corpus.counting import Sheet, count_part
from fenlei.corpus.row_index import RowIndex
from fenlei.corpus.sharding import deal
from fenlei.corpus.summary import summarise
from fenlei.engine.memory import release_freed
from fenlei.features.labels import Labelling
from fenlei.features.schema.columns import Columns, column, infer_columns
from fenlei.features.tabular.attributes import Categories
from fenlei.features.text.vocabulary import FoundTerms, TermPool
from fenlei.features.vectorizer import RecordVectorizer
from fenlei.formats import Data, parts
from fenlei.kernels.lanes import LANES
from fenlei.metrics.folds import copy_groups
from fenlei.taxonomy.notations import CLASS_NUMBERS
from fenlei.taxonomy.scheme import load_taxonomy

MAX_TERMS = 350_000
MAX_WEIGHTS_WITH_SINGLES = 4_000_000  # terms seen once add a little accuracy, and are kept while they cost little


@dataclass(frozen=True, eq=False)
class Corpus:
    """Its rows are in order of fingerprint, so nothing learned from it depends on the order of the input."""

    vectorizer: RecordVectorizer
    labelling: Labelling
    classes: tuple[str, ...]
    unseen: tuple[str, ...]  # classes that only held rows have
    shards: Shards[Examples]
    labels: Sparse  # rows x (classes, then unseen)
    held: Bools  # the rows of a validation or test set
    fingerprints: Keys
    min_df: int  # in how many rows a term must be
    positions: Ints  # each row's place in the input, from 0
    name_ids: list[str]  # of the rows made of a scheme's names, which follow the others in the shards and always train
    row_index: RowIndex
    summary: dict[str, Any]

    def __len__(self) -> int:
        return len(self.held)

    @property
    def columns(self) -> Columns:
        return self.vectorizer.columns

    @cached_property
    def groups(self) -> Keys:
        """Rows with the same key must share a fold. Equal table rows are not copies: different people can agree."""
        if not self.columns.text:
            return np.arange(len(self), dtype=np.uint64)
        return copy_groups(self.fingerprints, self.row_index.joined("sketches")[self.positions])

    @cached_property
    def ids(self) -> list[str]:
        return [self.row_index.ids[position] for position in self.positions.tolist()] + self.name_ids

    @cached_property
    def entries(self) -> int:
        return self.shards.sum(
            lambda examples: examples.features.terms.entries + len(examples) * examples.features.attributes
        )

    def kept(self, number: int) -> list[str]:
        """The cells of the `number`-th column in `keep`."""
        cells = [
            cell
            for sheet in self.row_index.sheets
            for cell in (sheet.kept[number] if sheet.kept else [""] * len(sheet.sizes))
        ]
        return [cells[position] for position in self.positions.tolist()]

    def place(self, row: int) -> str:
        return self.row_index.place(int(self.positions[row]))


def read_corpus(
    data: Data,
    read_options: ReadOptions,
    train_options: TrainOptions,
    engine: Engine,
    held: Data | None = None,
    keep: Sequence[str] = (),
) -> Corpus:
    """`held` is a validation or test set. `keep` names columns to have at hand, which are not features."""
    sources = iter(parts(data, read_options, apart=engine.apart))
    first = next(sources)
    infer = partial(_infer, read_options=read_options, keep=keep, notation=train_options.taxonomy)
    columns, taken = next(engine.load(infer, [first]).each(_itself))
    if not train_options.taxonomy and columns.label[0] in CLASS_NUMBERS:  # a catalogue export names its notation
        train_options = replace(train_options, taxonomy=columns.label[0])
    taxonomy = load_taxonomy(train_options)
    held_parts: list[None] = []

    def held_sources() -> Iterator[Iterable[Records]]:
        for part in () if held is None else parts(held, read_options, columns.names, engine.apart):
            held_parts.append(None)
            yield part

    count = partial(count_part, columns=columns, read_options=read_options, keep=keep)
    pool = TermPool()
    by_part: list[list[Sheet]] = []

    def hear(findings: list[tuple[FoundTerms, Sheet]]) -> None:
        by_part.append([sheet for _, sheet in findings])
        for found, _ in findings:
            pool.add(found)

    names = class_name_rows(None if columns.attributes else taxonomy)
    counted = engine.load_reporting(count, chain([first], sources, names, held_sources()), hear)
    row_index = RowIndex(list(chain(*by_part)), sum(map(len, by_part[len(by_part) - len(held_parts) :])))
    row_index.leave_out_unusable(needs_terms=not columns.attributes)
    labelling = Labelling.of(row_index.cells, columns.label[0], read_options.label_separator, taxonomy)
    classes, unseen, labels = row_index.label(labelling, columns.label if len(columns.label) > 1 else ())

    vocabulary, min_df = pool.vocabulary(*_term_limits(pool.size, len(classes), train_options.max_terms))
    pool = TermPool()  # lets go of the terms that were dropped
    release_freed()
    vectorizer = RecordVectorizer(columns, vocabulary, Categories.of(sheet.categories for sheet in row_index.sheets))

    fingerprints, used = row_index.joined("fingerprints"), np.flatnonzero(row_index.used)
    by_label = scramble(labels.first()) + labels.lengths.astype(np.uint64)
    positions = used[np.lexsort((by_label[used], row_index.held[used], fingerprints[used], row_index.named[used]))]
    numbers = np.full(len(fingerprints), -1)
    numbers[positions] = np.arange(len(positions))
    entries = row_index.joined("sizes")[positions] + columns.attributes
    sizes = [sum(len(sheet.sizes) for sheet in sheets) for sheets in by_part]
    shards = deal(counted, sizes, numbers, _first_columns(labels, len(classes)), entries, vectorizer)
    del counted
    release_freed()
    name_ids = [row_index.ids[position] for position in positions[row_index.named[positions]].tolist()]
    positions = positions[: len(positions) - len(name_ids)]
    return Corpus(
        vectorizer,
        labelling,
        tuple(classes),
        tuple(unseen),
        shards,
        labels.take(positions).packed(),
        row_index.held[positions],
        fingerprints[positions],
        min_df,
        positions,
        name_ids,
        row_index,
        summarise(row_index, taken, classes),
    )


def _term_limits(terms: int, classes: int, most: int | None) -> tuple[int, int]:
    """In how many rows a term must be, and how many terms there may be. Many classes have sparse weights."""
    if classes > MANY_CLASSES:
        return 1, most or 5 * MAX_TERMS
    return 1 + (terms * -(-classes // LANES) * LANES > MAX_WEIGHTS_WITH_SINGLES), most or MAX_TERMS


def _infer(
    part: Iterable[Records], read_options: ReadOptions, keep: Sequence[str], notation: str | None
) -> tuple[Columns, dict[str, str]]:
    records = next(iter(part))
    for name in keep:
        column(records, name, "--group or --time")
    read_options = replace(read_options, ignore=(*read_options.ignore, *keep))
    if notation in records.table.column_names and not read_options.label:  # a catalogue has a column for each notation
        read_options = replace(read_options, label=(str(notation),))
        records = replace(records, roles={name: role for name, role in records.roles.items() if role != "label"})
    return infer_columns(records, read_options)


def _itself(value: Any) -> Any:
    return value


def _first_columns(labels: Sparse, width: int) -> Sparse:
    rows, columns, _ = labels.coordinates()
    lengths = np.bincount(rows[columns < width], minlength=len(labels))
    return Sparse.from_lengths(lengths, columns[columns < width], None, width)
