"""joblib hands large arrays to other processes, and loads them with `mmap_mode`, as read-only views of a file."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.extending import is_jitted

import fenlei
from fenlei import sklearn as estimators

joblib = pytest.importorskip("joblib")

RELEASED = sorted((Path(__file__).parents[1] / "released" / "0.1.0").glob("*.fenlei"))


def compiled():
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("fenlei.kernels")]
    kernels = [item for module in modules for item in vars(module).values() if is_jitted(item)]
    return {(kernel.__name__, str(types)) for kernel in kernels for types in kernel.signatures}


def assert_same_when_mapped(value, ask, path):
    """Both fresh and with the tables that its first answer builds. No kernel may be compiled again for it."""
    joblib.dump(value, path / "fresh")
    expected = ask(value)
    joblib.dump(value, path / "used")
    before = compiled()
    for name in "fresh", "used":
        assert ask(joblib.load(path / name, mmap_mode="r")) == expected
    assert compiled() == before


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_every_kind_of_model_and_the_index_answer_when_mapped(path, tmp_path):
    def ask(loaded):
        if path.stem == "index":
            return loaded.search("苹果", relevant=["1"], irrelevant=["7"]).to_json()
        rows = json.loads(path.with_suffix(".json").read_text("utf-8"))["input"]
        return [answer.to_json() for answer in loaded.predict(rows, explain=True)]

    assert_same_when_mapped(fenlei.load(path), ask, tmp_path)


@pytest.mark.parametrize("name", estimators.__all__)
def test_every_estimator_answers_when_it_and_its_input_are_read_only(name, news, tmp_path):
    texts, labels = news(60)
    numbers = np.random.default_rng(0).random((60, 5), np.float32)
    classes = np.unique(labels, return_inverse=True)[1]
    numbers.flags.writeable = classes.flags.writeable = False
    X = texts if name.startswith("Text") else numbers

    def ask(fitted):
        return (fitted.predict(X) if hasattr(fitted, "predict") else fitted.transform(X).data).tolist()

    assert_same_when_mapped(getattr(estimators, name)().fit(X, classes), ask, tmp_path)


def test_a_model_answers_in_joblibs_workers(news):
    texts, labels = news(60)
    model = fenlei.train(texts, labels)
    (answers,) = joblib.Parallel(n_jobs=2, max_nbytes=1)([joblib.delayed(model.predict)(texts)])
    assert list(answers) == list(model.predict(texts))
