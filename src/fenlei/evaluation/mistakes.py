"""The commonest mistakes, each with a few of its rows."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from fenlei.core.arrays import Ints, scramble
from fenlei.evaluation.class_structure import ClassStructure
from fenlei.evaluation.examples import Describe, Example
from fenlei.metrics.confusion import Confusion, Pair
from fenlei.metrics.outcomes import Outcomes

MAX_MISTAKES = 10
MAX_EXAMPLES = 3


@dataclass(frozen=True, kw_only=True)
class Mistake:
    """In multi-label data, a row's first missed label and its first false one."""

    truth: str | None
    predicted: str | None
    rows: int
    examples: list[Example]


def commonest_mistakes(
    confusion: Confusion, sample: Outcomes, *, positions: Ints, structure: ClassStructure, describe: Describe
) -> list[Mistake]:
    """The examples are rows of `sample`, picked by a hash of their `positions` in the data."""
    sample = structure.for_mistakes(sample)
    sizes = sample.mistake_sizes(confusion)
    pairs = [(truth, answer) for truth, answer in sizes if answer not in (structure.path(truth) if truth else [truth])]
    pairs.sort(key=lambda pair: (-sizes[pair], str(pair)))
    shown: dict[Pair, list[int]] = {pair: [] for pair in pairs[:MAX_MISTAKES]}
    wrong = np.flatnonzero(~sample.exact)
    wrong = wrong[np.argsort(scramble(positions[wrong]))]
    for row, pair in zip(wrong.tolist(), sample.take(wrong).mistakes(), strict=True):
        if pair in shown and len(shown[pair]) < MAX_EXAMPLES:
            shown[pair].append(row)
    all_rows = list(chain(*shown.values()))
    examples = dict(zip(all_rows, describe(np.array(all_rows, int)), strict=True))
    return [
        Mistake(truth=truth, predicted=answer, rows=sizes[truth, answer], examples=[examples[row] for row in rows])
        for (truth, answer), rows in shown.items()
    ]
