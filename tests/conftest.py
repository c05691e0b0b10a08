import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
TOPICS = {
    "体育": "足球 比赛 球队 冠军 教练 进球 联赛 篮球",
    "财经": "股票 银行 利率 基金 市场 投资 上涨 债券",
    "科技": "手机 芯片 软件 网络 电脑 算法 屏幕 系统",
}
FILLER = "今天 我们 已经 可能 表示 记者 认为 一个 这次 非常 昨日 消息 目前 方面"


def make_news(count=150, seed=0, noise=0.2):
    """Texts of topic words among filler; `noise` is the share of topic words that come from any topic."""
    random = np.random.default_rng(seed)
    everything = " ".join(TOPICS.values()).split()
    labels = [list(TOPICS)[row % len(TOPICS)] for row in range(count)]
    texts = []
    for label in labels:
        words = [random.choice(everything if random.random() < noise else TOPICS[label].split()) for _ in range(4)]
        texts.append("".join(random.permutation(words + list(random.choice(FILLER.split(), 5)))))
    return texts, labels


@pytest.fixture(scope="session")
def news():
    """`news(count, seed, noise)` gives texts and labels."""
    return make_news


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public data in ../shared/data is absent")
    return SHARED


@pytest.fixture
def write_jsonl(tmp_path):
    """`write_jsonl("a.jsonl", text=[...], label=[...])` gives the path."""

    def write(name, **columns):
        rows = (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))
        (tmp_path / name).write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def cli(tmp_path):
    """Run the real command in the test's folder, and require its exit status."""

    def run(*arguments, status=0, stdin="", **options):
        command = [sys.executable, "-m", "fenlei", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path, **options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
