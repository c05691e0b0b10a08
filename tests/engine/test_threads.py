import time
from threading import Event

import pytest

from fenlei.engine.threads import parallel_imap, parallel_map


def test_a_failure_ends_the_work_that_other_jobs_have_spread(monkeypatch):
    monkeypatch.setenv("FENLEI_THREADS", "2")
    started, done = Event(), []

    def step(item):
        started.set()
        time.sleep(0.01)
        done.append(item)

    def job(fails):
        if fails:
            started.wait()
            raise KeyError
        parallel_map(step, range(2000))

    with pytest.raises(KeyError):
        list(parallel_imap(job, [True, False]))
    assert 0 < len(done) < 1000
