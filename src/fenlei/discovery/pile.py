"""Texts with no labels in, their groups out."""

from dataclasses import dataclass, replace
from os import PathLike, fspath
from typing import Unpack

import numpy as np
import pyarrow as pa

from fenlei.core import progress
from fenlei.core.arrays import Ints, Keys
from fenlei.core.cells import from_numpy, whole
from fenlei.core.errors import InputError, require
from fenlei.core.json_values import Json, inlined, to_json
from fenlei.core.keywords import ReadKeywords, lists_keywords
from fenlei.core.messages import Message, listed
from fenlei.core.options import ReadOptions
from fenlei.core.records import Records
from fenlei.core.summaries import ReadSummary, sources_read
from fenlei.discovery.groups import CountedPile, check_count, group_pile
from fenlei.features.schema.columns import Columns
from fenlei.features.schema.roles import infer_columns
from fenlei.features.schema.sniffer import read
from fenlei.features.text import vocabulary as terms
from fenlei.formats import Data

MAX_EXAMPLE_LENGTH = 300


@dataclass(frozen=True)
class NamedGroup:
    size: int
    terms: list[str]  # its key phrases, the most telling first
    examples: list[str]
    ids: list[str]  # of all its rows, the most typical first


@dataclass(frozen=True)
class Discovery:
    rows: int
    ungrouped: int  # the rows that are blank or unreadable, or that share no word with any other
    groups: list[NamedGroup]  # the largest first
    reading: ReadSummary = inlined()


@lists_keywords
def discover(
    data: Data,
    *,
    groups: int | None = None,
    encoder: str | PathLike[str] | None = None,
    **options: Unpack[ReadKeywords],
) -> Json:
    """Find the groups in some texts, each with its `size`, its key phrases as `terms`, `examples` and `ids`.

    Args:
        data: Files, folders, a data frame, or a list of texts or of records. Labels are not looked at.
        groups: How many groups to find. By default, as many as stand apart, up to 32.
        encoder: A pretrained encoder, as for `train`, which also brings together texts that share no words.
        **options: How to read the data, as for `train`.

    >>> found = fenlei.discover("complaints.csv", groups=5)
    >>> len(found["groups"]), sum(group["size"] for group in found["groups"])
    (5, 150)
    """
    check_count(groups)
    reader = _PileReader(ReadOptions.only(options))
    for records in progress.track(read(data, reader.options), Message("Reading"), Message("records"), size=len):
        reader.add(records)
    named = [
        NamedGroup(
            group.size,
            group.terms,
            examples=[text[:MAX_EXAMPLE_LENGTH] for text in group.examples],
            ids=[reader.ids[row] for row in group.rows.tolist()],
        )
        for group in group_pile(reader.pile(), groups, encoder=fspath(encoder) if encoder else None)
    ]
    sources, notes = sources_read(reader.batches)
    reading = ReadSummary(sources, columns=reader.roles, left_out={}, notes=notes)
    ungrouped = len(reader.ids) - sum(group.size for group in named)
    return to_json(Discovery(len(reader.ids), ungrouped=ungrouped, groups=named, reading=reading))


class _PileReader:
    def __init__(self, options: ReadOptions) -> None:
        self.options, self.counted = options, terms.CountedTexts()
        self.columns: Columns | None = None
        self.roles: dict[str, str] = {}
        self.batches: list[tuple[Records, int]] = []
        self.ids: list[str] = []
        self.texts: list[pa.Array] = []
        self.fingerprints: list[Keys] = []

    def add(self, records: Records) -> None:
        if self.columns is None:
            self.columns, roles = infer_columns(records, self.options, labelled=False)
            self.roles = {name: role for name, role in roles.items() if role in ("text", "id")}
        if not self.columns.text:
            raise InputError(
                Message(
                    "{source} has no column of text to group in {columns}. Name one with --text.",
                    source=records.source,
                    columns=listed(records.column_names),
                )
            )
        texts = self.columns.texts(records)
        counts, fingerprints, found = terms.discover(texts)
        self.counted.add(terms.BatchCounts(counts, found.keys), found)
        self.batches.append((replace(records, table=None, original=None), len(records)))
        self.ids += map(str, self.columns.ids(records))
        self.texts.append(texts.to_arrow())
        self.fingerprints.append(fingerprints)

    def pile(self) -> CountedPile:
        require(self.ids, Message("There are no rows to group."))
        vocabulary = self.counted.build_vocabulary(min_df=min(2, len(self.ids)))
        all_texts = whole(pa.chunked_array(self.texts))

        def texts(rows: Ints) -> list[str]:
            return list(all_texts.take(from_numpy(rows)).to_pylist())

        counts = self.counted.stacked(vocabulary.find, len(vocabulary))
        return CountedPile(counts, np.concatenate(self.fingerprints), vocabulary, texts=texts)
