"""Save models and indexes of this version, with their answers, for later versions to be tested on.

Run it once for a release. The files are never made again.
"""

import csv
import json
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import manual
from checkpoints import topical_texts, write_checkpoint

import fenlei

FOLDER = Path(__file__).resolve().parents[1] / "released" / fenlei.__version__
TEXTS = ["家里的宽带又断了，请回电13800138000", "话费多扣了三十元", "今天天气晴，适合郊游", "???"]
TITLES = ["Rust语言程序设计", "高血压与糖尿病", "唐代陶瓷史"]
TABLE = {"label": "状态", "ignore": "销户结算", "category": "地区"}
FEW_TERMS = {"select": "chi2:300", "max_terms": 900}  # to keep the files small


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def models():
    """Each one's name, the model, and rows for it to answer."""
    texts = {
        "router": {"precision": 0.9, "cost": {"骚扰": 3}, "keep_examples": True, "max_terms": 900},
        "self-trained": {"unlabelled": "pile.csv", "max_terms": 900},
        "forest": {"method": "forest:trees=10", **FEW_TERMS},
        "euclidean-knn": {"method": "knn:k=3,distance=euclidean", **FEW_TERMS},
        "label-tree": {"method": "svmtree", "max_terms": 900},
    }
    for name, options in texts.items():
        yield name, fenlei.train("complaints.csv", **options), TEXTS
    yield "hierarchical", fenlei.train("books.csv", taxonomy="clc", scheme="book-classes.csv", max_terms=300), TITLES
    yield "hierarchical-label-tree", fenlei.train("books.csv", taxonomy="clc", method="svmtree", max_terms=300), TITLES
    complaints = rows_of("complaints.csv")
    labels = [[row["label"], *(["宽带"] if "宽带" in row["text"] else [])] for row in complaints]
    yield "multi-label", fenlei.train([row["text"] for row in complaints], labels, max_terms=900), TEXTS
    for method in "forest:trees=10", "boost:rounds=10", "rocchio", "knn", "bayes":
        model = fenlei.train("customers.csv", method=method, **TABLE)
        yield f"table-{method.partition(':')[0]}", model, rows_of("new-customers.csv")[:5]


def save_model(name, model, rows):
    model.save(FOLDER / f"{name}.fenlei")
    answers = [answer.to_json() for answer in model.predict(rows)]
    save_expected(name, {"input": rows, "answers": answers})


def save_index(name, index, query):
    index.save(FOLDER / f"{name}.fenlei")
    save_expected(name, {"query": query, "hits": {hit.id: hit.score for hit in index.search(query)}})


def save_expected(name, values):
    (FOLDER / f"{name}.json").write_text(json.dumps(values, ensure_ascii=False) + "\n", "utf-8")


def save_with_encoder():
    """The encoder is named without its path, and found again through FENLEI_ENCODER_PATH."""
    folder = FOLDER / "encoder"
    folder.mkdir()
    os.environ["FENLEI_ENCODER_PATH"] = str(write_checkpoint(folder))
    texts, labels = topical_texts(60)
    for method in "svm", "knn":
        model = fenlei.train(texts, labels, method=method, encoder=str(folder))
        cascade = replace(model.cascade, encoder=replace(model.cascade.encoder, name="encoder"))
        training = replace(model.training, encoder=replace(model.training.encoder, name="encoder"))
        renamed = replace(model, cascade=cascade, training=training)
        save_model(f"{method}-with-encoder", renamed, topical_texts(6, seed=1)[0])
    index = fenlei.index(texts, encoder=str(folder))
    dense = replace(index.dense, encoder=replace(index.dense.encoder, name="encoder"))
    save_index("index-with-encoder", replace(index, dense=dense), texts[0])


if __name__ == "__main__":
    FOLDER.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FENLEI_CACHE"] = scratch
        manual.write_demo(Path(scratch))
        os.chdir(scratch)
        for saved in models():
            save_model(*saved)
        save_index("index", fenlei.index("pages.csv"), "苹果手机")
        save_with_encoder()
        os.chdir(FOLDER)
