"""A searchable collection."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.core.cells import Texts
from fenlei.core.errors import require
from fenlei.core.json_values import Json, to_json
from fenlei.core.messages import Message, listed
from fenlei.core.search_options import MARK_LABELS, Feedback
from fenlei.core.sparse import Sparse
from fenlei.core.stored import Stored, check_array, check_range, require_valid
from fenlei.core.summaries import ReadSummary
from fenlei.kernels.neighbours import add_postings
from fenlei.kernels.ranking import best
from fenlei.kernels.sparse import unit_rows
from fenlei.search.feedback import Query, expand_query
from fenlei.search.hits import Hits, digest
from fenlei.search.lexicon import Lexicon
from fenlei.search.rows import write_rows
from fenlei.search.weights import Bm25, emphasis, inverse_frequencies
from fenlei.store import container
from fenlei.store.atomic import AnyPath

if TYPE_CHECKING:
    from fenlei.search.dense import DenseIndex

MAX_INSERTED_HITS = 200  # more are sorted faster than they are inserted one by one

Ids = Iterable[str | int] | str | int


@dataclass(frozen=True, eq=False, repr=False)
class Index(Stored, tag="index"):
    """Documents to search, made by `fenlei.index` or opened by `fenlei.load`."""

    lexicon: Lexicon
    bm25: Bm25
    postings: Sparse  # columns x documents, of saturated counts
    ids: tuple[str, ...]
    content: Array  # the texts in UTF-8, end to end
    bounds: Ints
    reading: ReadSummary | None = None  # names the user's files, so it is not saved
    dense: "DenseIndex | None" = None  # the documents' embeddings, if it was built with an encoder

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<fenlei index: {len(self):,} documents>"

    @property
    def summary(self) -> Json:
        """The size and the settings and, until the index is saved and loaded, what was read."""
        stored = {"rows": len(self), "terms": len(self.lexicon), "k1": self.bm25.k1, "b": self.bm25.b}
        encoder = {"encoder": self.dense.encoder.name} if self.dense else {}
        return stored | encoder | to_json(self.reading or {})

    @cached_property
    def texts(self) -> Texts:
        return Texts(self.content, self.bounds)

    def save(self, path: AnyPath) -> None:
        """Write the index, with a copy of its texts, to one file.

        >>> fenlei.index("pages.csv").save("pages.index")
        >>> fenlei.load("pages.index")
        <fenlei index: 12 documents>
        """
        container.write(self, path)

    def search(
        self,
        query: str,
        top: int = 10,
        *,
        relevant: Ids = (),
        irrelevant: Ids = (),
        assume_relevant: int = Feedback.assume_relevant,
        alpha: float = Feedback.alpha,
        beta: float = Feedback.beta,
        gamma: float = Feedback.gamma,
        terms: int = Feedback.terms,
    ) -> Hits:
        """The best documents that share a term with the query, which marked documents expand by Rocchio's formula.

        An index with an encoder also finds documents that are like the query and share none of its terms.

        Args:
            query: The words to look for. It may be empty if some documents are marked relevant.
            top: How many hits to return.
            relevant: The ids of documents that are what you want.
            irrelevant: The ids of documents that are not.
            assume_relevant: Take this many of the first hits as relevant.
            alpha: The weight of the query as typed.
            beta: The weight of the relevant documents. Assumed ones get half of it.
            gamma: The weight, subtracted, of the irrelevant documents.
            terms: How many terms the query may gain.

        >>> index = fenlei.index("pages.csv")
        >>> [hit.id for hit in index.search("果园", top=2)]
        ['7', '8']
        >>> "手机" in index.search("苹果", relevant=["1", "2"], irrelevant=["7"]).query
        True
        """
        feedback = Feedback(
            relevant=_id_tuple(relevant),
            irrelevant=_id_tuple(irrelevant),
            assume_relevant=assume_relevant,
            alpha=alpha,
            beta=beta,
            gamma=gamma,
            terms=terms,
        )
        require(isinstance(query, str), Message("The query must be a text, not {kind}.", kind=type(query).__name__))
        require(isinstance(top, Integral) and top > 0, Message("top must be a whole number, 1 or more."))
        good, bad = self._marked_rows(feedback.relevant, feedback.irrelevant)
        require(query.strip() or good, Message("The query is empty. Give some words, or a relevant document's id."))
        columns, counts, _ = self.lexicon.count_query(query)
        weights = counts * self._emphasis(columns)
        vector = Query(columns, weights / np.sqrt(weights @ weights))
        embedding = self.dense.query(query) if self.dense else None
        assumed = []
        if assume_relevant:
            marked = {*good, *bad}
            first, _ = self._rank(vector, embedding, assume_relevant + len(marked))
            assumed = [row for row in first if row not in marked][:assume_relevant]
        if good or bad or assumed:
            documents = self._vectors(good + assumed + bad)
            vector = expand_query(vector, documents, relevant=len(good), assumed=len(assumed), feedback=feedback)
            if self.dense and embedding is not None:
                embedding = self.dense.moved(
                    embedding, relevant=good, assumed=assumed, irrelevant=bad, feedback=feedback
                )
        rows, scores = self._rank(vector, embedding, top)
        return Hits(self, rows, scores, typed=query, vector=vector, feedback_rows=good + assumed or bad)

    def save_marked(
        self, path: AnyPath, relevant: Ids = (), irrelevant: Ids = (), labels: Sequence[str] = MARK_LABELS
    ) -> int:
        """Write marked documents as rows of id, text and label, which `train` reads. Returns how many.

        Args:
            path: A .csv or .jsonl file.
            relevant: The ids of the documents that get the first label.
            irrelevant: The ids of those that get the second.
            labels: The two labels.

        >>> index = fenlei.index("pages.csv")
        >>> index.save_marked("marked.csv", relevant=["1", "2"], irrelevant=["7"], labels=("公司", "水果"))
        3
        """
        groups = self._marked_rows(_id_tuple(relevant), _id_tuple(irrelevant))
        require(
            any(groups),
            Message("No document is marked, so there is nothing to save. Mark some relevant or irrelevant."),
        )
        names = {label.strip() for label in labels} - {""}
        require(
            len(names) == len(labels) == 2,
            Message("Give two different labels: for the relevant, then for the irrelevant."),
        )
        rows = [
            (self.ids[row], self.texts[row], label)
            for group, label in zip(groups, labels, strict=True)
            for row in group
        ]
        write_rows(rows, path)
        return len(rows)

    def locate(self, documents: Sequence[tuple[str, str]]) -> list[int | None]:
        """The rows of this or an earlier index's hits, each given by its id and digest. None where a text is gone.

        Copies of one text get a row each.

        >>> hit = fenlei.index(["Pears are sweet.", "Apples keep well."]).search("apple")[0]
        >>> fenlei.index(["Apples keep well.", "Plums do not."]).locate([(hit.id, hit.digest)])
        [0]
        """
        rows = [self._unmoved_row(*document) for document in documents]
        taken = set(rows)
        for at, (_, wanted) in enumerate(documents):
            if rows[at] is None:
                rows[at] = next((row for row in self._rows_by_digest.get(wanted, ()) if row not in taken), None)
                taken.add(rows[at])
        return rows

    def _unmoved_row(self, name: str, wanted: str) -> int | None:
        row = self._rows.get(name)
        return row if row is not None and digest(self.texts[row]) == wanted else None

    @cached_property
    def _rows_by_digest(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row in range(len(self)):
            rows.setdefault(digest(self.texts[row]), []).append(row)
        return rows

    def _marked_rows(self, relevant: Sequence[str], irrelevant: Sequence[str]) -> tuple[list[int], list[int]]:
        """The documents that some ids name, each once."""
        unknown = [repr(name) for name in dict.fromkeys([*relevant, *irrelevant]) if name not in self._rows]
        require(
            not unknown,
            Message(
                "No document has the id {ids}. Ids here look like: {examples}",
                ids=listed(unknown),
                examples=listed(self.ids, 3),
            ),
        )
        both = sorted(set(relevant) & set(irrelevant))
        require(
            not both, Message("Marked both relevant and irrelevant: {ids}. Keep one of the marks.", ids=listed(both))
        )
        good, bad = ([self._rows[name] for name in dict.fromkeys(names)] for names in (relevant, irrelevant))
        return good, bad

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.ids)}

    def _document_frequencies(self, columns: Ints) -> Ints:
        return self.postings.ends[columns] - self.postings.starts[columns]

    def _emphasis(self, columns: Ints) -> Floats:
        kinds, occurrences = self.lexicon.kinds[columns], self.bm25.occurrences[columns]
        return emphasis(kinds, occurrences, self._document_frequencies(columns))

    def _vectors(self, rows: list[int]) -> Sparse:
        """Documents as queries of length 1. Counting a few again is cheaper than keeping the counts of all."""
        counts = self.lexicon.count([self.texts[row] for row in rows])
        owners, columns, values = counts.coordinates()
        frequencies = self._document_frequencies(columns)
        saturated = self.bm25.saturation(values, np.array(rows)[owners])
        weights = saturated * inverse_frequencies(frequencies, len(self))
        vectors = unit_rows(counts.with_values(weights * self._emphasis(columns)))
        # A term that no other document has can find nothing new, so it should be the first to go in the cut.
        return vectors.with_values(vectors.values * np.where(frequencies > 1, 1, 0.5))

    def _scores(self, columns: Ints, weights: Floats) -> Floats:
        scores = np.zeros((1, len(self)), np.float32)
        weights = weights * inverse_frequencies(self._document_frequencies(columns), len(self))
        query = Sparse.from_csr(np.array([0, len(columns)]), columns, weights, width=len(self.lexicon))
        add_postings(query.arrays, self.postings.arrays, scores)
        return scores

    def _rank(self, query: Query, embedding: Floats | None, top: int) -> tuple[list[int], list[float]]:
        scores, floor = self._scores(*query), 0.0
        if self.dense and embedding is not None:
            scores = self.dense.blend(embedding, scores[0])[None]
        elif (negative := query.weights < 0).any():  # these lower a match, but do not hide it
            floor = -np.inf
            scores[self._scores(query.columns[~negative], query.weights[~negative]) == 0] = floor
        if top <= MAX_INSERTED_HITS:
            (rows,), _ = best(scores, top)
        else:
            rows = np.argsort(-scores[0], kind="stable")[:top]
        rows = rows[scores[0, rows] > floor]
        return rows.tolist(), scores[0, rows].tolist()

    def state(self) -> dict[str, Any]:
        return {name: part for name, part in super().state().items() if name != "reading"}

    def check(self) -> None:
        require_valid(len(self.postings) == len(self.lexicon) == len(self.bm25.occurrences), "postings")
        require_valid(self.postings.width == len(self) == len(self.bm25.lengths), "postings")
        require_valid(self.postings.lengths.all(), "postings")
        require_valid(not self.dense or len(self.dense.vectors) == len(self), "dense")
        check_array("texts", self.content, np.uint8, None)
        check_array("bounds", self.bounds, np.int64, len(self) + 1)
        check_range("bounds", self.bounds, low=0, high=len(self.content) + 1)
        self.texts.to_arrow().validate(full=True)


def _id_tuple(ids: Ids | None) -> tuple[str, ...]:
    if ids is None:
        return ()
    return (str(ids),) if isinstance(ids, str | int) else tuple(map(str, ids))
