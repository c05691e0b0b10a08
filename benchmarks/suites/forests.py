"""Forests, boosting and the default for tables, beside scikit-learn's forest and LightGBM."""

import io
import json
import pickle
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from harness import RACE, Bench, Table, race
from scipy.io import arff
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, train_test_split

SMALL_TABLES = ("segment", "credit-g", "diabetes", "vote")
SPEED_TABLES = ("adult", "adult, one-hot", "continuous", "covertype")
TOOLS = ("fenlei's default", "forest", "boost", "c45", "LightGBM", "scikit-learn's forest")
ONE_FOREST = Path(__file__).parents[1] / "one_forest.py"
Split = tuple[pd.DataFrame, pd.DataFrame, np.ndarray, np.ndarray]  # X to train on and to test on, then their labels


def run(bench: Bench) -> Iterator[Table]:
    yield beside_scikit_learn(bench)
    yield accuracies(bench)


def beside_scikit_learn(bench: Bench, names: tuple[str, ...] = SPEED_TABLES) -> Table:
    table = Table(
        "Forests of 100 trees",
        "`ForestClassifier` and `RandomForestClassifier(n_jobs=-1)`, each in a process of its own. On adult, fenlei "
        "takes the categories as they are and scikit-learn takes their codes, its faster form. The continuous table "
        "has 100,000 training rows of 20 columns. Sizes are fenlei's / the peer's, whose file is its pickle. "
        "Memory added is the rise in the process's peak from fitting and predicting, once the libraries are loaded.",
        (*RACE, "Accuracy", "Peer's", "Memory added, MB", "Process's peak, MB", "File, MB"),
    )
    for name in names:
        runs = [
            bench.python(ONE_FOREST, saved(bench, name, tool), tool, repeats=1) for tool in ("fenlei", "scikit-learn")
        ]
        ours, theirs = (json.loads(run.output) for run in runs)
        accuracy = [f"{result['accuracy']:.2%}" for result in (ours, theirs)]
        sizes = [f"{ours[key]:,.0f} / {theirs[key]:,.0f}" for key in ("added", "peak", "file")]
        table.rows.append((*race(f"fit, {name}", ours["fit"], "scikit-learn", theirs["fit"]), *accuracy, *sizes))
        table.rows.append((*race(f"predict, {name}", ours["predict"], "scikit-learn", theirs["predict"]), *[""] * 5))
    return table


def saved(bench: Bench, name: str, tool: str) -> Path:
    """A table in the form that a tool is given."""
    X, held, y, truth = next(splits(bench, name.removesuffix(", one-hot")))
    if name.endswith("one-hot"):
        X, held = (pd.get_dummies(part).to_numpy(np.float32) for part in (X, held))
    elif tool != "fenlei" or name != "adult":
        X, held = _codes(X), _codes(held)
    path = bench.scratch / "table.pickle"
    path.write_bytes(pickle.dumps((X, held, y, truth), protocol=5))
    return path


def accuracies(bench: Bench, names: tuple[str, ...] = (*SMALL_TABLES, "adult", "covertype")) -> Table:
    table = Table(
        "Tables: accuracy with each tool's defaults",
        "Five folds of the small tables, adult's test file, and a fifth of covertype. LightGBM takes categories as "
        "they are, and scikit-learn takes them one-hot. The last column is the default less the better peer. "
        "`boost` is left out on covertype, for the time that up to 7,000 trees would take.",
        ("Table", *TOOLS, "Lead"),
    )
    leads = []
    for name in names:
        parts = list(splits(bench, name))
        tools = [tool for tool in TOOLS if (tool, name) != ("boost", "covertype")]
        scores = {tool: 100 * np.mean([accuracy(tool, split) for split in parts]) for tool in tools}
        leads.append(scores[TOOLS[0]] - max(scores[peer] for peer in TOOLS[-2:]))
        cells = [f"{scores[tool]:.2f}" if tool in scores else "" for tool in TOOLS]
        table.rows.append((name, *cells, f"{leads[-1]:+.2f}"))
    table.rows.append(("mean", *[""] * len(TOOLS), f"{np.mean(leads):+.2f}"))
    return table


def accuracy(tool: str, split: Split) -> float:
    from lightgbm import LGBMClassifier

    import fenlei

    X, held, y, truth = split
    if tool == "LightGBM":
        predicted = LGBMClassifier(verbosity=-1, random_state=0).fit(X, y).predict(held)
    elif tool == "scikit-learn's forest":
        forest = RandomForestClassifier(n_jobs=-1, random_state=0).fit(pd.get_dummies(X), y)
        predicted = forest.predict(pd.get_dummies(held))
    else:
        model = fenlei.train(X.assign(label=y), method=None if tool == TOOLS[0] else tool)
        predicted = np.array(model.predict(held).predicted)
    return float(np.mean(predicted == truth))


def splits(bench: Bench, name: str) -> Iterator[Split]:
    if name == "adult":
        files = [bench.data / f"tables/adult-{part}.csv.gz" for part in ("train", "test")]
        parts = [pd.read_csv(file, skipinitialspace=True, na_values="?") for file in files]
        X, y = _with_categories(pd.concat(parts, ignore_index=True))
        folds = [np.split(np.arange(len(y)), [len(parts[0])])]
    elif name in SMALL_TABLES:
        text = (bench.data / "tables" / f"{name}.arff").read_text("utf-8")
        cells = pd.DataFrame(arff.loadarff(io.StringIO(text))[0])
        X, y = _with_categories(cells.map(lambda cell: cell.decode() if isinstance(cell, bytes) else cell))
        folds = StratifiedKFold(5, shuffle=True, random_state=0).split(X, y)
    else:
        X, y = _with_categories(_continuous() if name == "continuous" else _covertype(bench))
        folds = [train_test_split(np.arange(len(y)), test_size=0.2, random_state=0)]
    for train, test in folds:
        yield X.iloc[train], X.iloc[test], y[train], y[test]


def _covertype(bench: Bench) -> pd.DataFrame:
    return pd.read_csv(bench.unpacked("tables/covertype.csv"), engine="pyarrow")


def _continuous() -> pd.DataFrame:
    X, y = make_classification(125_000, 20, n_informative=10, n_classes=3, random_state=0)
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def _with_categories(cells: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The last column is the label."""
    X = cells.iloc[:, :-1]
    categories = X.select_dtypes(exclude="number").replace("?", None).astype("category")
    return X.assign(**categories), cells.iloc[:, -1].to_numpy().astype(str)


def _codes(X: pd.DataFrame) -> np.ndarray:
    codes = {name: cells.cat.codes for name, cells in X.select_dtypes("category").items()}
    return np.ascontiguousarray(X.assign(**codes), np.float32)
