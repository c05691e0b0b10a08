"""From the analyzer's terms to an index's columns, in which the forms of a word are one."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Array, Bools, Ints
from fenlei.core.cells import Texts, from_numpy
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored, check_array, check_range, require_valid
from fenlei.features.text.vocabulary import FoundTerms, Vocabulary, discover
from fenlei.kernels.sparse import product
from fenlei.kernels.terms import KIND_MASK, LETTER, PAIR, ROLE_BITS, UNIT
from fenlei.search.language import FUNCTION_WORDS, stems

# The kinds of column. A character is one of an unspaced script, a bigram is two of those, and a phrase is two words.
WORD, CHARACTER, FUNCTION_WORD, BIGRAM, PHRASE = range(5)

_SPACE_AFTER_HAN = re.compile(r"(?<=[\u3040-\U0003ffff])\s+")


def searchable(found: FoundTerms) -> FoundTerms:
    """Without punctuation and the pieces of words."""
    kept = _is_searchable(found)
    return FoundTerms(found.keys[kept], found.documents[kept], found.spellings.filter(from_numpy(kept)))


def _is_searchable(found: FoundTerms) -> Bools:
    return found.keys & KIND_MASK <= PAIR


@dataclass(frozen=True, eq=False)
class Lexicon(Stored, tag="lexicon"):
    """Columns are the stems of units, then bigrams, then phrases."""

    vocabulary: Vocabulary
    columns: Ints  # of each term in the vocabulary, and -1 once more at the end, for unknown terms
    kinds: Array  # of each column
    stems: str  # a line for each
    phrases: Ints  # sorted; see `_phrase`

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Lexicon":
        units, pairs = np.flatnonzero(vocabulary.kinds == UNIT), np.flatnonzero(vocabulary.kinds == PAIR)
        words, numbers = vocabulary.take(units), dict[str, int]()
        columns = np.full(len(vocabulary) + 1, -1, np.int32)
        columns[units] = [numbers.setdefault(stem, len(numbers)) for stem in stems(words.terms)]
        kinds = np.empty(len(numbers), np.uint8)
        initials = np.fromiter((ord(word[0]) for word in words.terms), np.int32, len(words))
        roles = vocabulary.folding.table.take(initials, mode="clip") % (1 << ROLE_BITS)
        kinds[columns[units]] = np.where(roles == LETTER, WORD, CHARACTER)
        kinds[columns[units[[word in FUNCTION_WORDS for word in words.terms]]]] = FUNCTION_WORD

        spaced = np.zeros(len(vocabulary), bool)
        spaced[np.searchsorted(_line_ends(vocabulary), np.flatnonzero(vocabulary.spelled == ord(" ")))] = True
        bigrams, pairs = pairs[~spaced[pairs]], pairs[spaced[pairs]]
        columns[bigrams] = len(kinds) + np.arange(len(bigrams))

        lines = vocabulary.take(pairs)
        halves, _ = words.count(Texts(np.frombuffer(lines.spelled.tobytes(), np.uint8), _bounds(lines)))
        pairs, halves = pairs[halves.lengths > 0], halves.take(halves.lengths > 0)
        first, second = (columns[units[halves.indices[at]]] for at in (halves.starts, halves.ends - 1))
        both = (kinds[first] == WORD) & (kinds[second] == WORD)
        phrases, places = np.unique(_phrase(first[both], second[both]), return_inverse=True)
        columns[pairs[both]] = len(kinds) + len(bigrams) + places
        kinds = np.append(kinds, np.repeat(np.array([BIGRAM, PHRASE], np.uint8), [len(bigrams), len(phrases)]))
        return cls(vocabulary, columns, kinds, stems="\n".join(numbers), phrases=phrases)

    def __len__(self) -> int:
        return len(self.kinds)

    def count(self, texts: list[str]) -> Sparse:
        counts, _ = self.vocabulary.count(Texts.of(texts))
        terms, places = np.unique(counts.indices, return_inverse=True)  # so that nothing grows with the vocabulary
        columns, merged = np.unique(self.columns[terms], return_inverse=True)
        forms = Sparse.one_hot(np.where(columns[merged] < 0, -1, merged), len(columns))
        sums = product(Sparse.from_lengths(counts.lengths, places, counts.values, width=len(terms)), forms)
        return Sparse.from_lengths(sums.lengths, columns[sums.indices], sums.values, width=len(self))

    def count_query(self, query: str) -> tuple[Ints, Array, dict[str, int]]:
        """A query's columns and counts, and the columns of those forms in it that no document has."""
        separated = _SPACE_AFTER_HAN.sub(",", query)  # a typed space separates two words
        counts, _, found = discover(Texts.of([separated]), redact=False)
        terms = self.vocabulary.find(found.keys)
        columns, forms = self.columns[terms], {}
        for at in np.flatnonzero((terms < 0) & _is_searchable(found)).tolist():
            form = found.spellings[at].as_py().decode().strip()
            columns[at] = forms[form] = self._by_stems(form.split())
        known = columns[counts.indices] >= 0
        distinct, places = np.unique(columns[counts.indices[known]], return_inverse=True)
        return distinct, np.bincount(places, counts.values[known]), forms

    def _by_stems(self, words: list[str]) -> int:
        """The column of a folded word or of a phrase of two, or -1."""
        columns = [self._stem_columns.get(stem, -1) for stem in stems(words)]
        if len(columns) == 1 or min(columns) < 0:
            return min(columns)
        phrase = _phrase(*np.array(columns))
        at = int(self.phrases.searchsorted(phrase))
        return len(self) - len(self.phrases) + at if phrase in self.phrases[at : at + 1] else -1

    def locate(self, text: str) -> tuple[Ints, Ints, Ints]:
        """The column of every known term in a text, and its slice of characters."""
        terms, starts, ends = self.vocabulary.locate(text)
        columns = self.columns[terms]
        return columns[columns >= 0], starts[columns >= 0], ends[columns >= 0]

    @cached_property
    def _stem_columns(self) -> dict[str, int]:
        return {stem: column for column, stem in enumerate(self.stems.split("\n"))}

    def check(self) -> None:
        check_array("columns", self.columns, np.int32, len(self.vocabulary) + 1)
        check_array("kinds", self.kinds, np.uint8, None)
        check_array("phrases", self.phrases, np.int64, None)
        check_range("columns", self.columns, low=-1, high=len(self))
        check_range("kinds", self.kinds, low=0, high=PHRASE + 1)
        require_valid(self.stems.count("\n") + len(self.phrases) < len(self), "stems")


def _phrase(first: Ints, second: Ints) -> Ints:
    return first.astype(np.int64) << 32 | second


def _line_ends(vocabulary: Vocabulary) -> Ints:
    return np.flatnonzero(vocabulary.spelled == ord("\n"))


def _bounds(vocabulary: Vocabulary) -> Ints:
    return np.append(0, _line_ends(vocabulary) + 1)
