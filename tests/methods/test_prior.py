import numpy as np
import pytest

from fenlei.core.features import Examples, Features
from fenlei.core.sparse import Sparse
from fenlei.engine.local import LocalShards
from fenlei.methods.prior import Prior


def lead_of_the_first_class(sizes, class_weights=(1, 1)):
    labels = np.repeat([0, 1], sizes)
    features = Features.of_terms(Sparse.one_hot(labels, 2))
    weights = np.float32(class_weights)[labels]
    examples = Examples(features, Sparse.one_hot(labels, 2), np.arange(len(labels)), weights=weights)
    scores = Prior().train(LocalShards.of(examples)).scores(features).values
    (lead,) = set(scores[:, 0] - scores[:, 1])
    return lead


def test_a_class_leads_by_the_logarithm_of_its_size():
    assert lead_of_the_first_class([299, 99]) == pytest.approx(np.log(3))


def test_nearly_equal_classes_are_not_told_apart():
    assert lead_of_the_first_class([110, 100]) == 0


def test_it_does_not_undo_the_weights_of_rows():
    assert lead_of_the_first_class([300, 100], class_weights=(1, 3)) == 0
