"""Run a function over the input in order and in flat memory, on threads or on a cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import TypeVar

from fenlei.core import progress
from fenlei.core.options import Reading, Running
from fenlei.core.protocols import Engine
from fenlei.core.records import Records
from fenlei.engine import open_engine
from fenlei.engine.threads import stream
from fenlei.formats import Data, parts, read

T = TypeVar("T")
Part = Iterable[Records]


def map_batches(
    function: Callable[[Records], T], data: Data, reading: Reading, expected: Sequence[str], running: Running
) -> Iterator[T]:
    """`expected` are the columns that a model remembers. On a cluster, the function and its results must pickle."""
    if running.cluster is None:
        yield from stream(function, read(data, reading, expected))
        return
    with open_engine(running) as engine:
        planned = list(parts(data, reading, expected, apart=True))
        results = map_parts(lambda batches, _: list(map(function, batches)), planned, range(len(planned)), engine)
        yield from chain.from_iterable(results)


def map_parts(
    function: Callable[[Iterator[Records], int], T], planned: Sequence[Part], wanted: Sequence[int], engine: Engine
) -> Iterator[T]:
    """For each wanted part, the function of its batches and its number. Rows are numbered through all the parts."""
    shards = engine.load(lambda part: part, planned)
    before = shards.only(range(max(wanted, default=0)))
    positions = list(accumulate(before.each(lambda part: sum(map(len, part))), initial=1))
    jobs = [(number, positions[number]) for number in wanted]
    results = shards.only(wanted).each(lambda part, job: function(_numbered(part, job[1]), job[0]), jobs)
    return progress.track(results, "Classifying", "parts", len(wanted))


def _numbered(part: Part, position: int) -> Iterator[Records]:
    for records in part:
        yield replace(records, position=position)
        position += len(records)
