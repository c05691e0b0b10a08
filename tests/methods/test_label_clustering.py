import numpy as np

from fenlei.core.sparse import Sparse
from fenlei.methods.label_tree.clustering import WIDEST, grow_branches


def test_classes_that_share_no_term_still_get_a_leaf_each():
    children, members = grow_branches(Sparse.one_hot(np.arange(300), 300), ())
    assert sorted(own[0] for own in members if len(own) == 1) == list(range(300))
    assert np.diff(children).max() <= WIDEST
