"""What `fenlei compare` does, with sklearn-rjieba's vectors and scikit-learn's classifiers.

    python peer_comparison.py PEERS_FOLDER DATA.jsonl

It is given every honest saving: the texts are segmented and counted once. Rocchio is class
means and a cosine, because NearestCentroid makes the matrix dense, which takes over 20 GB on sogou.
"""

import json
import sys

import numpy as np


def fold_answers(counts, labels, train, test):
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.metrics.pairwise import cosine_similarity
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.svm import LinearSVC

    weights = TfidfTransformer(sublinear_tf=True)
    known, new = weights.fit_transform(counts[train]), weights.transform(counts[test])
    classifiers = {
        "bayes": MultinomialNB(alpha=0.01),
        "knn": KNeighborsClassifier(20, metric="cosine", weights="distance", n_jobs=-1),
        "svm": LinearSVC(),
    }
    answers = {name: one.fit(known, labels[train]).predict(new) for name, one in classifiers.items()}
    classes = np.unique(labels)
    means = np.vstack([np.asarray(known[labels[train] == name].mean(axis=0)) for name in classes])
    answers["rocchio"] = classes[cosine_similarity(new, means).argmax(axis=1)]
    return {name: int((own == labels[test]).sum()) for name, own in answers.items()}


def main():
    sys.path.insert(0, sys.argv[1])
    import text_peers
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.model_selection import StratifiedKFold

    texts, labels = text_peers.read(sys.argv[2])
    counts = CountVectorizer(token_pattern=r"\w+").fit_transform(text_peers.segment(texts, text_peers.by_rjieba))
    labels = np.array(labels)
    folds = StratifiedKFold(5, shuffle=True, random_state=0).split(counts, labels)
    right = [fold_answers(counts, labels, *fold) for fold in folds]
    print(json.dumps({name: sum(fold[name] for fold in right) / len(labels) for name in right[0]}))


if __name__ == "__main__":
    main()
