"""What a search returns. Snippets and the query's words are worked out only when they are asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING, overload

import numpy as np

from fenlei.core.json_values import Json
from fenlei.core.predictions import DIGITS
from fenlei.search.feedback import Query
from fenlei.search.snippets import Snippet, Span, merge_spans, snippet
from fenlei.search.words import Word, query_words

if TYPE_CHECKING:
    from fenlei.search.index import Index

MARKED_WORDS = 20  # the strongest; with all that a query gains, whole snippets would be marked


def digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()


@dataclass(frozen=True)
class Hit:
    """A document that a search found.

    >>> hit = fenlei.index(["Pears are sweet.", "Apples keep well."]).search("apple")[0]
    >>> hit.id, hit.snippet, hit.marks
    ('2', 'Apples keep well.', [(0, 6)])
    """

    id: str
    score: float
    _row: int = field(repr=False, compare=False)
    _hits: "Hits" = field(repr=False, compare=False)

    @property
    def text(self) -> str:
        return self._hits.source.texts[self._row]

    @property
    def digest(self) -> str:
        """Of its text. It finds the document again in an index that was built anew, where its id may have changed."""
        return digest(self.text)

    @property
    def snippet(self) -> str:
        return self._passage.text

    @property
    def marks(self) -> list[Span]:
        """The slices of the snippet that match the query."""
        return self._passage.marks

    @cached_property
    def _passage(self) -> Snippet:
        return snippet(self.text, self._hits.marked, self._hits.source.lexicon)

    def to_json(self) -> Json:
        marks = [list(span) for span in self.marks]
        score = round(self.score, DIGITS)
        return {"id": self.id, "score": score, "snippet": self.snippet, "marks": marks, "digest": self.digest}


@dataclass(frozen=True, eq=False, repr=False)
class Hits(Sequence[Hit]):
    """A sequence of `Hit`, best first."""

    source: "Index"
    rows: list[int]
    scores: list[float]
    typed: str
    vector: Query
    feedback_rows: list[int]  # the documents that gave the query its new terms

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, place: int) -> Hit: ...
    @overload
    def __getitem__(self, place: slice) -> list[Hit]: ...
    def __getitem__(self, place: int | slice) -> Hit | list[Hit]:
        if isinstance(place, slice):
            return [self[at] for at in range(len(self))[place]]
        return Hit(id=self.source.ids[self.rows[place]], score=self.scores[place], _row=self.rows[place], _hits=self)

    def __repr__(self) -> str:
        more = f" and {len(self) - 5} more" if len(self) > 5 else ""
        return f"Hits({self[:5]!r}{more})"

    @property
    def query(self) -> dict[str, float]:
        """The query that was run, as words with their weights, strongest first."""
        return {word.text: word.weight for word in self._words}

    @cached_property
    def marked(self) -> dict[int, float]:
        """The weights of the columns that snippets look for."""
        return {
            column: word.weight for word in self._words[:MARKED_WORDS] for column in word.columns if word.weight > 0
        }

    def matches_in(self, text: str) -> list[Span]:
        """The slices of a text that match the query.

        >>> fenlei.index(["Pears are sweet.", "Apples keep well."]).search("apples").matches_in("Red apples")
        [(4, 10)]
        """
        columns, starts, ends = self.source.lexicon.locate(text)
        matched = np.isin(columns, list(self.marked))
        return merge_spans(starts[matched], ends[matched])

    @cached_property
    def _words(self) -> list[Word]:
        index = self.source
        texts = (index.texts[row] for row in self.feedback_rows)
        return query_words(self.vector, self.typed, texts, lexicon=index.lexicon, occurrences=index.bm25.occurrences)

    def to_json(self) -> Json:
        query = {word: round(weight, DIGITS) for word, weight in self.query.items()}
        return {"query": query, "hits": [hit.to_json() for hit in self]}
