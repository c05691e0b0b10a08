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

MIN_COUNT_RATIO = 1 / 3  # between the two bigrams of a three-character word
WEAK_LINK = 0.1  # the factor of a link to a function word
MIN_COHESION = 0.005  # characters with less cohesion than this are neighbours by chance
MAX_CHARACTERS = 20_000  # that are read of each text


class Word(NamedTuple):
    text: str
    weight: float  # that of its strongest term
    columns: tuple[int, ...]


def query_words(
    query: Query, typed: str, sources: Iterable[str], *, lexicon: Lexicon, occurrences: Floats
) -> list[Word]:
    """The typed words and those gained from the sources, strongest first and then those that count against.

    No term is in two of them.
    """
    weights = dict(zip(query.columns.tolist(), query.weights.tolist(), strict=True))
    words: list[Word] = []

    def add_word(text: str, columns: tuple[int, ...], kinds: tuple[int, ...]) -> None:
        if all(column in weights for column in columns) and lexicon.kinds[columns[0]] in kinds:
            words.append(Word(text, max((weights.pop(column) for column in set(columns)), key=abs), columns))

    for text, columns, _ in _segment_text(typed, lexicon, occurrences):
        add_word(text, columns, (WORD, BIGRAM, CHARACTER))
    for form, column in lexicon.count_query(typed)[2].items():
        add_word(form, (column,), (WORD,))
    if not words:
        for text, columns, _ in _segment_text(typed, lexicon, occurrences):
            add_word(text, columns, (FUNCTION_WORD,))
    for source in sources:
        for text, columns, distinct in _segment_text(source[:MAX_CHARACTERS], lexicon, occurrences):
            if distinct:
                add_word(text, columns, (WORD, BIGRAM))
    return sorted(words, key=lambda word: (word.weight < 0, -abs(word.weight)))


def _segment_text(text: str, lexicon: Lexicon, occurrences: Floats) -> Iterator[tuple[str, tuple[int, ...], bool]]:
    """Each known word of a text, its column or its bigrams' columns, and whether its boundaries are clear."""
    columns, starts, ends = lexicon.locate(text)
    kinds = lexicon.kinds[columns]
    units, bigrams = kinds <= FUNCTION_WORD, (kinds == BIGRAM) & (ends - starts == 2)
    unit_at, links = np.full(len(text) + 1, -1), np.full(len(text) + 1, -1)
    unit_at[starts[units]], links[starts[bigrams]] = columns[units], columns[bigrams]
    starts, ends, links = starts[units], ends[units], links[starts[units]]
    left, right = columns[units], unit_at[ends]
    pair_counts = np.where(links >= 0, occurrences[links], 0)
    # One occurrence of a pair of rare characters proves little, so the first counts for a tenth.
    strengths = np.maximum(pair_counts - 0.9, 0) / np.sqrt(occurrences[left] * occurrences[right])
    strengths[(lexicon.kinds[left] == FUNCTION_WORD) | (lexicon.kinds[right] == FUNCTION_WORD)] *= WEAK_LINK
    cohesion = [*strengths.tolist(), 0.0]
    for first, last in segments(cohesion[:-1], pair_counts.tolist()):
        own = links[first:last] if last > first else left[first : first + 1]
        inside, outside = max(cohesion[first:last], default=1), max(cohesion[first - 1], cohesion[last])
        distinct = inside >= max(MIN_COHESION, outside / 2)
        yield text[starts[first] : ends[last]].lower(), tuple(own.tolist()), distinct


def segments(cohesion: list[float], pair_counts: list[float]) -> list[tuple[int, int]]:
    """The first and last unit of each word, in the cut that keeps the most cohesion. Link i joins units i and i + 1.

    The two links of a three-character word occur about equally often, and more than once.
    """
    totals, sizes = [0.0], [0]
    for last in range(len(cohesion)):
        choices = [(totals[-1], 1)]
        if last and cohesion[last - 1]:
            choices.append((totals[-2] + cohesion[last - 1], 2))
            if last > 1 and cohesion[last - 2]:
                weak, strong = sorted(cohesion[last - 2 : last])
                rare, common = sorted(pair_counts[last - 2 : last])
                if rare - 1 >= MIN_COUNT_RATIO * common and weak >= WEAK_LINK * strong:
                    choices.append((totals[-3] + strong + weak / 2, 3))
        total, size = max(choices)
        totals.append(total)
        sizes.append(size)
    cut, end = [], len(cohesion)
    while end:
        cut.append((end - sizes[end], end - 1))
        end -= sizes[end]
    return cut[::-1]
