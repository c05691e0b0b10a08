"""Which rows train and which are tested: the same for every method."""

import re
import unicodedata
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints, Keys
from fenlei.core.errors import InputError, require
from fenlei.core.messages import Message, listed
from fenlei.corpus.corpus import Corpus
from fenlei.evaluation.results import Design, FoldDesign
from fenlei.metrics.folds import joined_groups, stratified_folds, time_blocks

_DATE = re.compile(r"(\d{4})[-/.年](\d\d?)(?:[-/.月](\d\d?)日?|月)?(?:[ T]*(\d\d?):(\d\d)(?::(\d\d))?)?")


class Split(NamedTuple):
    train: Bools
    test: Bools


def held_out(corpus: Corpus) -> tuple[list[Split], Design]:
    require(corpus.held.any(), Message("No row of --test has a label. Fill in the labels, or check --label."))
    return [Split(corpus.training_rows, corpus.held)], Design("test")


def folded(corpus: Corpus, count: int, *, seed: int, group: str | None, time: str | None) -> tuple[list[Split], Design]:
    """The corpus has kept the column `group` and then the column `time`, of those that are named."""
    groups = joined_groups(corpus.counts.groups, corpus.counts.kept(0)) if group else corpus.counts.groups
    distinct = len(np.unique(groups))
    if distinct < count and group:
        raise InputError(
            Message(
                "There are only {groups} groups in column {column}, too few for {count} folds. Give fewer --folds.",
                groups=distinct,
                column=group,
                count=count,
            )
        )
    require(
        distinct >= count,
        Message(
            "There are only {rows} different rows, too few for {count} folds. Give fewer --folds.",
            rows=distinct,
            count=count,
        ),
    )
    if time:
        periods = time_blocks(_times(corpus, corpus.counts.kept(1 if group else 0), time), count + 1)
        require(
            periods.max() > 0,
            Message("Every row has the same time in column {time}. Name another with --time.", time=time),
        )
        splits = [_period_split(periods, groups, period) for period in range(1, periods.max() + 1)]
        only_trained_on = int((periods == 0).sum())
    else:
        folds = stratified_folds(corpus.labels.matrix.first(), groups, count, seed=seed)
        splits = [Split(folds != fold, folds == fold) for fold in range(count)]
        only_trained_on = None
    _require_two_classes(corpus, splits)
    design = FoldDesign(
        folds=len(splits),
        seed=seed,
        group=group,
        time=time,
        only_trained_on=only_trained_on,
        copies=len(corpus) - len(np.unique(corpus.counts.groups)),
        small_classes=_small_classes(corpus, groups, count),
    )
    return splits, Design("time" if time else "folds", design)


def _period_split(periods: Ints, groups: Keys, period: int) -> Split:
    """The earlier periods train, but for the rows that share a group with a row that is tested."""
    test = periods == period
    return Split(train=(periods < period) & ~np.isin(groups, groups[test]), test=test)


def _require_two_classes(corpus: Corpus, splits: list[Split]) -> None:
    for number, split in enumerate(splits, 1):
        present = [corpus.classes[code] for code in np.unique(corpus.labels.matrix.take(split.train).packed().indices)]
        require(
            len(present) > 1,
            Message(
                "Fold {number} would be trained on {trained_on}: there are too few rows of {classes} outside it. "
                "Add rows, or give --test.",
                number=number,
                trained_on=Message("the class {name!r} alone", name=present[0]) if present else Message("no rows"),
                classes=listed(name for name in corpus.classes if name not in present),
            ),
        )


def _small_classes(corpus: Corpus, groups: Keys, count: int) -> dict[str, int]:
    """The classes that cannot be in every fold, with how many separate rows they have."""
    rows, labels, _ = corpus.labels.matrix.coordinates()
    members = np.unique(groups, return_inverse=True)[1]
    width = len(corpus.classes)
    group_and_class = np.unique(members[rows] * width + labels)
    sizes = np.bincount(group_and_class % width)
    return {corpus.classes[code]: int(sizes[code]) for code in np.flatnonzero((sizes > 0) & (sizes < count)).tolist()}


def _times(corpus: Corpus, cells: list[str], name: str) -> Floats:
    moments = {cell: _moment(cell) for cell in set(cells)}
    first = cells[int(corpus.counts.positions.argmin())]
    kind = type(moments[first])
    if bad := [row for row, cell in enumerate(cells) if moments[cell] is None or type(moments[cell]) is not kind]:
        row = min(bad, key=corpus.counts.positions.__getitem__)
        raise InputError(
            Message(
                "{place}, column {name}: {cell!r} cannot be put in order of time. "
                "Write every time as a date with the year first, such as 2024-03-31 14:05, or every one as a number.",
                place=corpus.counts.place(row),
                name=name,
                cell=cells[row],
            )
        )
    values = {cell: at.timestamp() if isinstance(at, datetime) else at for cell, at in moments.items()}
    return np.array([values[cell] for cell in cells])


def _moment(cell: str) -> float | datetime | None:
    text = unicodedata.normalize("NFKC", cell)
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return float(text)
    try:
        if found := _DATE.fullmatch(text):
            year, month, day, hour, minute, second = (int(part or 0) for part in found.groups())
            return datetime(year, month, day or 1, hour, minute, second, tzinfo=UTC)
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
