"""Seven ways to classify text with scikit-learn and fastText, each set up as a careful user would.

    python peer_text.py train   PEER TRAIN.jsonl MODEL
    python peer_text.py predict PEER TEST.jsonl  MODEL OUT.txt

A row has a `text` and a `label`. OUT.txt gets a label a line. Each step imports only what it needs, as it is timed
as a whole process.
"""

import json
import os
import pickle
import random
import re
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

CORES = len(os.sched_getaffinity(0))
HAN = "\u3400-\u9fff"
HAN_CHARACTER = re.compile(f"[{HAN}]")
CHARACTER_OR_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+")
SAMPLE_TEXTS = 200  # that decide the language
LARGE_CORPUS = 3_000_000  # characters; beyond it, terms of a single text are dropped


def read_rows(path):
    """The texts and the labels."""
    texts, labels = [], []
    with Path(path).open(encoding="utf-8") as file:
        for row in map(json.loads, file):
            texts.append(row["text"])
            labels.append(row.get("label"))
    return texts, labels


def is_chinese(texts):
    return any(map(HAN_CHARACTER.search, texts[:SAMPLE_TEXTS]))


def jieba_words(text):
    import jieba

    return " ".join(jieba.cut(text.lower()))


def rjieba_words(text):
    import rjieba

    return " ".join(rjieba.cut(text.lower()))


def characters_and_words(text):
    """Chinese character by character, and other scripts word by word."""
    return " ".join(CHARACTER_OR_WORD.findall(text.lower()))


def tokenize(texts, tokenizer):
    """The texts with spaces between their tokens, on all cores. Only Chinese needs a segmenter."""
    if not is_chinese(texts):
        tokenizer = characters_and_words
    texts_a_task = 1 + len(texts) // (4 * CORES)
    with ProcessPoolExecutor(CORES) as pool:
        return list(pool.map(tokenizer, texts, chunksize=texts_a_task))


def save_pickle(model, path):
    with Path(path).open("wb") as file:
        pickle.dump(model, file)


def load_pickle(path):
    with Path(path).open("rb") as file:
        return pickle.load(file)


@dataclass(frozen=True)
class TokenSvm:
    """LinearSVC on the sublinear tf-idf of tokens."""

    tokenizer: Callable[[str], str]
    ngram_range: tuple[int, int] = (1, 1)
    min_df: int = 1

    def vectorizer(self):
        from sklearn.feature_extraction.text import TfidfVectorizer

        # The default pattern would drop the tokens of one character.
        return TfidfVectorizer(
            token_pattern=r"\w+", ngram_range=self.ngram_range, min_df=self.min_df, sublinear_tf=True
        )

    def train(self, texts, labels, path):
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

        pipeline = make_pipeline(self.vectorizer(), LinearSVC())
        save_pickle(pipeline.fit(tokenize(texts, self.tokenizer), labels), path)

    def predict(self, texts, path):
        return load_pickle(path).predict(tokenize(texts, self.tokenizer))


@dataclass(frozen=True)
class CharacterSvm:
    """LinearSVC on the n-grams of the raw text, punctuation included."""

    costs: tuple[float, ...] = (1,)

    def vectorizer(self, texts):
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_union

        min_df = 2 if sum(len(text) for text in texts) > LARGE_CORPUS else 1

        def tfidf(analyzer, ngram_range):
            return TfidfVectorizer(analyzer=analyzer, ngram_range=ngram_range, min_df=min_df, sublinear_tf=True)

        if is_chinese(texts):
            return tfidf("char", (1, 2))
        return make_union(tfidf("word", (1, 2)), tfidf("char_wb", (2, 5)))

    def best_cost(self, vectors, labels):
        """The one that is most accurate on a fifth of the rows."""
        from sklearn.model_selection import train_test_split
        from sklearn.svm import LinearSVC

        if len(self.costs) == 1:
            return self.costs[0]
        known, held, known_labels, held_labels = train_test_split(vectors, labels, test_size=0.2, random_state=0)
        accuracy = {cost: LinearSVC(C=cost).fit(known, known_labels).score(held, held_labels) for cost in self.costs}
        return max(accuracy, key=accuracy.get)

    def train(self, texts, labels, path):
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

        vectorizer = self.vectorizer(texts)
        vectors = vectorizer.fit_transform(texts)
        svm = LinearSVC(C=self.best_cost(vectors, labels)).fit(vectors, labels)
        save_pickle(make_pipeline(vectorizer, svm), path)

    def predict(self, texts, path):
        return load_pickle(path).predict(texts)


@dataclass(frozen=True)
class FastText:
    """It trains from a file of one text a line, in which a label holds no space."""

    tokenizer: Callable[[str], str]
    settings: dict[str, float] = field(default_factory=dict)

    PREFIX = "__label__"
    SPACE = "␣"

    def one_line_each(self, texts):
        return [" ".join(tokens.split()) for tokens in tokenize(texts, self.tokenizer)]

    def train(self, texts, labels, path):
        import fasttext

        tags = [self.PREFIX + label.replace(" ", self.SPACE) for label in labels]
        lines = [f"{tag} {line}\n" for tag, line in zip(tags, self.one_line_each(texts), strict=True)]
        random.Random(0).shuffle(lines)  # it learns in the file's order, and corpora often come sorted by class
        examples = Path(f"{path}.txt")
        with examples.open("w", encoding="utf-8") as file:
            file.writelines(lines)
        fasttext.train_supervised(str(examples), thread=CORES, verbose=0, **self.settings).save_model(str(path))
        examples.unlink()

    def predict(self, texts, path):
        import fasttext

        tags, _ = fasttext.load_model(str(path)).predict(self.one_line_each(texts))
        return [best.removeprefix(self.PREFIX).replace(self.SPACE, " ") for (best,) in tags]


PEERS = {
    "sklearn-jieba": TokenSvm(jieba_words),
    "sklearn-rjieba": TokenSvm(rjieba_words),
    "sklearn-bigrams": TokenSvm(characters_and_words, ngram_range=(1, 2), min_df=2),
    "sklearn-chars": CharacterSvm(),
    "sklearn-chars-tuned": CharacterSvm(costs=(0.3, 1, 3)),
    "fasttext-default": FastText(rjieba_words),
    "fasttext-tuned": FastText(characters_and_words, {"epoch": 25, "lr": 1.0, "wordNgrams": 2, "dim": 50}),
}


def main(arguments):
    match arguments:
        case ["train", peer, data, model]:
            texts, labels = read_rows(data)
            PEERS[peer].train(texts, labels, model)
        case ["predict", peer, data, model, output]:
            texts, _ = read_rows(data)
            Path(output).write_text("\n".join(PEERS[peer].predict(texts, model)) + "\n", "utf-8")
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
