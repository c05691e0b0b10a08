"""The terms that a model knows, and the counting of texts against them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fenlei.core.arrays import Array, Bools, Floats, Ints, Keys
from fenlei.core.cells import Texts, from_numpy, whole
from fenlei.core.errors import require
from fenlei.core.messages import Message
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored, check_array, require_valid
from fenlei.features.text.accents import composed, composed_in_place
from fenlei.features.text.folding import Folding, plain_folding, standard_folding
from fenlei.features.text.personal import KIND_NAMES, redacted
from fenlei.kernels import terms as kernels
from fenlei.kernels.sparse import add_at, column_counts, empty_csr, renumber

ANALYZER_VERSION = 3  # version 1 had no bands of length, and version 2 left accents as they were stored
# Two marks that show a face, or its eyes and nose. Other punctuation is no evidence of a class.
EMOTICONS = (
    *(eyes + mouth for eyes in ":;=" for mouth in ")(][|*-"),
    *("^^", "^_", "_^", "^-", "^.", "-_", "_-", ">_", "_<", "><", "=_", "@_", "*_"),
)
MAX_LOAD = 0.7  # of the hash table that holds all the terms of a corpus
BYTES_A_SLOT = 5  # of a batch's text; its hash table then seldom has to grow
_UNSPELLED = np.empty(0, np.uint8), np.empty(1, np.int32)


@dataclass(frozen=True, eq=False)
class Vocabulary(Stored, tag="vocabulary"):
    keys: Keys
    spelled: Array  # UTF-8, a line for each term
    folding: Folding
    analyzer: int = ANALYZER_VERSION
    redacts: bool = False  # whether long numbers and mail addresses are known only by their kind
    plain: bool = False  # whether its terms are just the words between spaces

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def kinds(self) -> Array:
        kinds = self.keys.astype(np.uint8) & kernels.KIND_MASK
        kinds[list(self._bands())] = kernels.LENGTH
        emoticons = self.find(_emoticon_keys())
        kinds[emoticons[emoticons >= 0]] = kernels.UNIT
        return kinds

    @cached_property
    def terms(self) -> list[str]:
        """For people to read. A piece of a word has `*` where the word goes on."""
        lines = self.spelled.tobytes().decode("utf-8", "replace")
        for symbol, name in KIND_NAMES.items():
            lines = lines.replace(symbol, name)
        terms = lines.split("\n")[:-1]
        for column in np.flatnonzero(self.kinds == kernels.PIECE).tolist():
            terms[column] = f"*{terms[column]}*".replace("* ", "").replace(" *", "")
        for column, (level, band) in self._bands().items():
            shortest, longest = ceil(2 ** (band / 2**level)), ceil(2 ** ((band + 1) / 2**level)) - 1
            terms[column] = f"(length {shortest})" if shortest == longest else f"(length {shortest}-{longest})"
        return terms

    def _bands(self) -> dict[int, tuple[int, int]]:
        """The level and the band of each column that stands for a length."""
        columns = self.find(kernels.LENGTH_KEYS.ravel()).reshape(kernels.LENGTH_KEYS.shape)
        return {int(columns[level, band]): (level, band) for level, band in np.argwhere(columns >= 0).tolist()}

    @cached_property
    def _slots(self) -> Keys:
        return _index(self.keys, 2 * len(self))

    def count(self, texts: Texts) -> tuple[Sparse, Keys]:
        """Each text's counts of the known terms, and a fingerprint of all its terms."""
        return self.count_with_totals(texts)[:2]

    def count_with_totals(self, texts: Texts) -> tuple[Sparse, Keys, Ints]:
        """Also each text's number of terms of each kind, with the unknown ones."""
        if self.analyzer > 2:
            texts = composed(texts)
        if self.redacts:
            texts = redacted(texts)
        matrix, fingerprints = _empty_counts(texts), np.empty(len(texts), np.uint64)
        table, totals = self.folding.table, _empty_totals(texts)
        kernels.count_terms(
            texts.data, texts.offsets, table, self._slots, self.keys, False, matrix, fingerprints, totals, *_UNSPELLED
        )
        bounds, indices, counts = matrix
        return (
            Sparse(
                starts=bounds[:-1],
                ends=bounds[1:],
                indices=indices[: bounds[-1]],
                values=counts[: bounds[-1]],
                width=len(self),
            ),
            fingerprints,
            totals,
        )

    def find(self, keys: Keys) -> Ints:
        """Each key's column, or -1."""
        columns = np.empty(len(keys), np.int32)
        kernels.find_keys(keys, self._slots, self.keys, len(self), False, columns)
        return columns

    def locate(self, text: str) -> tuple[Ints, Ints, Ints]:
        """The column (-1 if unknown) of every term in a text, and the slice of characters that it came from."""
        texts = Texts.of([composed_in_place(text) if self.analyzer > 2 else text])
        data = redacted(texts).data if self.redacts else texts.data
        capacity = 4 * len(data) + 4
        folded, origins = np.empty(capacity, np.uint32), np.empty(capacity, np.int32)
        keys, spans = np.empty(capacity, np.uint64), np.empty((capacity, 2), np.int32)
        table, slots = self.folding.table, self._slots
        found = kernels.split_terms(data, 0, len(data), table, folded, origins, keys, spans.ravel(), slots)
        first, last = spans[:found, 0], spans[:found, 1] - 1
        first, last = first + (folded[first] == ord(" ")), last - (folded[last] == ord(" "))
        begins_character = texts.data & 0xC0 != 0x80
        characters_before = np.append(0, np.cumsum(begins_character))
        boundaries = np.append(np.flatnonzero(begins_character & (data != 0)), len(data))  # NULs go with what precedes
        ends = boundaries[boundaries.searchsorted(origins[last], "right")]
        return self.find(keys[:found]), characters_before[origins[first]], characters_before[ends]

    def take(self, columns: Ints) -> "Vocabulary":
        bounds = np.append(0, np.flatnonzero(self.spelled == ord("\n")) + 1)
        lines = Texts(self.spelled, bounds).to_arrow().take(from_numpy(columns))
        return replace(self, keys=self.keys[columns], spelled=Texts.from_arrow(lines).data.copy())

    def check(self) -> None:
        require(
            1 <= self.analyzer <= ANALYZER_VERSION,
            Message("it needs analyzer {analyzer}; upgrade fenlei", analyzer=self.analyzer),
        )
        check_array("keys", self.keys, np.uint64, None)
        check_array("spelled", self.spelled, np.uint8, None)
        require_valid(np.count_nonzero(self.spelled == ord("\n")) == len(self), "spelled")


