"""Where shards run: on threads, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from fenlei.core.options import Running
from fenlei.core.protocols import Engine
from fenlei.engine.local import LocalEngine


@contextmanager
def open_engine(running: Running) -> Iterator[Engine]:
    if running.cluster is None:
        yield LocalEngine(running.memory)
        return
    from fenlei.engine.connecting import connect

    with connect(running.cluster) as engine:
        yield engine
