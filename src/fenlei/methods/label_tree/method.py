"""For very many classes: a tree with a small SVM at each node, trained only on the rows under that node.

Weights are sparse and a search visits few nodes, so neither time nor memory grows as terms x classes.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from fenlei.core.arrays import Floats, Ints
from fenlei.core.errors import require
from fenlei.core.explanations import Description, Explanation
from fenlei.core.features import Examples, Features, Names, Scores
from fenlei.core.messages import Message
from fenlei.core.method import Method, Scorer, Task
from fenlei.core.options import option
from fenlei.core.protocols import Shards
from fenlei.core.sparse import Sparse
from fenlei.core.stored import check_array, check_range, require_valid
from fenlei.engine.local import LocalShards
from fenlei.engine.threads import parallel_map, slices
from fenlei.kernels.beam import search
from fenlei.kernels.linear import prune
from fenlei.kernels.sparse import compact, product, transpose, unit_rows
from fenlei.methods.label_tree.clustering import grow_branches
from fenlei.methods.label_tree.mean import MeanScorer
from fenlei.methods.linear import strongest
from fenlei.methods.scoring import KEPT
from fenlei.methods.svm.method import Svm

ROWS_A_THREAD = 256


@dataclass(frozen=True)
class LabelTree(Method):
    C: float = option(2.0, Message("The cost of a training error."))
    balance: float = option(0.5, Message("A row's cost grows as its branch's rarity to this power."))
    beam: int = option(10, Message("How many nodes the search keeps at each level."))
    prune: float = option(0.07, Message("Weights under this share of their class's largest are dropped."))
    paths: tuple[tuple[int, ...], ...] = field(default=(), repr=False)
    exclusive: bool = field(default=True, repr=False)

    weightings = ("supervised",)

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            self.C > 0 and 0 < self.beam <= 1000 and 0 <= self.prune < 1,
            Message("svmtree: C, beam or prune is out of range."),
        )
        require(0 <= self.balance <= 1, Message("svmtree: balance must lie between 0 and 1."))

    def for_task(self, task: Task) -> "LabelTree":
        return replace(self, paths=task.paths, exclusive=not task.multilabel)

    def train(self, shards: Shards[Examples]) -> Scorer:
        return shards.gather(lambda parts: self._train_trees(Examples.stack(parts)))

    def _train_trees(self, examples: Examples) -> Scorer:
        """A taxonomy's tree and one from clustering make different mistakes, so their mean beats both."""
        if not self.paths:
            return self._train(examples)
        return MeanScorer((self._train(examples), replace(self, paths=())._train(examples)))

    def _train(self, examples: Examples) -> "LabelTreeScorer":
        terms, rows_of = examples.features.terms, transpose(examples.labels)
        children, members = grow_branches(unit_rows(product(rows_of, terms)), self.paths)
        inner = np.flatnonzero(np.diff(children)).tolist()

        def train_node(node: int) -> tuple[Sparse, Floats]:
            groups = members[children[node] : children[node + 1]]
            sizes = np.array(list(map(len, groups)))
            at, rows, _ = rows_of.take(np.concatenate(groups)).coordinates()
            pairs = np.unique(rows * np.int64(len(groups)) + np.repeat(np.arange(len(groups)), sizes)[at])
            rows, lengths = np.unique(pairs // len(groups), return_counts=True)
            return self._train_siblings(
                examples.take(rows), Sparse.from_lengths(lengths, pairs % len(groups), width=len(groups))
            )

        weights, biases = zip(*parallel_map(train_node, inner), strict=True)
        root = replace(Sparse.empty(1), width=terms.width)
        labels = np.array([classes[0] if len(classes) == 1 else -1 for classes in members], np.int32)
        postings = transpose(Sparse.stack([root, *weights]))
        sharpness = Svm.default_logit_scale if self.exclusive else 0.0
        return LabelTreeScorer(
            postings=postings,
            biases=np.concatenate([np.zeros(1, np.float32), *biases]),
            children=children,
            labels=labels,
            beam=self.beam,
            sharpness=sharpness,
        )

    def _train_siblings(self, examples: Examples, labels: Sparse) -> tuple[Sparse, Floats]:
        terms, used = compact(examples.features.terms)
        local = replace(examples, features=Features.of_terms(terms), labels=labels)
        scorer = Svm(self.C, self.balance).train(LocalShards.of(local))
        width = examples.features.terms.width
        weights = Sparse.stack(
            [Sparse.from_csr(*prune(block.ravel(), float(self.prune), used), width) for block in scorer.blocks]
        )
        return weights.take(slice(labels.width)), scorer.bias.copy()


@dataclass(frozen=True, eq=False)
class LabelTreeScorer(Scorer, tag="svm-tree"):
    postings: Sparse  # terms x nodes
    biases: Floats
    children: Ints  # where each node's children begin
    labels: Ints  # each leaf's class; -1 for the other nodes
    beam: int
    sharpness: float

    @property
    def shape(self) -> tuple[int, int, tuple[int, ...], int]:
        return len(self.postings), 0, (), self._classes

    @cached_property
    def _classes(self) -> int:
        return int(np.count_nonzero(self.labels >= 0))

    def scores(self, features: Features) -> Scores:
        shape = len(features), min(KEPT, self._classes)
        classes, values = np.empty(shape, np.int32), np.empty(shape, np.float32)
        tree = self.postings.arrays, self.biases, self.children, self.labels

        def search_run(run: slice) -> None:
            search(features.terms.take(run).arrays, *tree, self.beam, float(self.sharpness), classes[run], values[run])

        parallel_map(search_run, slices(len(features), ROWS_A_THREAD))
        # Where the search found fewer classes than there are places, the rest must not stretch the calibration.
        return Scores(np.maximum(values, values[:, :1] - 30), classes)

    @cached_property
    def _paths(self) -> Sparse:
        """Classes x the nodes from each one's leaf up."""
        parents = np.append(0, np.repeat(np.arange(len(self.labels)), np.diff(self.children))).tolist()
        paths = [[leaf] for leaf in np.argsort(self.labels)[-self._classes :].tolist()]
        for path in paths:
            while parents[path[-1]]:
                path.append(parents[path[-1]])
        return Sparse.from_lists(paths, len(parents))

    def explain(self, row: Features, label: int, names: Names) -> Explanation:
        columns, values = row.terms.row(0)
        at, nodes, weights = self.postings.take(columns).coordinates()
        on_path = np.isin(nodes, self._paths.row(label)[0])
        summed = np.bincount(at[on_path], weights[on_path], len(columns))
        return Explanation(terms=strongest(columns, values * summed, names))

    def describe(self, names: Names, top: int) -> Description:
        by_leaf = transpose(self.postings).take(self._paths.first())
        leads = (strongest(*by_leaf.row(label), names, count=top) for label in range(len(by_leaf)))
        return Description(terms=dict(zip(names.classes, leads, strict=False)))

    def check(self) -> None:
        nodes = self.postings.width
        check_array("biases", self.biases, np.float32, nodes)
        check_array("children", self.children, np.int64, nodes + 1)
        check_array("labels", self.labels, np.int32, nodes)
        check_range("labels", self.labels, low=-1, high=self._classes)
        check_range("children", self.children, low=1, high=nodes + 1)
        downward = (np.diff(self.children) >= 0).all() and (self.children[:-1] > np.arange(nodes)).all()
        require_valid(downward and self.children[[0, -1]].tolist() == [1, nodes], "children")
        require_valid(0 < self.beam <= 1000 and self._classes, "beam")
