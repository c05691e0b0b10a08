"""Posting lists in which several terms have become one."""

import numpy as np

from fenlei.core.arrays import Bools, Floats, Ints, Rows
from fenlei.kernels.compiler import kernel


@kernel
def add_up(postings: Rows, measured: Bools, lengths: Floats) -> tuple[Ints, Floats]:
    """In place, make one entry of a document's repeats in each sorted list, and pack the lists.

    Adds the counts of the `measured` lists to the documents' `lengths`. Returns the lists' bounds and totals.
    """
    starts, ends, documents, counts = postings
    bounds, totals, end = np.zeros(len(starts) + 1, np.int64), np.zeros(len(starts), np.float32), 0
    for term in range(len(starts)):
        total = 0.0
        for at in range(starts[term], ends[term]):
            document, count = documents[at], counts[at]
            if end > bounds[term] and documents[end - 1] == document:
                counts[end - 1] += count
            else:
                documents[end], counts[end] = document, count
                end += 1
            if measured[term]:
                lengths[document] += count
            total += count
        bounds[term + 1], totals[term] = end, total
    return bounds, totals
