"""From counted texts to groups that a person can name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Bools, Ints, Keys
from fenlei.core.cells import Texts
from fenlei.core.errors import require
from fenlei.core.features import MAX_ENCODED_ROWS, Features
from fenlei.core.messages import Message
from fenlei.core.sparse import Sparse
from fenlei.corpus.corpus import Corpus
from fenlei.discovery.clustering import FIRST_GROUPS, cluster
from fenlei.discovery.phrases import TermCounts, key_phrases, telling_terms
from fenlei.features.text.shared_terms import shared_terms
from fenlei.features.text.vocabulary import Vocabulary
from fenlei.kernels.sparse import column_counts
from fenlei.kernels.terms import PAIR
from fenlei.search.language import FUNCTION_WORDS

MAX_GROUPS = 200
PHRASES, EXAMPLES = 8, 3
CANDIDATE_TERMS = 100
MAX_COUNTED_TERMS = 30_000  # the commonest, by which word boundaries are judged
READ_ROWS = 400  # of a group, to find its phrases in
TYPICAL_SHARE = 0.3  # of a group, over which its examples are spread: the very first rows are much alike

TextSource = Callable[[Ints], Sequence[str]]


@dataclass(frozen=True, eq=False)
class Group:
    terms: list[str]  # its key phrases, the most telling first
    examples: list[str]
    rows: Ints  # the most typical first

    @property
    def size(self) -> int:
        return len(self.rows)


class CountedPile(NamedTuple):
    counts: Sparse
    fingerprints: Keys
    vocabulary: Vocabulary
    texts: TextSource


def find_groups(
    corpus: Corpus, texts: TextSource, *, rows: Bools, count: int | None = None, encoder: str | None = None
) -> list[Group]:
    """Among some rows of a corpus. `texts` is asked for a few rows by their numbers in it, which the groups hold."""

    def of_shard(features: Features, span: slice) -> Sparse:
        return features.terms.take(np.flatnonzero(rows[span])).packed()

    counts, numbers = corpus.counts, np.flatnonzero(rows)
    pile = CountedPile(
        Sparse.stack(list(counts.shards.each(of_shard, counts.spans))),
        fingerprints=counts.fingerprints[rows],
        vocabulary=counts.vectorizer.vocabulary,
        texts=lambda places: texts(numbers[places]),
    )
    return [Group(group.terms, group.examples, numbers[group.rows]) for group in group_pile(pile, count, encoder)]


def check_count(count: int | None) -> None:
    is_valid = count is None or (isinstance(count, int | np.integer) and 1 <= count <= MAX_GROUPS)
    require(
        is_valid,
        Message("groups must be a whole number from 1 to {limit}, not {value!r}.", limit=MAX_GROUPS, value=count),
    )


def group_pile(pile: CountedPile, count: int | None, encoder: str | None) -> list[Group]:
    """The largest first. Copies of a text have one say between them, and the order of the rows has none."""
    check_count(count)
    _, distinct, originals = np.unique(pile.fingerprints, return_index=True, return_inverse=True)
    if not len(distinct):
        return []
    counts, is_content = pile.counts.take(distinct), _content_terms(pile.vocabulary)
    vectors = shared_terms(counts, is_content.astype(np.float32), idf_power=1)
    if encoder:
        from fenlei.discovery.neighbours import with_neighbours  # it imports the encoder's libraries

        vectors = with_neighbours(vectors, pile.texts(distinct[:MAX_ENCODED_ROWS]), encoder)
    found, typicality = cluster(vectors, count)
    # The copies of a text that is like no other are a group, as far as there is room.
    is_alone = (found < 0) & (np.bincount(originals) > 1) & (pile.counts.lengths[distinct] > 0)
    found[is_alone] = found.max() + 1 + np.arange(is_alone.sum())

    ranked = np.lexsort((-typicality, found))
    by_group = [ranked[found[ranked] == number] for number in range(min(found.max() + 1, count or FIRST_GROUPS))]
    documents = column_counts(counts)
    candidates = [_candidates(counts, members, documents * is_content) for members in by_group]
    common = np.flatnonzero((documents > 1) & (pile.vocabulary.kinds <= PAIR))[:MAX_COUNTED_TERMS]
    needed = np.unique(np.concatenate([common, *candidates]))
    terms = dict(zip(needed.tolist(), pile.vocabulary.take(needed).terms, strict=True))
    term_counts = TermCounts(
        dict(zip(terms.values(), documents[needed].tolist(), strict=True)), pile.vocabulary.folding
    )

    groups, group_of_row = [], found[originals]
    for number, (members, columns) in enumerate(zip(by_group, candidates, strict=True)):
        sample = pile.texts(distinct[_evenly(members, READ_ROWS)])
        phrases = key_phrases([terms[column] for column in columns.tolist()], sample, counts=term_counts, top=PHRASES)
        typical = members[: max(EXAMPLES, int(TYPICAL_SHARE * len(members)))]
        rows = np.flatnonzero(group_of_row == number)
        rows = rows[np.argsort(-typicality[originals[rows]], kind="stable")]
        groups.append(Group(phrases, list(pile.texts(distinct[_evenly(typical, EXAMPLES)])), rows))
    return sorted(groups, key=lambda group: -group.size)


def _content_terms(vocabulary: Vocabulary) -> Bools:
    """Words, characters and their pairs, but for function words on their own."""
    is_content = vocabulary.kinds <= PAIR
    function_words, _ = vocabulary.count(Texts.of(FUNCTION_WORDS))
    is_content[function_words.indices] = False
    return is_content


def _candidates(counts: Sparse, members: Ints, documents: Ints) -> Ints:
    """The terms that a group's phrases may grow from. `documents` are 0 for those that may not."""
    own = np.minimum(column_counts(counts.take(members)), documents)
    others = len(counts) - len(members)
    return telling_terms(own, documents - own, rows=len(members), other_rows=others, top=CANDIDATE_TERMS)


def _evenly(rows: Ints, count: int) -> Ints:
    return rows[np.linspace(0, len(rows), min(count, len(rows)), endpoint=False).astype(int)]
