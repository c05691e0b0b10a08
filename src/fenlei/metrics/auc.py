"""The AUC alone, of many scores: ranges of them are sorted on separate threads, and no curve is built."""

import numpy as np

from fenlei.core.arrays import Bools, Floats
from fenlei.engine.threads import parallel_map, thread_count
from fenlei.kernels.auc import separate, twice_won

PROBES = 4096
MAX_RANGES = 8  # each range reads every score


def large_auc(truth: Bools, scores: Floats) -> float:
    truth, scores = (np.ascontiguousarray(array).view() for array in (truth, scores))
    truth.flags.writeable = scores.flags.writeable = False  # one compiled copy, whatever was given
    probes, count = np.sort(scores[:: max(1, len(scores) // PROBES)]), min(thread_count(), MAX_RANGES)
    highs = np.unique([*probes[np.arange(1, count) * len(probes) // count], np.inf]).astype(float)
    lows = np.append(-np.inf, np.nextafter(highs[:-1], np.inf))

    def within(at: int) -> tuple[int, int, int]:
        out = np.empty(len(scores) + 2, scores.dtype)
        front, back = separate(truth, scores, lows[at], highs[at], out)
        positives, negatives = out[:front], out[len(out) - back :]
        positives.sort()
        negatives.sort()
        return front, back, twice_won(positives, negatives)

    total = all_positives = all_negatives = 0
    for positives, negatives, won in parallel_map(within, range(len(highs))):
        total += won + 2 * positives * all_negatives
        all_positives, all_negatives = all_positives + positives, all_negatives + negatives
    return total / (2 * all_positives * all_negatives)
