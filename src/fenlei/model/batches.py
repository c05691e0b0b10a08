"""Run a function over the input in order and in flat memory, on threads or on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain
from typing import TypeVar

from fenlei.core import progress
from fenlei.core.messages import Message
from fenlei.core.options import ReadOptions, RunOptions
from fenlei.core.records import Records, numbered
from fenlei.engine.factory import open_engine
from fenlei.engine.threads import parallel_imap
from fenlei.features.schema.sniffer import Expected, parts, read
from fenlei.formats import Data, paths_in

T = TypeVar("T")
Part = Iterable[Records]


def map_batches(
    function: Callable[[Records], T],
    data: Data,
    read_options: ReadOptions,
    expected: Expected,
    run_options: RunOptions,
) -> Iterator[T]:
    """On a cluster, the function and its results must pickle."""
    if run_options.cluster is None:
        batches: Part = read(data, read_options, expected)
        if not paths_in(data) and len(batches := list(batches)) == 1:  # threads would take longer than a few rows
            yield from map(function, batches)
        else:
            yield from parallel_imap(function, batches)
        return
    with open_engine(run_options) as engine:
        shards = engine.load(lambda part: part, parts(data, read_options, expected, apart=True))
        # Rows are numbered through all the parts, so the count runs a little ahead of the work.
        positions = accumulate(shards.only(range(len(shards) - 1)).each(_rows_in), initial=1)
        results = shards.each(lambda part, position: list(map(function, numbered(part, position))), positions)
        yield from chain.from_iterable(
            progress.track(results, Message("Classifying"), Message("parts"), total=len(shards))
        )


def _rows_in(part: Part) -> int:
    from fenlei.formats.documents.folder import DocumentPart

    return part.count if isinstance(part, DocumentPart) else sum(map(len, part))
