"""Ways to act on a real cluster's workers from a test."""

import os
import resource
import signal
import sys
from contextlib import contextmanager

import cloudpickle
from distributed import WorkerPlugin


class Killer(WorkerPlugin):
    """Kills, without warning, the first worker to start its `after`-th task."""

    name = "killer"

    def __init__(self, evidence, after):
        self.evidence, self.left = evidence, after

    def transition(self, key, start, finish, **_):
        self.left -= finish == "executing"
        if self.left == 0:
            try:
                self.evidence.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


@contextmanager
def killing(client, evidence, after):
    before = set(client.nthreads())
    client.register_plugin(Killer(evidence, after))
    try:
        yield
    finally:
        client.unregister_worker_plugin(Killer.name)
    assert evidence.exists()
    client.wait_for_workers(len(before), timeout=30)
    assert len(before & set(client.nthreads())) == len(before) - 1


def limit_files(size=resource.RLIM_INFINITY):
    """Writing past `size` then fails as it does on a full disk."""
    # Python would leave a truncated .pyc file, which breaks every later run.
    sys.dont_write_bytecode, os.environ["PYTHONDONTWRITEBYTECODE"] = True, "1"
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


cloudpickle.register_pickle_by_value(__import__(__name__))
