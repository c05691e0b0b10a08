"""Made-up Chinese news in three classes."""

import numpy as np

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
