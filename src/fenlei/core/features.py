"""What methods take and give."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fenlei.core.arrays import Array, Floats, Ints
from fenlei.core.sparse import Sparse

MANY_CLASSES = 256  # beyond this, nothing is kept for every class of every row or term
MAX_ENCODED_ROWS = 10_000  # of an unlabelled pile, as encoding is slow; the others are known by their terms


@dataclass(frozen=True, eq=False)
class Features:
    """Rows of terms, numbers and categories. Any of the three may have no columns."""

    terms: Sparse
    numbers: Floats  # rows x columns, float64; NaN where missing
    categories: Ints  # rows x columns, int32; -1 where missing or never seen
    levels: tuple[int, ...] = ()  # how many values each category has
    texts: Array | None = None  # of str, kept only for an encoder: it embeds just the rows that are asked for
    term_totals: Ints | None = None  # rows x kinds of terms, with the unknown ones; only of rows to predict

    @classmethod
    def of_terms(cls, terms: Sparse, totals: Ints | None = None) -> "Features":
        return cls(terms, np.empty((len(terms), 0)), np.empty((len(terms), 0), np.int32), term_totals=totals)

    @classmethod
    def of_table(cls, numbers: Floats, categories: Ints, levels: tuple[int, ...] = ()) -> "Features":
        return cls(terms=Sparse.empty(len(numbers)), numbers=numbers, categories=categories, levels=levels)

    def __len__(self) -> int:
        return len(self.terms)

    @property
    def attributes(self) -> int:
        return int(self.numbers.shape[1] + self.categories.shape[1])

    @property
    def kept_texts(self) -> Array:
        assert self.texts is not None, "the rows were read without an encoder"
        return self.texts

    def take(self, rows: Array | slice) -> "Features":
        texts = None if self.texts is None else self.texts[rows]
        totals = None if self.term_totals is None else self.term_totals[rows]
        return Features(
            self.terms.take(rows),
            self.numbers[rows],
            self.categories[rows],
            levels=self.levels,
            texts=texts,
            term_totals=totals,
        )


@dataclass(frozen=True, eq=False)
class Examples:
    """One shard of labelled rows."""

    features: Features
    labels: Sparse  # rows x classes
    rows: Ints  # each row's number in the corpus
    weights: Floats | None = None  # how much each row counts, above 0; None if all count once

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def weighted_labels(self) -> Sparse:
        """The labels, with each row's weight as their value."""
        if self.weights is None:
            return self.labels
        return self.labels.packed().with_values(np.repeat(self.weights, self.labels.lengths))

    def take(self, rows: Array | slice) -> "Examples":
        weights = None if self.weights is None else self.weights[rows]
        return Examples(self.features.take(rows), self.labels.take(rows), self.rows[rows], weights=weights)

    @classmethod
    def stack(cls, parts: Sequence["Examples"]) -> "Examples":
        if len(parts) == 1:
            return parts[0]
        features = replace(
            parts[0].features,
            terms=Sparse.stack([part.features.terms for part in parts]),
            numbers=np.concatenate([part.features.numbers for part in parts]),
            categories=np.concatenate([part.features.categories for part in parts]),
            texts=None,  # only the cascade reads them, and it stacks no examples
        )
        labels = Sparse.stack([part.labels for part in parts])
        weights = [part.weights for part in parts if part.weights is not None]
        rows = np.concatenate([part.rows for part in parts])
        return cls(features, labels, rows, weights=np.concatenate(weights) if weights else None)


@dataclass(frozen=True, eq=False)
class Scores:
    """A score for every class or, where there are many, for each row's best candidates."""

    values: Floats  # rows x classes or candidates, float32
    classes: Ints | None = None  # the candidates, shaped like `values`

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Array | slice) -> "Scores":
        return Scores(self.values[rows], None if self.classes is None else self.classes[rows])

    def classes_at(self, columns: Ints) -> Ints:
        """The classes that some columns of each row stand for."""
        return columns if self.classes is None else np.take_along_axis(self.classes, columns, axis=1)

    @classmethod
    def stack(cls, parts: Sequence["Scores"]) -> "Scores":
        if len(parts) == 1:
            return parts[0]
        classes = [part.classes for part in parts if part.classes is not None]
        return cls(np.concatenate([part.values for part in parts]), np.concatenate(classes) if classes else None)


@dataclass(frozen=True)
class Names:
    """What a scorer's numbers stand for, so that it can explain itself."""

    classes: Sequence[str]
    terms: Sequence[str] = ()
    numbers: Sequence[str] = ()
    categories: Sequence[str] = ()
    values: Sequence[Sequence[str]] = ()  # of each category
    ids: Sequence[str] = field(default=())  # of the corpus's rows, if the scorer keeps rows
    titles: Sequence[str] = ()  # of the same rows

    @property
    def category_values(self) -> list[str]:
        pairs = zip(self.categories, self.values, strict=True)
        return [f"{name} = {value}" for name, values in pairs for value in values]

    def cells(self, row: Features) -> list[str]:
        """One row's numbers, and then its categories."""
        numbers = [f"{name} = {value:g}" for name, value in zip(self.numbers, row.numbers[0], strict=True)]
        categories = zip(self.categories, self.values, row.categories[0], strict=True)
        return numbers + [f"{name} = {(*values, '?')[code]}" for name, values, code in categories]
