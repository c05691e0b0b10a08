"""Fit one tool's forest in a process of its own, so that the peak of memory is that tool's.

python benchmarks/one_forest.py TABLE.pickle fenlei|scikit-learn
"""

import json
import pickle
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

ENOUGH_SECONDS = 3  # after which a job is not repeated


def measure(path: Path, tool: str) -> dict[str, float]:
    with path.open("rb") as file:
        X, held, y, truth = pickle.load(file)
    if tool == "fenlei":
        from fenlei.sklearn import ForestClassifier
        from fenlei.store.container import to_bytes

        forest = ForestClassifier(trees=100)
    else:
        from sklearn.ensemble import RandomForestClassifier

        forest = RandomForestClassifier(100, n_jobs=-1, random_state=0)
    forest.fit(X[:100], y[:100]).predict(held[:100])  # loads the compiled code
    before = peak_megabytes()
    fit = seconds(lambda: forest.fit(X, y))
    accuracy = float(np.mean(forest.predict(held) == truth))
    peak = peak_megabytes()
    fit, predict = fastest(lambda: forest.fit(X, y), [fit]), fastest(lambda: forest.predict(held), [])
    size = len(to_bytes(forest.scorer_) if tool == "fenlei" else pickle.dumps(forest, protocol=5)) / 2**20
    return {"fit": fit, "predict": predict, "accuracy": accuracy, "peak": peak, "added": peak - before, "file": size}


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def fastest(job: Callable[[], object], times: list[float]) -> float:
    while len(times) < 3 and sum(times) < ENOUGH_SECONDS:
        times.append(seconds(job))
    return min(times)


if __name__ == "__main__":
    print(json.dumps(measure(Path(sys.argv[1]), sys.argv[2])))
