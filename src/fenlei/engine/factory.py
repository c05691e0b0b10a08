"""Where shards run: on threads, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from fenlei.core.options import RunOptions
from fenlei.core.protocols import Engine
from fenlei.engine.local import LocalEngine


@contextmanager
def open_engine(run_options: RunOptions) -> Iterator[Engine]:
    if run_options.cluster is None:
        yield LocalEngine(run_options.memory)
        return
    from fenlei.engine.connecting import connect

    with connect(run_options.cluster) as engine:
        yield engine
