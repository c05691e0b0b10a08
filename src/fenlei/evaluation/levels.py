"""Measures for classes that form a tree, where a near miss is better than a wild one."""

from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import count, takewhile

import numpy as np

from fenlei.core.arrays import Array, Bools, Floats, Ints
from fenlei.core.sparse import Sparse
from fenlei.metrics.intervals import Result, quotient, share_interval
from fenlei.metrics.outcomes import Outcomes, label_matrix
from fenlei.taxonomy.taxonomy import Taxonomy

Paths = Callable[[str], tuple[str, ...]]  # from the top level down to a label


def paths_of(taxonomy: Taxonomy | None) -> Paths | None:
    return cache(taxonomy.path) if taxonomy and taxonomy.is_tree else None


def lineages(outcomes: Outcomes, paths: Paths) -> Outcomes:
    """Every label together with its ancestors."""
    numbering = {name: code for code, name in enumerate(outcomes.names)}
    used = np.union1d(outcomes.truths.indices, outcomes.answers.indices)
    ancestry = label_matrix([paths(outcomes.names[code]) for code in used.tolist()], numbering)

    def widened(side: Sparse) -> Sparse:
        rows, labels, _ = side.coordinates()
        entries, nodes, _ = ancestry.take(np.searchsorted(used, labels)).coordinates()
        rows, nodes = np.divmod(np.unique(rows[entries] * len(numbering) + nodes), len(numbering))
        return Sparse.from_lengths(np.bincount(rows, minlength=len(side)), nodes, None, len(numbering))

    return Outcomes.of(list(numbering), widened(outcomes.truths), widened(outcomes.answers), multilabel=True)


def tree_sums(outcomes: Outcomes, ranked: Ints, probabilities: Floats, paths: Paths) -> tuple[Bools, dict[str, Array]]:
    """Which candidates lie on the way to a true class, and what `tree_measures` needs summed."""
    lines = lineages(outcomes, paths)
    right = lines.truths.holds(ranked)
    depths = np.zeros(len(lines.names) + 1, int)  # the last is for a missing candidate
    for code in np.unique(np.concatenate([ranked[ranked >= 0], lines.truths.indices])).tolist():
        depths[code] = len(paths(lines.names[code]))
    truths = lines.sides[0]
    sums = {
        "true_nodes": lines.truths.lengths,
        "answered_nodes": lines.answers.lengths,
        "shared_nodes": truths.shared,
        "answers": outcomes.answers.lengths,
        "answer_depths": depths[outcomes.answers.indices],
        "truths": outcomes.truths.lengths,
        "truth_depths": depths[outcomes.truths.indices],
    }
    ranked_depths = depths[ranked]
    for level in range(1, depths[truths.labels].max(initial=0) + 1):
        here = ranked_depths == level
        sums[f"rows at {level}"] = np.bincount(truths.rows[depths[truths.labels] == level], minlength=len(lines)) > 0
        sums[f"right at {level}"] = (right & here)[
            np.arange(len(lines)), np.where(here, probabilities, -1).argmax(axis=1)
        ]
    return right, sums


def tree_measures(sums: Counter[str]) -> Result:
    """A level's accuracy is that of its best candidate, over the rows whose true class lies that deep."""
    levels = [
        (level, sums[f"right at {level}"], sums[f"rows at {level}"])
        for level in takewhile(lambda level: sums[f"rows at {level}"], count(1))
    ]
    shared, true, answered = sums["shared_nodes"], sums["true_nodes"], sums["answered_nodes"]
    return {
        "hierarchical_precision": quotient(shared, answered),
        "hierarchical_recall": quotient(shared, true),
        "hierarchical_f1": quotient(2 * shared, true + answered),
        "mean_depth": quotient(sums["answer_depths"], sums["answers"]),
        "mean_true_depth": quotient(sums["truth_depths"], sums["truths"]),
        "levels": [
            {"level": level, "rows": rows, "accuracy": right / rows, "accuracy_ci": share_interval(right, rows)}
            for level, right, rows in levels
        ],
    }
