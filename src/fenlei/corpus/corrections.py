"""Rows that came back from review: which earlier rows they replace, and which of them stand for all the data."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fenlei.core.arrays import Array, Bools, Ints
from fenlei.core.cells import distinct
from fenlei.core.errors import InputError
from fenlei.core.messages import Message
from fenlei.core.notes.labels import CORRECTIONS_SHARE_IDS
from fenlei.core.places import Place
from fenlei.core.records import DOUBTFUL, RANDOM, Records

if TYPE_CHECKING:
    from fenlei.corpus.row_index import RowIndex

NEARLY_ALL = 0.9

_SHARED_ID = Message(
    "{place} corrects the id {name!r}, which several rows have. "
    "Make the ids distinct, or name another column with --id."
)


@dataclass(frozen=True, eq=False)
class ReviewMarks:
    """What a batch that `predict` or `audit` wrote says of its rows."""

    marked: bool  # whether it says why each row is there
    draws: Ints  # the order in which the random rows were drawn, from 1; 0 for the others
    doubtful: Bools
    accepted: Bools

    @classmethod
    def of(cls, records: Records) -> "ReviewMarks | None":
        if not records.corrected:
            return None

        def read(name: str | None, meaning: Callable[[str], int]) -> Array:
            codes, cells = distinct(records.table[name]) if name else (np.full(len(records), -1), [])
            return np.array([meaning(cell.strip()) for cell in [*cells, ""]])[codes]

        return cls(
            marked=records.sampling_column is not None,
            draws=read(records.sampling_column, _draw),
            doubtful=read(records.sampling_column, lambda cell: cell == DOUBTFUL),
            accepted=read("status", lambda cell: cell == "accepted"),
        )


def _draw(cell: str) -> int:
    found = re.fullmatch(rf"{RANDOM} (\d{{1,9}})", cell)
    return int(found[1]) if found else 0


class Corrections(NamedTuple):
    replaced: Bools
    representative: Bools
    notes: list[Message]


def apply_corrections(index: "RowIndex") -> Corrections:
    """Only rows that came back from review replace others: two ordinary files may both count from 1."""
    result = Corrections(replaced=np.zeros(len(index), bool), representative=np.ones(len(index), bool), notes=[])
    if not any(batch.review for batch in index.batches):
        return result
    representative = _representative(index)
    pairs = _pairs_by_id(index, result.notes) + _pairs_by_content(index)
    for old, new in sorted(pairs):
        result.replaced[old] = True
        representative[new] |= representative[old]  # it takes the old row's place in the sample too
    return result._replace(representative=representative)


def _representative(index: "RowIndex") -> Bools:
    representative, labelled = np.ones(len(index), bool), index.labelled
    by_file: dict[Place, list[tuple[ReviewMarks, slice]]] = defaultdict(list)
    for batch, span in index.spans():
        if batch.review:
            by_file[batch.origin.source].append((batch.review, span))
    for batches in by_file.values():
        marks = [own for own, _ in batches]
        rows = np.concatenate([np.arange(span.start, span.stop) for _, span in batches])
        if marks[0].marked:
            representative[rows] = _unbroken_draws(np.concatenate([own.draws for own in marks]), labelled[rows])
        else:  # all of a run's answers stand for the data, if nearly all were labelled
            representative[rows] = any(own.accepted.any() for own in marks) and labelled[rows].mean() >= NEARLY_ALL
    return representative | index.held


def _unbroken_draws(draws: Ints, labelled: Bools) -> Bools:
    """The random rows, as far as nearly every draw was labelled. Past that, a person chose among them."""
    done = np.unique(draws[labelled & (draws > 0)])
    complete = np.arange(1, len(done) + 1) >= NEARLY_ALL * done
    return (draws > 0) & (draws <= done[complete].max(initial=0))


def _pairs_by_id(index: "RowIndex", notes: list[Message]) -> list[tuple[int, int]]:
    """Each earlier row, with the last correction of its id."""
    originals: dict[str, list[int]] = defaultdict(list)
    corrections: dict[str, list[int]] = defaultdict(list)
    trains = index.used & ~index.held & index.labelled
    for batch, span in index.spans():
        for row, identity in enumerate(batch.ids or (), span.start):
            if identity and trains[row]:
                (corrections if batch.review else originals)[identity].append(row)
    pairs = [(old, rows[-1]) for name, rows in corrections.items() for old in originals[name] + rows[:-1]]
    old, new = np.array(pairs, int).reshape(-1, 2).T
    alike = _alike(index, old, new)
    if len(alike) > 1 and alike.mean() < 0.5:  # new data that is numbered from 1 again
        notes.append(CORRECTIONS_SHARE_IDS(place=index.place(new[~alike][0])))
        return [pair for pair, same in zip(pairs, alike, strict=True) if same]
    if shared := [name for name in corrections if len(originals[name]) > 1]:
        name = shared[0]
        raise InputError(_SHARED_ID(place=index.place(corrections[name][-1]), name=name))
    return pairs


def _pairs_by_content(index: "RowIndex") -> list[tuple[int, int]]:
    """Where there are no ids, each row of an audit replaces one training row with the same content.

    Of several copies, one whose label the audit's file no longer has goes first.
    """
    fingerprints = index.fingerprints
    audited, ordinary = np.zeros(len(index), bool), np.zeros(len(index), bool)
    for batch, span in index.spans():
        if not batch.ids:
            ordinary[span] = batch.review is None
            audited[span] = batch.review.doubtful if batch.review else False
    trains = index.used & ~index.held & index.labelled
    copies: dict[int, list[int]] = defaultdict(list)
    for row in np.flatnonzero(ordinary & trains & np.isin(fingerprints, fingerprints[audited])).tolist():
        copies[fingerprints[row]].append(row)
    pairs = []
    for new in np.flatnonzero(audited & trains).tolist():
        if originals := copies[fingerprints[new]]:
            relabelled = (row for row in originals if index.codes[row] != index.codes[new])
            old = next(relabelled, originals[0])
            originals.remove(old)
            pairs.append((old, new))
    return pairs


def _alike(index: "RowIndex", some: Ints, others: Ints) -> Bools:
    sketches, fingerprints = index.sketches, index.fingerprints
    agreeing = (sketches[some] == sketches[others]).sum(axis=1)
    return (fingerprints[some] == fingerprints[others]) | (agreeing > sketches.shape[1] / 2)