@dataclass(frozen=True, eq=False)
class FoundTerms:
    """The terms of one batch, in the order of its own columns."""

    keys: Keys
    documents: Ints  # how many texts hold each
    spellings: Any  # Arrow binary: UTF-8, each with a line end
    totals: Ints | None = None  # texts x kinds: how many terms each text has


class BatchCounts(NamedTuple):
    """One batch's counts in its own columns, before there is a vocabulary."""

    counts: Sparse
    keys: Keys  # of each column


def discover(texts: Texts, *, redact: bool = True, plain: bool = False) -> tuple[Sparse, Keys, FoundTerms]:
    """Count every term of some texts, before there is a vocabulary."""
    if not texts.content.size:  # as in a table, which then need not load the kernels for text
        nothing = FoundTerms(
            keys=np.empty(0, np.uint64),
            documents=np.empty(0, np.int32),
            spellings=pa.nulls(0, pa.binary()),
            totals=np.zeros_like(_empty_totals(texts)),
        )
        return Sparse.empty(len(texts)), np.zeros(len(texts), np.uint64), nothing
    texts = redacted(composed(texts)) if redact else composed(texts)
    bounds, indices, counts = matrix = _empty_counts(texts)
    max_terms, fingerprints = len(indices), np.empty(len(texts), np.uint64)
    keys, letters, ends = (
        np.empty(max_terms, np.uint64),
        np.empty(20 * max_terms, np.uint8),
        np.empty(max_terms + 1, np.int32),
    )
    slots, table = _index(keys[:0], texts.content.size // BYTES_A_SLOT), _folding(plain).table
    totals = _empty_totals(texts)
    size = kernels.count_terms(
        texts.data, texts.offsets, table, slots, keys, True, matrix, fingerprints, totals, letters, ends
    )
    for array, used in (indices, bounds[-1]), (counts, bounds[-1]), (keys, size), (letters, ends[size]):
        array.resize(used, refcheck=False)  # gives the rest back without a copy
    found = Sparse.from_csr(bounds, indices, counts, width=size)
    spellings = pa.Array.from_buffers(
        pa.binary(), size, [None, pa.py_buffer(ends[: size + 1].copy()), pa.py_buffer(letters)]
    )
    return found, fingerprints, FoundTerms(keys, column_counts(found), spellings, totals=totals)


@cache
def _emoticon_keys() -> Keys:
    found = discover(Texts.of(EMOTICONS))[2]
    return found.keys[[spelling.decode().strip() in EMOTICONS for spelling in found.spellings.to_pylist()]]


def _folding(plain: bool) -> Folding:
    return plain_folding() if plain else standard_folding()


def _empty_totals(texts: Texts) -> Ints:
    return np.empty((len(texts), kernels.KIND_MASK + 1), np.int32)


def _empty_counts(texts: Texts) -> tuple[Ints, Ints, Floats]:
    return empty_csr(len(texts), kernels.most_terms(int(texts.offsets[-1] - texts.offsets[0]), len(texts)))


class VocabularyBuilder:
    """All the terms of a corpus, gathered batch by batch. A `plain` vocabulary keeps only whole words."""

    def __init__(self, plain: bool = False) -> None:
        self._plain, self._folding = plain, _folding(plain)  # made here, before several threads would each make it
        self._keys, self._documents, self.size = np.empty(0, np.uint64), np.empty(0, np.int32), 0
        self._slots = _index(self._keys, 0)
        self._spellings: list[Any] = []  # of the terms that each batch added

    def add(self, found: FoundTerms) -> None:
        before = self.size
        if before + len(found.keys) > len(self._keys):
            self._make_room(before + len(found.keys))
        columns = np.empty(len(found.keys), np.int32)
        self.size = kernels.find_keys(found.keys, self._slots, self._keys, before, True, columns)
        add_at(columns, found.documents, self._documents)
        self._spellings.append(found.spellings.filter(from_numpy(columns >= before)))

    def _make_room(self, terms: int) -> None:
        slots = 1 << ceil(terms / MAX_LOAD).bit_length()
        del self._slots  # before the larger table is made
        self._keys = _grown(self._keys[: self.size], int(slots * MAX_LOAD))
        self._documents = _grown(self._documents[: self.size], len(self._keys))
        self._slots = _index(self._keys[: self.size], slots)

    def _spelled(self, kept: Bools, order: Ints) -> Array:
        """The lines of the kept terms, in some order of theirs."""
        lines = pa.chunked_array(self._spellings, pa.binary()).filter(from_numpy(kept)).cast(pa.large_binary())
        letters = whole(lines).take(from_numpy(order)).buffers()[2]
        return np.frombuffer(bytearray(letters or b""), np.uint8)

    def build(self, min_df: int = 1, max_terms: int | None = None) -> tuple[Vocabulary, int]:
        """The terms in `min_df` texts or more, commonest first; and `min_df`, raised to leave at most `max_terms`.

        Ties go by key, so that neither the order of the rows nor that of their words leaves a trace.
        """
        documents = self._documents[: self.size]
        if self._plain:
            is_word = self._keys[: self.size].astype(np.uint8) & kernels.KIND_MASK == kernels.UNIT
            documents = np.where(is_word, documents, 0)
        if max_terms is not None and np.count_nonzero(documents >= min_df) > max_terms:
            min_df = int(np.partition(documents, -max_terms - 1)[-max_terms - 1]) + 1
        kept = documents >= min_df
        columns = np.flatnonzero(kept)
        keys, rarity = self._keys[columns], (2**24 - 1 - np.minimum(documents[columns], 2**24 - 1)).astype(np.uint64)
        order = np.argsort(rarity << np.uint64(40) | keys >> np.uint64(24))
        spelled = self._spelled(kept, order)
        return Vocabulary(keys[order], spelled, self._folding, redacts=True, plain=self._plain), min_df


class CountedTexts:
    """A vocabulary and counts from batches that fit in memory. A corpus keeps its batches in shards instead."""

    def __init__(self, plain: bool = False) -> None:
        self.builder, self._batches = VocabularyBuilder(plain), list[BatchCounts]()

    def add(self, counts: BatchCounts, wanted: FoundTerms) -> None:
        self.builder.add(wanted)
        self._batches.append(counts)

    def build_vocabulary(self, min_df: int = 1) -> Vocabulary:
        builder, self.builder = self.builder, VocabularyBuilder()  # lets go of the terms that were dropped
        return builder.build(min_df)[0]

    def stacked(self, columns_of: Callable[[Keys], Ints], width: int) -> Sparse:
        """Texts x columns. The batches are let go, to free their memory."""
        parts = [(counts, columns_of(keys)) for counts, keys in self._batches]
        self._batches.clear()
        return renumber(parts, width)


def _index(keys: Keys, room: int) -> Keys:
    """A hash table of the keys, with at least this many slots."""
    slots = np.empty(1 << max(room - 1, 16).bit_length(), np.uint64)
    kernels.index_keys(keys, slots)
    return slots


def _grown(array: Array, size: int) -> Array:
    larger = np.zeros(size, array.dtype)
    larger[: len(array)] = array
    return larger
