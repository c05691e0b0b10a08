"""Shared by the tests of table formats."""

import numpy as np

from fenlei.core.cells import as_text
from fenlei.core.options import ReadOptions
from fenlei.core.predictions import Predictions
from fenlei.features.schema import sniffer

# Model-written complaints.
ROWS = [
    ("001", "家里宽带无法上网，已经两天了", "网络"),
    ("1", "这个月的话费多扣了二十元", "资费"),
    ("03", "地铁里手机没有信号", "网络"),
    ("4", "套餐没有同意就被改贵了", "资费"),
    ("5", "晚上网速很慢，视频一直卡", "网络"),
    ("6", "流量没用完却收了超出的费用", "资费"),
]
HEADER = ("id", "text", "label")


def batches(path, expected=(), **options):
    return list(sniffer.read(path, ReadOptions(**options), expected))


def cells(path, expected=(), **options):
    """The column names, and then each row as strings."""
    found = batches(path, expected, **options)
    columns = ([as_text(column).to_pylist() for column in records.table.columns] for records in found)
    return [tuple(found[0].table.column_names), *(row for batch in columns for row in zip(*batch, strict=True))]


def lines(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def answers(count, classes=("网络", "资费", "服务"), seed=0, multilabel=False, dtype=np.float32, **fields):
    """Random predictions of every status."""
    random = np.random.default_rng(seed)
    ranked = np.argsort(random.random((count, len(classes))), axis=1)
    shares = -np.sort(-random.dirichlet(np.full(len(classes), 0.3), count), axis=1).astype(dtype)
    status = random.choice(3, count, p=[0.6, 0.3, 0.1])
    chosen = shares > 0.3 if multilabel else np.broadcast_to(np.arange(len(classes)) == 0, ranked.shape).copy()
    ranked[random.random(count) < 0.2, -1] = -1
    ranked[status == 2], shares[status == 2] = -1, 0
    return Predictions(
        classes, ranked, shares, chosen & (ranked >= 0), shares[:, 0].copy(), status, multilabel, **fields
    )


def answered(data, expected=(), **options):
    """What `predict` hands to a writer."""
    return [
        (records, answers(len(records), ids=range(records.position, records.position + len(records))))
        for records in batches(data, expected, **options)
    ]
