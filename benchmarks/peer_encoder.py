"""The peers that need PyTorch, each as a whole process. Texts are put in lower case, which bert-base-chinese needs.

peer_encoder.py train   CHECKPOINT TRAIN.jsonl MODEL DTYPE       sentence-transformers and a logistic regression
peer_encoder.py predict CHECKPOINT TEST.jsonl MODEL DTYPE        prints a label a line
peer_encoder.py setfit  CHECKPOINT TRAIN.jsonl TEST.jsonl PAIRS  prints the time to train and the accuracy
peer_encoder.py vectors CHECKPOINT TEXTS.jsonl OUT.npy           the mean of the last layer's states
"""

import json
import pickle
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


def read(path):
    rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    return [row["text"].lower() for row in rows], [row.get("label") for row in rows]


def embed(checkpoint, texts, dtype="float32"):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(checkpoint, device="cpu", model_kwargs={"dtype": dtype}).encode(texts, batch_size=64)


def train(checkpoint, data, model, dtype):
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    texts, labels = read(data)
    head = make_pipeline(StandardScaler(), LogisticRegression(C=0.003, max_iter=300))
    Path(model).write_bytes(pickle.dumps(head.fit(embed(checkpoint, texts, dtype), labels)))


def predict(checkpoint, data, model, dtype):
    print(*pickle.loads(Path(model).read_bytes()).predict(embed(checkpoint, read(data)[0], dtype)), sep="\n")


def setfit(checkpoint, data, test, pairs):
    """With the settings of its paper: `pairs` of each kind for a text, in batches of 16, for one epoch."""
    import torch
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    texts, labels = read(data)
    model = SetFitModel.from_pretrained(checkpoint)
    faster_in_16_bits = torch.cpu._is_avx512_bf16_supported()
    with tempfile.TemporaryDirectory() as scratch:
        settings = TrainingArguments(
            output_dir=scratch, num_iterations=int(pairs), save_strategy="no", report_to="none"
        )
        trainer = Trainer(model, settings, train_dataset=Dataset.from_dict({"text": texts, "label": labels}))
        body = model.model_body[0]
        body.forward = torch.autocast("cpu", torch.bfloat16, enabled=faster_in_16_bits)(body.forward)
        trainer.train()
    cpu_seconds = time.process_time()
    texts, labels = read(test)
    accuracy = np.mean(np.array(model.predict(texts)) == labels)
    print("\n" + json.dumps({"cpu_seconds": cpu_seconds, "accuracy": accuracy}))


def vectors(checkpoint, data, out):
    np.save(out, embed(checkpoint, read(data)[0]))


if __name__ == "__main__":
    {"train": train, "predict": predict, "setfit": setfit, "vectors": vectors}[sys.argv[1]](*sys.argv[2:])
