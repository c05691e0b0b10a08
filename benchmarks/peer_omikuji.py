"""Omikuji as Annif runs it: python peer_omikuji.py JOB.json OUT.json

JOB holds the training rows as [text, labels] and the texts to classify. OUT gets each text's five best labels.
"""

import json
import sys
from pathlib import Path

import omikuji
from sklearn.feature_extraction.text import TfidfVectorizer

job, out = map(Path, sys.argv[1:])
rows, queries = json.loads(job.read_text())
classes = sorted({label for _, labels in rows for label in labels})
numbers = {label: number for number, label in enumerate(classes)}
vectorizer = TfidfVectorizer(sublinear_tf=True)


def pairs(matrix):
    spans = map(slice, matrix.indptr, matrix.indptr[1:])
    return (sorted(zip(matrix.indices[span].tolist(), matrix.data[span].tolist(), strict=True)) for span in spans)


vectors = vectorizer.fit_transform(text for text, _ in rows)
lines = [
    ",".join(str(numbers[label]) for label in labels) + "".join(f" {term}:{value:.6f}" for term, value in vector)
    for (_, labels), vector in zip(rows, pairs(vectors), strict=True)
    if vector and labels
]
out.write_text("\n".join([f"{len(lines)} {vectors.shape[1]} {len(classes)}", *lines]))
model = omikuji.Model.train_on_data(str(out), omikuji.Model.default_hyper_param())
best = (model.predict(vector, top_k=5) if vector else [] for vector in pairs(vectorizer.transform(queries)))
out.write_text(json.dumps([[classes[number] for number, _ in found] for found in best]))
