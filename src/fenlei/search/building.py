"""Documents in, an index out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike, fspath
from typing import NamedTuple, Unpack

import numpy as np
import pyarrow as pa

from fenlei.core.arrays import ratio
from fenlei.core.cells import Texts
from fenlei.core.errors import InputError, require
from fenlei.core.headings import TEXT_NAMES, heading
from fenlei.core.keywords import ReadKeywords, lists_keywords
from fenlei.core.messages import Message, listed
from fenlei.core.notes import jobs
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records, row_ids
from fenlei.core.search_options import IndexOptions
from fenlei.core.sparse import Sparse
from fenlei.core.summaries import ReadSummary, sources_read
from fenlei.engine.threads import parallel_imap, parallel_map, slices
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.roles import infer_columns
from fenlei.features.schema.sniffer import read
from fenlei.features.text.vocabulary import BatchCounts, CountedTexts, FoundTerms, discover
from fenlei.formats import Data
from fenlei.kernels.postings import add_up
from fenlei.kernels.sparse import transpose
from fenlei.search.index import Index
from fenlei.search.lexicon import CHARACTER, Lexicon, searchable
from fenlei.search.weights import Bm25

POSTINGS_AT_ONCE = 1 << 17  # as many as fit in a core's cache

_NO_TEXT_COLUMN = Message("{source} has no column of text in {columns}. Name one with --text.")
_NO_WORDS = Message("{source}: there is no word to index in {columns}. Name a column with --text.")
_SHARED_ID = Message("{first} and {second} both have the id {id!r}, and feedback needs one each. {remedy}")


class _Batch(NamedTuple):
    origin: Records  # without its table
    ids: list[str]
    texts: Texts
    blank: list[str]  # the ids of rows without a term


@lists_keywords
def build_index(
    data: Data,
    *,
    encoder: str | PathLike[str] | None = None,
    k1: float = IndexOptions.k1,
    b: float = IndexOptions.b,
    **options: Unpack[ReadKeywords],
) -> Index:
    """Make documents searchable, as `fenlei index` does. `index.summary` says what was read.

    Args:
        data: Files, folders, a data frame, or a list of texts or of records.
        encoder: A pretrained encoder to blend with BM25: "auto", a name on Hugging Face, or a folder.
        k1: BM25's term frequency saturation: the higher, the more a term's repeats count.
        b: BM25's length normalisation, from 0 to 1: the higher, the less long documents score.
        **options: How to read the data, as for `train`.

    >>> index = fenlei.index("pages.csv")
    >>> index.search("苹果派")[0].id
    '10'
    """
    read_options, settings = ReadOptions.only(options), IndexOptions(k1=k1, b=b)
    sources = read(data, read_options, ("text",))
    first = next(sources)
    columns, taken = infer_columns(first, read_options, labelled=False)
    require(columns.text, _NO_TEXT_COLUMN(source=first.source, columns=listed(taken, 30)))
    # Training passes over a title beside a column named text. A searcher expects to find its words.
    extra = [
        name for name in taken if taken[name] == "unused" and heading(name) in TEXT_NAMES and not read_options.text
    ]
    counted, batches = CountedTexts(), []
    for batch, counts, found in parallel_imap(lambda records: _count(records, columns, extra), chain([first], sources)):
        counted.add(BatchCounts(counts, found.keys), searchable(found))
        batches.append(batch)
    require(counted.builder.size, _NO_WORDS(source=first.source, columns=listed(columns.text)))
    ids = _distinct_ids(batches, columns)
    lexicon = Lexicon.of(replace(counted.build_vocabulary(), redacts=False))
    lists = transpose(counted.stacked(lambda keys: lexicon.columns[lexicon.vocabulary.find(keys)], len(lexicon)))
    bm25, postings = _weigh(lists, lexicon, settings)
    texts = Texts.from_arrow(pa.concat_arrays([batch.texts.to_arrow() for batch in batches]))
    roles = {name: "id" if role == "id" else "ignore" for name, role in taken.items()}
    roles |= dict.fromkeys([*extra, *columns.text], "text")
    reading = _summary(batches, roles)
    dense = None
    if encoder:
        from fenlei.search.dense import DenseIndex

        dense = DenseIndex.build(fspath(encoder), texts.to_objects().tolist())
    return Index(
        lexicon, bm25, postings, ids=ids, content=texts.data, bounds=texts.offsets, reading=reading, dense=dense
    )


def _count(records: Records, columns: Columns, extra: list[str]) -> tuple[_Batch, Sparse, FoundTerms]:
    present = [name for name in extra if name in records.table.column_names]
    texts = replace(columns, text=(*present, *columns.text)).texts(records)
    counts, _, found = discover(texts, redact=False)
    fallback = row_ids(None, records.names, records.numbers)  # for a blank id too
    own = columns.id and columns.own_ids(records)
    ids = [name or str(other) for name, other in zip(own or [""] * len(records), fallback, strict=True)]
    blank = [ids[row] for row in np.flatnonzero(counts.lengths == 0)]
    return _Batch(replace(records, table=None, original=None), ids=ids, texts=texts, blank=blank), counts, found


def _distinct_ids(batches: Sequence[_Batch], columns: Columns) -> tuple[str, ...]:
    ids = tuple(name for batch in batches for name in batch.ids)
    if len(set(ids)) < len(ids):
        name = next(name for name, count in Counter(ids).items() if count > 1)
        places = [batch.origin.place(row) for batch in batches for row, own in enumerate(batch.ids) if own == name]
        remedy = (
            Message("Name another column with --id, or number the rows with --ignore {column}.", column=columns.id)
            if columns.id
            else Message("Index the folder that holds both.")
        )
        raise InputError(_SHARED_ID(first=places[0], second=places[1], id=name, remedy=remedy))
    return ids


def _weigh(lists: Sparse, lexicon: Lexicon, settings: IndexOptions) -> tuple[Bm25, Sparse]:
    """From posting lists of counts, in place: at this size, each copy costs more than the arithmetic."""
    lengths = np.zeros(lists.width)
    bounds, occurrences = add_up(lists.arrays, lexicon.kinds <= CHARACTER, lengths)  # words, but no function words
    postings = Sparse.from_csr(bounds, lists.indices[: bounds[-1]], lists.values[: bounds[-1]], width=lists.width)
    relative_lengths = ratio(lengths, lengths.mean()).astype(np.float32)
    bm25 = Bm25(k1=settings.k1, b=settings.b, lengths=relative_lengths, occurrences=occurrences)

    def saturate(run: slice) -> None:
        postings.values[run] = bm25.saturation(postings.values[run], postings.indices[run])

    parallel_map(saturate, slices(bounds[-1], POSTINGS_AT_ONCE))
    return bm25, postings


def _summary(batches: Sequence[_Batch], roles: dict[str, str]) -> ReadSummary:
    read, notes = sources_read((batch.origin, len(batch.ids)) for batch in batches)
    unread = [
        jobs.UNREADABLE_DOCUMENT(place=batch.origin.place(row), problem=problem)
        for batch in batches
        for row, problem in batch.origin.problems.items()
    ]
    if unread:
        notes.append(jobs.UNREADABLE_DOCUMENTS(count=len(unread), places=listed(unread, 3)))
    if blank := [name for batch in batches for name in batch.blank]:
        notes.append(jobs.BLANK_DOCUMENTS(count=len(blank), ids=listed(blank)))
    return ReadSummary(read=read, columns=roles, left_out={}, notes=notes)
