"""The two linear passes on either side of the sort that gives an AUC."""

from fenlei.core.arrays import Bools, Floats
from fenlei.kernels.compiler import kernel


@kernel
def separate(truth: Bools, scores: Floats, low: float, high: float, out: Floats) -> tuple[int, int]:
    """Of the scores from `low` to `high`, positives go to the front of `out` and negatives to its back. Gives the
    two counts. Every score is written at both ends and then kept or not, since branches here cannot be predicted;
    so `out` needs two places more than there are scores.
    """
    front, back = 0, len(out) - 1
    for row in range(len(scores)):
        score = scores[row]
        out[front] = out[back] = score
        inside = (score >= low) & (score <= high)
        front += inside & truth[row]
        back -= inside & ~truth[row]
    return front, len(out) - 1 - back


@kernel
def twice_won(positives: Floats, negatives: Floats) -> int:
    """Over all pairs from two sorted arrays: 2 where the positive is higher, and 1 for a tie."""
    total = 0
    # The merge with ties to one side and the merge with ties to the other run together, as neither waits for the other.
    strict = below = loose = upto = 0
    while max(strict, loose) < len(positives) and max(below, upto) < len(negatives):
        passed, reached = negatives[below] < positives[strict], negatives[upto] <= positives[loose]
        # Branch-free, since no processor could predict these comparisons.
        total += below * (not passed) + upto * (not reached)
        below, strict = below + passed, strict + (not passed)
        upto, loose = upto + reached, loose + (not reached)
    for at in range(strict, len(positives)):
        while below < len(negatives) and negatives[below] < positives[at]:
            below += 1
        total += below
    for at in range(loose, len(positives)):
        while upto < len(negatives) and negatives[upto] <= positives[at]:
            upto += 1
        total += upto
    return total
