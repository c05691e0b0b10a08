"""Trees beside scikit-learn's and Weka's."""

import re
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.csv
from harness import RACE, Bench, Table, race
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import fenlei
from fenlei.sklearn import TextVectorizer, TreeClassifier

WEKA = Path("/usr/share/java/weka.jar")
J48_ROWS = 100_000
J48 = ("java", "-Xmx6g", "-cp", WEKA, "weka.classifiers.trees.J48", "-no-cv", "-t")
SMALL_TABLES = ("iris", "vote", "breast-cancer", "labor", "mushroom", "diabetes", "segment", "credit-g")


def run(bench: Bench) -> Iterator[Table]:
    yield beside_scikit_learn(bench)
    yield accuracies(bench)
    if WEKA.exists() and shutil.which("java"):
        yield same_trees_as_j48(bench)
        yield beside_j48(bench)


def beside_scikit_learn(bench: Bench) -> Table:
    table = Table(
        "Unpruned CART",
        "`TreeClassifier` and `DecisionTreeClassifier`, fitted on 80% of the rows and scored on the rest; for texts, "
        "on the same tf-idf matrices.",
        (*RACE, "Accuracy", "Peer's accuracy"),
    )
    continuous = make_classification(125_000, 20, n_informative=10, n_classes=3, random_state=0)
    splits = {
        "covertype": _covertype(bench),
        "100,000 rows of 20 continuous columns": train_test_split(*continuous, test_size=0.2, random_state=0),
        "hotel reviews": _vectors(bench, "hotel"),
    }
    for name, (X, held, y, truth) in splits.items():
        ours, theirs = TreeClassifier("cart", prune=False), DecisionTreeClassifier(random_state=0)
        own_fit, _ = bench.call(partial(ours.fit, X, y))
        peer_fit, _ = bench.call(partial(theirs.fit, X, y))
        own_predict, own_answers = bench.call(partial(ours.predict, held), repeats=20)
        peer_predict, peer_answers = bench.call(partial(theirs.predict, held), repeats=20)
        scores = [f"{np.mean(answers == truth):.2%}" for answers in (own_answers, peer_answers)]
        table.rows.append((*race(f"fit, {name}", ours=own_fit, peer="scikit-learn", theirs=peer_fit), *scores))
        table.rows.append(
            (*race(f"predict, {name}", ours=own_predict, peer="scikit-learn", theirs=peer_predict), "", "")
        )
    return table


def accuracies(bench: Bench) -> Table:
    table = Table("Trees on test rows", "Default options.", ("Method", "adult, error", "reuters90, micro-F1"))
    adult, reuters = bench.data / "tables", bench.data / "text/reuters90"
    for method in "c45", "cart":
        model = fenlei.train(adult / "adult-train.csv.gz", label="income", method=method)
        error = 1 - fenlei.evaluate(model, adult / "adult-test.csv.gz")["accuracy"]
        model = fenlei.train(reuters / "train.jsonl.gz", method=method)
        table.rows.append(
            (method, f"{error:.2%}", f"{fenlei.evaluate(model, reuters / 'test.jsonl.gz')['micro_f1']:.3f}")
        )
    return table


def same_trees_as_j48(bench: Bench) -> Table:
    table = Table("C4.5 and J48", "Leaves / nodes / accuracy on the training rows.", ("Table", "fenlei", "Weka's J48"))
    for name in SMALL_TABLES:
        path = bench.data / "tables" / f"{name}.arff"
        model, report = fenlei.train(path, method="c45"), bench.process(*J48, path, repeats=1).output
        ours = model.describe()["leaves"], model.describe()["nodes"], 100 * fenlei.evaluate(model, path)["accuracy"]
        theirs = [_figure(report, after) for after in ("Leaves", "Size of the tree", r"Correctly Classified\D+\d+\s")]
        table.rows.append((name, *("{:.0f} / {:.0f} / {:.2f}%".format(*figures) for figures in (ours, theirs))))
    return table


def beside_j48(bench: Bench) -> Table:
    X, _, y, _ = (part[:J48_ROWS] for part in _covertype(bench))
    path = bench.scratch / "covertype.arff"
    header = [f"@attribute a{at} numeric" for at in range(X.shape[1])] + ["@attribute class {1,2,3,4,5,6,7}"]
    np.savetxt(
        path,
        np.column_stack([X, y]),
        fmt="%d",
        delimiter=",",
        header="\n".join(["@relation r", *header, "@data"]),
        comments="",
    )
    seconds, tree = bench.call(lambda: TreeClassifier().fit(X, y))
    own, peer = (
        bench.fenlei("train", path, "--method", "c45", "-o", bench.scratch / "tree"),
        bench.process(*J48, path, repeats=1),
    )
    return Table(
        "C4.5 on covertype",
        f"On {J48_ROWS:,} rows, as J48 takes over three minutes on all of them. "
        f"fenlei's tree has {tree.describe()['leaves']:,} leaves and J48's has "
        f"{_figure(peer.output, 'Leaves'):,.0f}. J48's time to fit is the one that it reports.",
        header=RACE,
        rows=[
            race("fit", ours=seconds, peer="Weka's J48", theirs=_figure(peer.output, "to build model")),
            race("whole process, from ARFF", ours=own.seconds, peer="Weka's J48", theirs=peer.seconds),
        ],
    )


def _figure(report: str, after: str) -> float:
    return float(re.search(rf"{after}\D*([\d.]+)", report)[1])


def _covertype(bench: Bench) -> list[np.ndarray]:
    cells = np.column_stack(pyarrow.csv.read_csv(bench.unpacked("tables/covertype.csv")).columns)
    return train_test_split(cells[:, :-1].astype(float), cells[:, -1], test_size=0.2, random_state=0)


def _vectors(bench: Bench, corpus: str) -> tuple:
    (texts, labels), (queries, truths) = bench.texts(corpus, "train"), bench.texts(corpus, "test")
    vectorizer = TextVectorizer()
    return vectorizer.fit_transform(texts), vectorizer.transform(queries), np.array(labels), np.array(truths)
