"""A searchable collection."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.core.cells import Texts
from fenlei.core.errors import listed, require
from fenlei.core.search_options import MARK_LABELS, Feedback
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored, check_array, check_range
from fenlei.kernels.neighbours import add_postings
from fenlei.kernels.ranking import best
from fenlei.kernels.sparse import unit_rows
from fenlei.search.feedback import Query, widen
from fenlei.search.hits import Hits
from fenlei.search.lexicon import Lexicon
from fenlei.search.rows import write_rows
from fenlei.search.weights import Bm25, emphasis, inverse_frequencies
from fenlei.store import container
from fenlei.store.atomic import AnyPath

FEW_HITS = 200  # more are sorted faster than they are inserted one by one


@dataclass(frozen=True, eq=False, repr=False)
class Index(Stored, tag="index"):
    lexicon: Lexicon
    bm25: Bm25
    postings: Sparse  # columns x documents, of saturated counts
    ids: tuple[str, ...]
    content: Array  # the texts in UTF-8, end to end
    bounds: Ints
    read_options: dict[str, Any] = field(default_factory=dict)  # names the user's files, so it is not saved

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<fenlei index: {len(self):,} documents>"

    @property
    def summary(self) -> dict[str, Any]:
        """The size and the settings and, until the index is saved and loaded, what was read."""
        return {"rows": len(self), "terms": len(self.lexicon), "k1": self.bm25.k1, "b": self.bm25.b} | self.read_options

    @cached_property
    def texts(self) -> Texts:
        return Texts(self.content, self.bounds)

    def save(self, path: AnyPath) -> None:
        container.write(self, path)

    def search(self, query: str, top: int = 10, **options: Any) -> Hits:
        """The best documents that share a term with the query.

        The keywords are the options of `fenlei search`: `relevant` and `irrelevant` ids, `assume_relevant` and so on.
        """
        feedback = Feedback.only(options)
        require(isinstance(query, str), f"The query must be a text, not {type(query).__name__}.")
        require(isinstance(top, Integral) and top > 0, "top must be a whole number, 1 or more.")
        relevant, irrelevant = self._marked_rows(feedback.relevant, feedback.irrelevant)
        require(query.strip() or relevant, "The query is empty. Give some words, or a relevant document's id.")
        columns, counts, _ = self.lexicon.count_query(query)
        weights = counts * self._emphasis(columns)
        vector, assumed = Query(columns, weights / np.sqrt(weights @ weights)), []
        if feedback.assume_relevant:
            marked = {*relevant, *irrelevant}
            first, _ = self._rank(vector, feedback.assume_relevant + len(marked))
            assumed = [row for row in first if row not in marked][: feedback.assume_relevant]
        if relevant or irrelevant or assumed:
            vector = widen(
                vector, self._vectors(relevant + assumed + irrelevant), len(relevant), len(assumed), feedback
            )
        sources = relevant + assumed or irrelevant
        return Hits(self, *self._rank(vector, top), query, vector, sources)

    def save_marked(
        self, path: AnyPath, relevant: Any = (), irrelevant: Any = (), labels: Sequence[str] = MARK_LABELS
    ) -> int:
        """Write marked documents as rows of id, text and label, which `train` reads. Returns how many."""
        marks = Feedback(relevant, irrelevant)
        groups = self._marked_rows(marks.relevant, marks.irrelevant)
        require(any(groups), "No document is marked, so there is nothing to save. Mark some relevant or irrelevant.")
        names = {label.strip() for label in labels} - {""}
        require(len(names) == len(labels) == 2, "Give two different labels: for the relevant, then for the irrelevant.")
        rows = [
            (self.ids[row], self.texts[row], label)
            for group, label in zip(groups, labels, strict=True)
            for row in group
        ]
        write_rows(rows, path)
        return len(rows)

    def _marked_rows(self, relevant: Sequence[str], irrelevant: Sequence[str]) -> tuple[list[int], list[int]]:
        """The documents that some ids name, each once."""
        unknown = [repr(name) for name in dict.fromkeys([*relevant, *irrelevant]) if name not in self._rows]
        require(not unknown, f"No document has the id {listed(unknown)}. Ids here look like: {listed(self.ids, 3)}")
        both = sorted(set(relevant) & set(irrelevant))
        require(not both, f"Marked both relevant and irrelevant: {listed(both)}. Keep one of the marks.")
        good, bad = ([self._rows[name] for name in dict.fromkeys(names)] for names in (relevant, irrelevant))
        return good, bad

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.ids)}

    def _holders(self, columns: Ints) -> Ints:
        return self.postings.ends[columns] - self.postings.starts[columns]

    def _emphasis(self, columns: Ints) -> Floats:
        return emphasis(self.lexicon.kinds[columns], self.bm25.occurrences[columns], self._holders(columns))

    def _vectors(self, rows: list[int]) -> Sparse:
        """Documents as queries of length 1. Counting a few again is cheaper than keeping the counts of all."""
        counts = self.lexicon.count([self.texts[row] for row in rows])
        owners, columns, values = counts.coordinates()
        holders = self._holders(columns)
        weights = self.bm25.saturation(values, np.array(rows)[owners]) * inverse_frequencies(holders, len(self))
        vectors = unit_rows(counts.with_values(weights * self._emphasis(columns)))
        # A term that no other document has can find nothing new, so it should be the first to go in the cut.
        return vectors.with_values(vectors.values * np.where(holders > 1, 1, 0.5))

    def _scores(self, columns: Ints, weights: Floats) -> Floats:
        scores = np.zeros((1, len(self)), np.float32)
        weights = weights * inverse_frequencies(self._holders(columns), len(self))
        query = Sparse.from_csr(np.array([0, len(columns)]), columns, weights, len(self.lexicon))
        add_postings(query.arrays, self.postings.arrays, scores)
        return scores

    def _rank(self, query: Query, top: int) -> tuple[list[int], list[float]]:
        scores, least = self._scores(*query), 0.0
        if (against := query.weights < 0).any():  # these lower a match, but do not hide it
            least = -np.inf
            scores[self._scores(query.columns[~against], query.weights[~against]) == 0] = least
        rows = best(scores, top)[0][0] if top <= FEW_HITS else np.argsort(-scores[0], kind="stable")[:top]
        rows = rows[scores[0, rows] > least]
        return rows.tolist(), scores[0, rows].tolist()

    def state(self) -> dict[str, Any]:
        return {name: part for name, part in super().state().items() if name != "reading"}

    def check(self) -> None:
        require(len(self.postings) == len(self.lexicon) == len(self.bm25.occurrences), "its terms differ in number")
        require(self.postings.width == len(self) == len(self.bm25.lengths), "its documents differ in number")
        require(self.postings.lengths.all(), "a term is in no document")
        check_array("texts", self.content, np.uint8, None)
        check_array("text bounds", self.bounds, np.int64, len(self) + 1)
        check_range("a text's bound", self.bounds, 0, len(self.content) + 1)
        self.texts.to_arrow().validate(full=True)
