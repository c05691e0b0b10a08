"""Labelled records, counted once: where training, comparing and ranking features begin."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any

import numpy as np

from fenlei.core.arrays import Bools, Ints, Keys, scramble
from fenlei.core.features import MANY_CLASSES, Examples
from fenlei.core.options import Reading, Training
from fenlei.core.protocols import Engine, Shards
from fenlei.core.records import Records
from fenlei.core.sparse import Sparse
from fenlei.corpus.counting import Sheet, count_part
from fenlei.corpus.dealing import deal
from fenlei.corpus.naming import name_rows
from fenlei.corpus.roster import Roster
from fenlei.corpus.summary import summarise
from fenlei.engine.memory import release_freed
from fenlei.features.attributes import Categories
from fenlei.features.columns import Columns, column, infer_columns
from fenlei.features.encoder import Encoder
from fenlei.features.labels import Labelling
from fenlei.features.vocabulary import FoundTerms, TermPool
from fenlei.formats import Data, parts
from fenlei.kernels.lanes import LANES
from fenlei.metrics.folds import copy_groups
from fenlei.taxonomy.notations import CLASS_NUMBERS
from fenlei.taxonomy.scheme import load_taxonomy

MOST_TERMS = 350_000
MOST_WEIGHTS_WITH_SINGLES = 4_000_000  # terms seen once add a little accuracy, and are kept while they cost little


@dataclass(frozen=True, eq=False)
class Corpus:
    """Its rows are in order of fingerprint, so nothing learned from it depends on the order of the input."""

    encoder: Encoder
    labelling: Labelling
    classes: tuple[str, ...]
    unseen: tuple[str, ...]  # classes that only held rows have
    shards: Shards[Examples]
    labels: Sparse  # rows x (classes, then unseen)
    held: Bools  # the rows of a validation or test set
    fingerprints: Keys
    least: int  # in how many rows a term must be
    positions: Ints  # each row's place in the input, from 0
    name_ids: list[str]  # of the rows made of a scheme's names, which follow the others in the shards and always train
    roster: Roster
    summary: dict[str, Any]

    def __len__(self) -> int:
        return len(self.held)

    @cached_property
    def groups(self) -> Keys:
        """Rows with the same key must share a fold. Equal table rows are not copies: different people can agree."""
        if not self.encoder.columns.text:
            return np.arange(len(self), dtype=np.uint64)
        return copy_groups(self.fingerprints, self.roster.joined("sketches")[self.positions])

    @cached_property
    def ids(self) -> list[str]:
        return [self.roster.ids[position] for position in self.positions.tolist()] + self.name_ids

    @cached_property
    def entries(self) -> int:
        return self.shards.sum(
            lambda examples: examples.features.terms.entries + len(examples) * examples.features.attributes
        )

    def kept(self, number: int) -> list[str]:
        """The cells of the `number`-th column in `keep`."""
        cells = [
            cell
            for sheet in self.roster.sheets
            for cell in (sheet.kept[number] if sheet.kept else [""] * len(sheet.sizes))
        ]
        return [cells[position] for position in self.positions.tolist()]

    def place(self, row: int) -> str:
        return self.roster.place(int(self.positions[row]))


def read_corpus(
    data: Data, reading: Reading, training: Training, engine: Engine, held: Data | None = None, keep: Sequence[str] = ()
) -> Corpus:
    """`held` is a validation or test set. `keep` names columns to have at hand, which are not features."""
    sources = iter(parts(data, reading, apart=engine.apart))
    first = next(sources)
    infer = partial(_infer, reading=reading, keep=keep, notation=training.taxonomy)
    columns, taken = next(engine.load(infer, [first]).each(_itself))
    if not training.taxonomy and columns.label[0] in CLASS_NUMBERS:  # a catalogue export names its notation
        training = replace(training, taxonomy=columns.label[0])
    taxonomy = load_taxonomy(training)
    held_parts: list[None] = []

    def held_sources() -> Iterator[Iterable[Records]]:
        for part in () if held is None else parts(held, reading, columns.names, engine.apart):
            held_parts.append(None)
            yield part

    count = partial(count_part, columns=columns, reading=reading, keep=keep)
    pool = TermPool()
    by_part: list[list[Sheet]] = []

    def hear(findings: list[tuple[FoundTerms, Sheet]]) -> None:
        by_part.append([sheet for _, sheet in findings])
        for found, _ in findings:
            pool.add(found)

    names = name_rows(None if columns.attributes else taxonomy)
    counted = engine.load_reporting(count, chain([first], sources, names, held_sources()), hear)
    roster = Roster(list(chain(*by_part)), sum(map(len, by_part[len(by_part) - len(held_parts) :])))
    roster.leave_out_unusable(needs_terms=not columns.attributes)
    labelling = Labelling.of(roster.cells, columns.label[0], reading.label_separator, taxonomy)
    classes, unseen, labels = roster.label(labelling, columns.label if len(columns.label) > 1 else ())

    vocabulary, least = pool.vocabulary(*_term_limits(pool.size, len(classes), training.max_terms))
    pool = TermPool()  # lets go of the terms that were dropped
    release_freed()
    encoder = Encoder(columns, vocabulary, Categories.of(sheet.categories for sheet in roster.sheets))

    fingerprints, used = roster.joined("fingerprints"), np.flatnonzero(roster.used)
    by_label = scramble(labels.first()) + labels.lengths.astype(np.uint64)
    positions = used[np.lexsort((by_label[used], roster.held[used], fingerprints[used], roster.named[used]))]
    numbers = np.full(len(fingerprints), -1)
    numbers[positions] = np.arange(len(positions))
    entries = roster.joined("sizes")[positions] + columns.attributes
    sizes = [sum(len(sheet.sizes) for sheet in sheets) for sheets in by_part]
    shards = deal(counted, sizes, numbers, _first_columns(labels, len(classes)), entries, encoder)
    del counted
    release_freed()
    name_ids = [roster.ids[position] for position in positions[roster.named[positions]].tolist()]
    positions = positions[: len(positions) - len(name_ids)]
    return Corpus(
        encoder,
        labelling,
        tuple(classes),
        tuple(unseen),
        shards,
        labels.take(positions).packed(),
        roster.held[positions],
        fingerprints[positions],
        least,
        positions,
        name_ids,
        roster,
        summarise(roster, taken, classes),
    )


def _term_limits(terms: int, classes: int, most: int | None) -> tuple[int, int]:
    """In how many rows a term must be, and how many terms there may be. Many classes have sparse weights."""
    if classes > MANY_CLASSES:
        return 1, most or 5 * MOST_TERMS
    return 1 + (terms * -(-classes // LANES) * LANES > MOST_WEIGHTS_WITH_SINGLES), most or MOST_TERMS


def _infer(
    part: Iterable[Records], reading: Reading, keep: Sequence[str], notation: str | None
) -> tuple[Columns, dict[str, str]]:
    records = next(iter(part))
    for name in keep:
        column(records, name, "--group or --time")
    reading = replace(reading, ignore=(*reading.ignore, *keep))
    if notation in records.table.column_names and not reading.label:  # a catalogue has a column for each notation
        reading = replace(reading, label=(str(notation),))
        records = replace(records, roles={name: role for name, role in records.roles.items() if role != "label"})
    return infer_columns(records, reading)


def _itself(value: Any) -> Any:
    return value


def _first_columns(labels: Sparse, width: int) -> Sparse:
    rows, columns, _ = labels.coordinates()
    lengths = np.bincount(rows[columns < width], minlength=len(labels))
    return Sparse.from_lengths(lengths, columns[columns < width], None, width)
