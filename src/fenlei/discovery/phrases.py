"""The words and phrases that set a group of texts apart, as a person would write them.

A telling pair of characters is often only a piece of a word. So it is looked up in the group's texts, and grows on
each side for as long as most of its occurrences go on alike: 地产 becomes 房地产, and 盘均 becomes 开盘均价.
A phrase is passed over if its first or last character belongs rather to the next one outside, as 女 in 岁女 does.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Floats, Ints, ratio
from fenlei.features.text.folding import Folding
from fenlei.kernels.terms import LETTER, ROLE_BITS, SIGN
from fenlei.search.language import FUNCTION_WORDS

MAX_CHARACTERS = 400  # that are read of each text
MAX_OCCURRENCES = 15  # that are looked at of each term
MAX_UNITS = 8  # in a phrase
USUAL_SHARE = 0.6  # of a phrase's occurrences, which must go on alike for it to grow
MIN_LIFT = 1.5  # how many times as common a term must be in the group as in the other rows
MAX_BROKEN_SHARE = 0.4  # of a phrase's occurrences, in which it may begin or end inside a word
WEAK_LINK = 0.15  # a character at the edge hangs loose with less than this share of the phrase's strongest link
NEVER_FIRST, NEVER_LAST = "个些岁等", "一不没太更最个"  # what they count or qualify would be missing


class TermCounts(NamedTuple):
    """What the whole pile says of its terms."""

    documents: Mapping[str, int]
    folding: Folding

    def cohesion(self, pair: str) -> float:
        """How well two characters hold together. One occurrence proves nothing."""
        count = self.documents.get(pair, 1) - 1
        return count and count / sqrt(self.documents.get(pair[0], count) * self.documents.get(pair[1], count))


def telling_terms(documents: Floats, others: Floats, *, rows: int, other_rows: int, top: int) -> Ints:
    """The columns that are common in a group and rare elsewhere, best first, from how many rows hold each."""
    columns = np.flatnonzero(documents >= min(2, rows))
    inside = documents[columns] / rows
    lift = ratio(inside, (others[columns] + 1) / (other_rows + 1)) if other_rows else np.full(len(columns), np.e)
    scores = np.where(lift >= MIN_LIFT, inside * np.log(lift), inside * 1e-3 * lift)
    return columns[np.argsort(-scores, kind="stable")[:top]]


def key_phrases(terms: Iterable[str], texts: Sequence[str], *, counts: TermCounts, top: int) -> list[str]:
    """The phrases that the `terms` are part of, in their order, spelled as the `texts` spell them."""
    reader, phrases = _Reader(texts, counts), dict[str, str]()
    for term in terms:
        if not _is_readable(term) or any(term in phrase for phrase in phrases):
            continue
        if (span := reader.phrase_around(term)) is None:
            continue
        phrase = reader.folded[span]
        if not any(earlier in phrase or phrase in earlier for earlier in phrases):
            phrases[phrase] = reader.spelled(span)
        if len(phrases) == top:
            break
    return list(phrases.values())


def _is_readable(term: str) -> bool:
    """One character, a number or a function word tells a reader nothing."""
    words = term.split()
    units = [*words, term[0], term[-1]] if not term.isascii() else words
    are_words = all(len(word) > 1 and word[0].isalpha() and word.isalnum() for word in words)
    return are_words and FUNCTION_WORDS.isdisjoint(units)


class _Reader:
    """Some texts as one string, folded as their terms were, character for character."""

    def __init__(self, texts: Sequence[str], counts: TermCounts) -> None:
        self.counts = counts
        self.original = "\n".join(["", *(text[:MAX_CHARACTERS] for text in texts), "", ""])
        points = np.frombuffer(self.original.encode("utf-32-le", "replace"), np.uint32)
        entries = counts.folding.table.take(points, mode="clip")
        self.folded = (entries >> ROLE_BITS).tobytes().decode("utf-32-le", "replace")
        self.roles = (entries % (1 << ROLE_BITS)).astype(np.uint8).tobytes()

    def spelled(self, span: slice) -> str:
        """A word that only opens a sentence does not keep its capital."""
        own, folded = self.original[span], self.folded[span]
        return folded if own.lower() == folded and folded in self.original else own

    def phrase_around(self, term: str) -> slice | None:
        """The longest that is whole."""
        for starts, length in reversed(list(self._growth(term))):
            if self._is_whole(starts, length):
                return slice(starts[0], starts[0] + length)
        return None

    def _growth(self, term: str) -> Iterator[tuple[list[int], int]]:
        """The starts and the length of the term, and then of each longer phrase."""
        starts, length = list(self._occurrences(term)), len(term)
        for _ in range(MAX_UNITS - 1 if starts else 0):
            yield starts, length
            before = list(map(self._unit_before, starts))
            after = [self._unit_after(start + length) for start in starts]
            (left, left_count), (right, right_count) = _commonest(before), _commonest(after)
            if max(left_count, right_count) < max(2, USUAL_SHARE * len(starts)):
                return
            if left_count > right_count:
                starts = [start - len(left) for start, unit in zip(starts, before, strict=True) if unit == left]
                length += len(left)
            else:
                starts = [start for start, unit in zip(starts, after, strict=True) if unit == right]
                length += len(right)

    def _is_whole(self, starts: list[int], length: int) -> bool:
        first, text, cohesion = starts[0], self.folded, self.counts.cohesion
        if self.roles[first] != SIGN:
            return True
        if text[first] in NEVER_FIRST or text[first + length - 1] in NEVER_LAST:
            return False
        links = [cohesion(text[place : place + 2]) for place in range(first, first + length - 1)]
        if min(links[0], links[-1]) < WEAK_LINK * max(links):
            return False
        broken = sum(
            text[start - 1].isdigit()  # it begins with the number's unit
            or cohesion(text[start - 1 : start + 1]) > links[0]
            or cohesion(text[start + length - 1 : start + length + 1]) > links[-1]
            for start in starts
        )
        return broken <= MAX_BROKEN_SHARE * len(starts)

    def _occurrences(self, term: str) -> Iterator[int]:
        """Where it starts, unless within a longer word."""
        start = 0
        for _ in range(MAX_OCCURRENCES):
            if (start := self.folded.find(term, start + 1)) < 0:
                return
            if not (self._is_inside_word(start) or self._is_inside_word(start + len(term))):
                yield start

    def _is_inside_word(self, place: int) -> bool:
        return self.roles[place - 1] == LETTER and (self.roles[place] == LETTER or self.folded[place] == "'")

    def _unit_after(self, place: int) -> str:
        """The next character of an unspaced script, or a space and the next word. Nothing where a phrase must end."""
        end = place + 1
        if self.roles[place - 1] == LETTER and self.folded[place] == " ":
            while self.roles[end] == LETTER:
                end += 1
        elif not self.roles[place - 1] == self.roles[place] == SIGN:
            return ""
        return self.folded[place:end]

    def _unit_before(self, place: int) -> str:
        start = place - 1
        if self.roles[place] == LETTER and self.folded[start] == " ":
            while self.roles[start - 1] == LETTER:
                start -= 1
        elif not self.roles[start] == self.roles[place] == SIGN:
            return ""
        return self.folded[start:place]


def _commonest(units: list[str]) -> tuple[str, int]:
    """Of those that a phrase may take in, with its count."""
    words = [unit for unit in dict.fromkeys(units) if (word := unit.strip()) and word not in FUNCTION_WORDS]
    unit = max(words, key=units.count, default="")
    return unit, units.count(unit) if unit else 0
