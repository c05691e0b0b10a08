"""Read and count the rows that training, comparing and ranking features begin with."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from math import ceil

import numpy as np

from fenlei.core.arrays import Ints, scramble
from fenlei.core.features import MANY_CLASSES
from fenlei.core.options import ReadOptions, TrainOptions
from fenlei.core.protocols import Engine
from fenlei.core.records import Records
from fenlei.core.sparse import Sparse
from fenlei.corpus.class_name_rows import class_name_rows
from fenlei.corpus.corpus import Corpus
from fenlei.corpus.counting import BatchIndex, CountOptions, count_part
from fenlei.corpus.counts import Counts
from fenlei.corpus.described_classes import class_texts
from fenlei.corpus.label_checks import settle_labelling
from fenlei.corpus.pool import pool_columns, unlabelled_parts
from fenlei.corpus.row_index import RowIndex
from fenlei.corpus.row_weights import scaled
from fenlei.corpus.sharding import shard_spans, to_shards
from fenlei.corpus.summary import summarise
from fenlei.engine.memory import release_freed
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.matching import column, resolve
from fenlei.features.schema.roles import infer_columns
from fenlei.features.schema.schema import Schema
from fenlei.features.schema.sniffer import Expected, parts, read
from fenlei.features.tabular.attributes import Categories
from fenlei.features.text.vocabulary import FoundTerms, Vocabulary, VocabularyBuilder, discover
from fenlei.features.vectorizer import RecordVectorizer
from fenlei.formats import Data, label_type
from fenlei.kernels.lanes import LANES
from fenlei.taxonomy.notations import CLASS_NUMBERS
from fenlei.taxonomy.scheme import load_taxonomy

MAX_TERMS = 350_000
MAX_WEIGHTS_WITH_SINGLES = 4_000_000  # terms seen once add a little accuracy, and are kept while they cost little


def read_corpus(
    data: Data | None,
    engine: Engine,
    *,
    read_options: ReadOptions,
    train_options: TrainOptions,
    held: Data | None = None,
    keep: Sequence[str] = (),
    keep_unlabelled: bool = False,
    unlabelled: Data | None = None,
    classes: Mapping[str, str] | None = None,
    with_terms: bool = True,
) -> Corpus:
    """`held` is a validation or test set. `keep` names columns to have at hand, which are not features.

    The rows of `unlabelled` are kept without labels, as are those of `data` that have none. `classes` describe labels.
    Without `with_terms`, the vocabulary is empty.
    """
    keep_unlabelled = keep_unlabelled or unlabelled is not None
    pool = partial(unlabelled_parts, read_options=read_options, apart=engine.remote)
    sources = pool(unlabelled, columns=None) if data is None else iter(parts(data, read_options, apart=engine.remote))
    first = next(sources)
    infer = partial(_infer_columns, read_options=read_options, keep=keep, train_options=train_options)
    columns, roles = next(engine.load(infer, [first]).each(lambda inferred: inferred))
    if not train_options.taxonomy and columns.label[0] in CLASS_NUMBERS:  # a catalogue export names its notation
        train_options = replace(train_options, taxonomy=columns.label[0])
    taxonomy = load_taxonomy(train_options, read)
    only_text = not columns.attributes

    plain_terms = train_options.terms == "plain"
    builder = VocabularyBuilder(plain_terms)
    by_part: list[list[BatchIndex]] = []
    held_parts = 0

    def held_sources() -> Iterator[Iterable[Records]]:
        nonlocal held_parts
        expected = Expected(columns.names, columns.inputs)
        for part in () if held is None else parts(held, read_options, expected, apart=engine.remote):
            held_parts += 1
            yield part

    def collect(batches: list[tuple[FoundTerms, BatchIndex]]) -> None:
        by_part.append([index for _, index in batches])
        for found, _ in batches:
            builder.add(found)

    options = CountOptions(
        read_options,
        keep,
        weight=train_options.weight,
        keep_texts=bool(train_options.encoder or train_options.keep_examples),
        plain_terms=plain_terms,
        with_terms=with_terms,
    )
    count = partial(count_part, columns=columns, options=options)
    name_parts = class_name_rows(taxonomy if only_text else None)
    pool_parts = () if data is None else pool(unlabelled, columns=columns)
    counted = engine.load_reporting(count, chain([first], sources, pool_parts, name_parts, held_sources()), collect)
    if classes:
        builder.add(discover(class_texts(classes), plain=plain_terms)[2])

    row_index = RowIndex(list(chain(*by_part)), held_batches=sum(map(len, by_part[len(by_part) - held_parts :])))
    labelling = settle_labelling(row_index, columns, read_options=read_options, taxonomy=taxonomy)
    if not taxonomy and len(columns.label) == 1:
        labelling = replace(labelling, label_type=label_type(data, columns.label[0]))
    row_index.leave_out_unusable(needs_terms=only_text, needs_labels=not keep_unlabelled)
    are_indicators = len(columns.label) > 1 and not columns.levels
    labels = row_index.read_labels(labelling, declared=columns.label if are_indicators else ())
    sheets = dict.fromkeys(batch.origin.sheet for batch in row_index.batches if batch.origin.sheet)
    columns = replace(columns, sheets=tuple(sheets))
    if not keep_unlabelled or unlabelled is not None:
        row_index.require_two_classes(list(dict.fromkeys([*labels.classes, *(classes or ())])))

    vocabulary, min_df = _vocabulary(builder, len(labels.classes), train_options.max_terms)
    builder = VocabularyBuilder()  # lets go of the terms that were dropped
    release_freed()
    categories = Categories.of(batch.categories for batch in row_index.batches)
    vectorizer = RecordVectorizer(columns, vocabulary, categories)

    positions = _in_corpus_order(row_index, labels.matrix)
    spans = shard_spans(row_index.sizes[positions] + columns.attributes)
    part_sizes = [sum(len(batch.sizes) for batch in batches) for batches in by_part]
    shards = to_shards(counted, vectorizer, part_sizes=part_sizes, positions=positions, spans=spans)
    del counted
    release_freed()

    is_name = row_index.named[positions]
    own, names = positions[~is_name], positions[is_name]
    counts = Counts(
        vectorizer=vectorizer,
        shards=shards,
        spans=spans,
        fingerprints=row_index.fingerprints[own],
        min_df=min_df,
        positions=own,
        name_ids=[row_index.ids[position] for position in names.tolist()],
        row_index=row_index,
    )
    corpus = Corpus(
        counts,
        labels=labels.take(own),
        name_labels=labels.take(names),
        held=row_index.held[own],
        representative=row_index.representative[own],
        weights=scaled(row_index.weights[own], labels.known[own]) if train_options.weight else None,
        summary=summarise(row_index, labels, schema=Schema(columns, labelling), roles=roles),
    )
    return corpus.with_class_names(classes) if classes else corpus


def _infer_columns(
    part: Iterable[Records], *, read_options: ReadOptions, keep: Sequence[str], train_options: TrainOptions
) -> tuple[Columns, dict[str, str]]:
    records = next(iter(part))
    if records.unlabelled:
        return pool_columns(records, read_options)
    for name in keep:
        column(records, name, "--group / --time")
    weights = [resolve(records, train_options.weight, "--weight")] if train_options.weight else []
    read_options = replace(read_options, ignore=(*read_options.ignore, *keep, *weights))
    columns, roles = infer_columns(records, read_options, notation=train_options.taxonomy)
    return columns, roles | dict.fromkeys(weights, "weight")


def _vocabulary(builder: VocabularyBuilder, classes: int, max_terms: int | None) -> tuple[Vocabulary, int]:
    """With the number of rows that a term must be in. Many classes have sparse weights, and so room for more terms."""
    if classes > MANY_CLASSES:
        return builder.build(min_df=1, max_terms=max_terms or 5 * MAX_TERMS)
    weights = builder.size * LANES * ceil(classes / LANES)
    return builder.build(min_df=2 if weights > MAX_WEIGHTS_WITH_SINGLES else 1, max_terms=max_terms or MAX_TERMS)


def _in_corpus_order(row_index: RowIndex, labels: Sparse) -> Ints:
    """The places of the rows that are used: by fingerprint, with a scheme's names last. Labels only break ties."""
    used = np.flatnonzero(row_index.used)
    by_label = scramble(labels.first()) + labels.lengths.astype(np.uint64)
    fingerprints = row_index.fingerprints
    order = used[np.argsort(fingerprints[used])]
    # Sorting by several keys is many times slower, so it is kept for the rows that tie.
    ties = np.diff(fingerprints[order]) == 0
    tied = np.flatnonzero(np.append(ties, False) | np.append(False, ties))
    rows = order[tied]
    order[tied] = rows[np.lexsort([rows, by_label[rows], row_index.held[rows], fingerprints[rows]])]
    return order[np.argsort(row_index.named[order], kind="stable")]
