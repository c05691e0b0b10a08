"""Reach a Dask cluster, or start one on this machine."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec
from typing import Any

from fenlei.core.errors import InputError, optional
from fenlei.core.messages import Message
from fenlei.engine import threads
from fenlei.engine.cluster import ClusterEngine, distributed

CONNECT_SECONDS = 5

# Ctrl-C reaches every process of the terminal. The command stops its workers, which need not print tracebacks.
_IGNORE_INTERRUPTS = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"


@contextmanager
def connect(cluster: Any) -> Iterator[ClusterEngine]:
    """To "local", to a scheduler's address, or through the caller's own Client, which stays open."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Sending large graph")  # weights have to reach the workers somehow
        client = cluster
        if not isinstance(cluster, distributed.Client):
            stack.enter_context(distributed.utils.silence_logging_cmgr(logging.CRITICAL))
            address = stack.enter_context(local_cluster(threads.thread_count())) if cluster == "local" else cluster
            try:
                client = stack.enter_context(distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                raise InputError(
                    Message(
                        "Cannot reach a Dask scheduler at {cluster} ({cause}). "
                        "Check the address that `dask scheduler` printed. Or use --cluster local.",
                        cluster=cluster,
                        cause=str(error).splitlines()[0],
                    )
                ) from None
        engine = ClusterEngine(client)
        engine.check_workers()
        yield engine


@contextmanager
def local_cluster(workers: int) -> Iterator[Any]:
    """Dask's defaults bind every interface, and its threaded mode probes a public address."""
    with (
        _script_hidden(),
        optional("dask", "cluster").config.set({"distributed.worker.profile.enabled": False}),  # it feeds the dashboard
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            preload=[_IGNORE_INTERRUPTS],
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


@contextmanager
def _script_hidden() -> Iterator[None]:
    """A spawned process runs its parent's script again, guarded or not, unless that is a module named __main__."""
    script = sys.modules["__main__"]
    before, script.__spec__ = getattr(script, "__spec__", None), ModuleSpec("__main__", None)
    try:
        yield
    finally:
        script.__spec__ = before
