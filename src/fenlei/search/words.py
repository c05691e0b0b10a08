"""A query's terms as words that people can read.

Overlapping bigrams mean nothing to a reader. So the texts that gave the query its terms are cut into words, at the
places where the collection shows neighbouring characters to hold together least.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Floats
from fenlei.search.feedback import Query
from fenlei.search.lexicon import BIGRAM, CHARACTER, FUNCTION_WORD, WORD, Lexicon

ALIKE = 1 / 3
LOOSE = 0.1  # the factor of a link to a function word
FAINT = 0.005  # characters with less cohesion than this are neighbours by chance
READ = 20_000  # characters of each text


class Word(NamedTuple):
    text: str
    weight: float  # that of its strongest term
    columns: tuple[int, ...]


def readable(query: Query, typed: str, sources: Iterable[str], lexicon: Lexicon, occurrences: Floats) -> list[Word]:
    """The typed words and those gained from the sources, strongest first. No term is in two of them."""
    weights = dict(zip(query.columns.tolist(), query.weights.tolist(), strict=True))
    words: list[Word] = []

    def claim(text: str, columns: tuple[int, ...], kinds: tuple[int, ...]) -> None:
        if all(column in weights for column in columns) and lexicon.kinds[columns[0]] in kinds:
            words.append(Word(text, max((weights.pop(column) for column in set(columns)), key=abs), columns))

    for text, columns, _ in _cut(typed, lexicon, occurrences):
        claim(text, columns, (WORD, BIGRAM, CHARACTER))
    for form, column in lexicon.count_query(typed)[2].items():
        claim(form, (column,), (WORD,))
    if not words:
        for text, columns, _ in _cut(typed, lexicon, occurrences):
            claim(text, columns, (FUNCTION_WORD,))
    for source in sources:
        for text, columns, clean in _cut(source[:READ], lexicon, occurrences):
            if clean:
                claim(text, columns, (WORD, BIGRAM))
    return sorted(words, key=lambda word: -word.weight)


def _cut(text: str, lexicon: Lexicon, occurrences: Floats) -> Iterator[tuple[str, tuple[int, ...], bool]]:
    """Each known word of a text, its column or its bigrams' columns, and whether it clearly stands apart."""
    columns, starts, ends = lexicon.locate(text)
    kinds = lexicon.kinds[columns]
    units, joined = kinds <= FUNCTION_WORD, (kinds == BIGRAM) & (ends - starts == 2)
    at_place, links = np.full(len(text) + 1, -1), np.full(len(text) + 1, -1)
    at_place[starts[units]], links[starts[joined]] = columns[units], columns[joined]
    starts, ends, links = starts[units], ends[units], links[starts[units]]
    left, right = columns[units], at_place[ends]
    meetings = (links >= 0) * occurrences[links]
    # One meeting of two rare characters proves little, so the first counts for a tenth.
    strengths = np.maximum(meetings - 0.9, 0) / np.sqrt(occurrences[left] * occurrences[right])
    strengths[(lexicon.kinds[left] == FUNCTION_WORD) | (lexicon.kinds[right] == FUNCTION_WORD)] *= LOOSE
    cohesion = [*strengths.tolist(), 0.0]
    for first, last in segments(cohesion[:-1], meetings.tolist()):
        own = links[first:last] if last > first else left[first : first + 1]
        clean = max(cohesion[first:last], default=1) >= max(FAINT, cohesion[first - 1] / 2, cohesion[last] / 2)
        yield text[starts[first] : ends[last]].lower(), tuple(own.tolist()), clean


def segments(cohesion: list[float], meetings: list[float]) -> list[tuple[int, int]]:
    """The first and last unit of each word, in the cut that keeps the most cohesion. Link i joins units i and i + 1.

    The two links of a three-character word are met about equally often, and more than once.
    """
    totals, sizes = [0.0], [0]
    for last in range(len(cohesion)):
        choices = [(totals[-1], 1)]
        if last and cohesion[last - 1]:
            choices.append((totals[-2] + cohesion[last - 1], 2))
            if last > 1 and cohesion[last - 2]:
                (weak, strong), (rare, common) = sorted(cohesion[last - 2 : last]), sorted(meetings[last - 2 : last])
                if rare - 1 >= ALIKE * common and weak >= LOOSE * strong:
                    choices.append((totals[-3] + strong + weak / 2, 3))
        total, size = max(choices)
        totals.append(total)
        sizes.append(size)
    cut, end = [], len(cohesion)
    while end:
        cut.append((end - sizes[end], end - 1))
        end -= sizes[end]
    return cut[::-1]
