"""Finding the groups in a pile of texts."""

from functools import partial

import numpy as np
from harness import Table, duration, speedup
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

import fenlei

CHINESE = {"analyzer": "char", "ngram_range": (1, 2)}
ENGLISH = {"stop_words": "english"}
CORPORA = {"thucnews-titles": CHINESE, "shopping": CHINESE, "banking77": ENGLISH, "20ng": ENGLISH}
MAX_ROWS = 10_000
PEERS = {
    "k-means": lambda count: [KMeans(count, random_state=0)],
    "Mini-batch k-means": lambda count: [MiniBatchKMeans(count, random_state=0)],
    "LSA, then k-means": lambda count: [TruncatedSVD(100, random_state=0), Normalizer(), KMeans(count, random_state=0)],
}


def group_of_each_row(found):
    groups = np.full(found["rows"], -1)
    for number, group in enumerate(found["groups"]):
        groups[np.array(group["ids"], int) - 1] = number
    return groups


def run(bench):
    table = Table(
        "Groups in a pile",
        f"In process, from up to {MAX_ROWS:,} training texts to as many groups as there are classes. Each cell has the "
        "normalised mutual information with the true classes and the time; a peer's also has its ratio to ours. The "
        "peers are scikit-learn's, on sublinear tf-idf of characters and their pairs, or of English words less the "
        "stop words. Our time includes the key phrases.",
        ("Corpus", "fenlei", *PEERS, "fenlei's own number of groups"),
    )
    fenlei.discover(["warm up", "warm down", "cool down"])
    for corpus, analyzer in CORPORA.items():
        texts, labels = (column[:MAX_ROWS] for column in bench.texts(corpus, "train"))
        count, agreement = len(set(labels)), partial(normalized_mutual_info_score, labels)
        ours, found = bench.call(partial(fenlei.discover, texts, groups=count))
        cells = [f"{agreement(group_of_each_row(found)):.2f}, {duration(ours)}"]
        for steps in PEERS.values():
            vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2, dtype=np.float32, **analyzer)
            theirs, groups = bench.call(partial(make_pipeline(vectorizer, *steps(count)).fit_predict, texts))
            cells.append(f"{agreement(groups):.2f}, {duration(theirs)}, {speedup(ours, theirs)}")
        found = fenlei.discover(texts)
        cells.append(f"{agreement(group_of_each_row(found)):.2f} with {len(found['groups'])}")
        table.rows.append((f"{corpus}, {count} classes", *cells))
    yield table
