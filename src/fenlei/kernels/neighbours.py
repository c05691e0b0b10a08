"""Exact dot products of a few queries with every document."""

import numpy as np

from fenlei.core.arrays import Floats, Ints, Rows
from fenlei.kernels.compiler import kernel
from fenlei.kernels.lanes import LANES, add_scaled, load, prefetch, store, zeros

QUERIES = 4 * LANES
LISTS_AHEAD = 6  # most lists are short, so the wait for their first entries would take most of the time
FETCHED_ENTRIES = 64  # of each such list
ENTRIES_AHEAD = 256


@kernel
def add_postings(queries: Rows, postings: Rows, scores: Floats) -> None:
    """scores[query, document] += the products over the terms that have posting lists."""
    query_starts, query_ends, query_terms, query_weights = queries
    starts, ends, documents, weights = postings
    for query in range(len(query_starts)):
        sums, last = scores[query], query_ends[query] - 1
        for entry in range(query_starts[query], query_ends[query]):
            later = query_terms[min(entry + 2 * LISTS_AHEAD, last)]
            prefetch(starts, later)
            prefetch(ends, later)
            upcoming = starts[query_terms[min(entry + LISTS_AHEAD, last)]]
            for offset in range(0, FETCHED_ENTRIES, LANES):
                prefetch(documents, upcoming + offset)
                prefetch(weights, upcoming + offset)
            term, weight = query_terms[entry], query_weights[entry]
            for at in range(np.uint64(starts[term]), np.uint64(ends[term])):
                sums[np.uint64(documents[at])] += weight * weights[at]


@kernel
def write_common(queries: Rows, common: Ints, documents: Rows, dense: Floats, scores: Floats) -> None:
    """scores[query, document] = the products over the common terms, for all the queries in one visit.

    `common` numbers those terms, and is -1 for the rest; `dense` is scratch, common terms x QUERIES.
    """
    query_starts, query_ends, query_terms, query_weights = queries
    dense[:] = 0
    for query in range(len(query_starts)):
        for entry in range(query_starts[query], query_ends[query]):
            if common[query_terms[entry]] >= 0:
                dense[common[query_terms[entry]] * QUERIES + query] = query_weights[entry]
    starts, ends, terms, weights = documents
    tile = np.empty((LANES, QUERIES), np.float32)  # so that scores are written a cache line at a time
    for first in range(0, len(starts), LANES):
        count = min(LANES, len(starts) - first)
        for offset in range(count):
            a, b, c, d = zeros(), zeros(), zeros(), zeros()
            for at in range(np.uint64(starts[first + offset]), np.uint64(ends[first + offset])):
                place, weight = terms[at] * QUERIES, weights[at]
                prefetch(terms, at + np.uint64(ENTRIES_AHEAD))
                prefetch(weights, at + np.uint64(ENTRIES_AHEAD))
                a = add_scaled(a, weight, load(dense, place))
                b = add_scaled(b, weight, load(dense, place + LANES))
                c = add_scaled(c, weight, load(dense, place + 2 * LANES))
                d = add_scaled(d, weight, load(dense, place + 3 * LANES))
            store(tile, offset * QUERIES, a)
            store(tile, offset * QUERIES + LANES, b)
            store(tile, offset * QUERIES + 2 * LANES, c)
            store(tile, offset * QUERIES + 3 * LANES, d)
        for query in range(len(scores)):
            for offset in range(count):
                scores[query, np.uint64(first + offset)] = tile[offset, query]
