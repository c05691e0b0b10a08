"""Rows that a corrected row replaces."""

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fenlei.core.arrays import Bools, Ints
from fenlei.core.errors import InputError

if TYPE_CHECKING:
    from fenlei.corpus.row_index import RowIndex


class Replacement(NamedTuple):
    replaced: Bools
    notes: list[str]


def replaced_rows(index: "RowIndex") -> Replacement:
    """Only rows that came back from `predict` replace others: two ordinary files may both count from 1."""
    result = Replacement(np.zeros(len(index), bool), [])
    if not any(batch.corrected for batch in index.batches):
        return result
    originals: dict[str, list[int]] = defaultdict(list)
    corrections: dict[str, list[int]] = defaultdict(list)
    for batch, first in zip(index.batches, index.firsts.tolist(), strict=False):
        for row, identity in enumerate(batch.ids or (), first):
            if identity and index.used[row] and not index.held[row]:
                (corrections if batch.corrected else originals)[identity].append(row)
    pairs = [(old, rows[-1]) for name, rows in corrections.items() for old in originals[name] + rows[:-1]]
    old, new = np.array(pairs, int).reshape(-1, 2).T
    alike = _alike(index, old, new)
    if len(alike) > 1 and alike.mean() < 0.5:  # new data that is numbered from 1 again
        example = index.place(new[~alike][0])
        result.notes.append(f"Corrected rows share ids with quite different rows, so both were kept: {example}.")
        old = old[alike]
    elif shared := [name for name in corrections if len(originals[name]) > 1]:
        raise InputError(
            f"{index.place(corrections[shared[0]][-1])} corrects the id {shared[0]!r}, which several rows have. "
            "Make the ids distinct, or name another column with --id."
        )
    result.replaced[old] = True
    return result


def _alike(index: "RowIndex", some: Ints, others: Ints) -> Bools:
    sketches, fingerprints = index.sketches, index.fingerprints
    agreeing = (sketches[some] == sketches[others]).sum(axis=1)
    return (fingerprints[some] == fingerprints[others]) | (agreeing > sketches.shape[1] / 2)
