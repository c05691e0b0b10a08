import numpy as np
import pytest

from fenlei.core.features import Examples, Features
from fenlei.core.method import BlendMember
from fenlei.core.sparse import Sparse
from fenlei.engine.local import LocalShards
from fenlei.methods.bayes import Bayes
from fenlei.methods.linear import LinearScorer
from fenlei.methods.prior import Prior
from fenlei.methods.svm.method import Svm
from fenlei.training.blending import Blend, member_scores

MEMBERS = [BlendMember(Bayes()), BlendMember(Bayes(), units_only=True), BlendMember(Prior(), offset=True)]


@pytest.mark.parametrize("shares", [(1, 0.2, 0.5, 0.3), (1, 0, 0.5, 0), (0.4, 1, 0, 0)])
def test_the_summed_weights_score_as_the_blend_that_was_validated(shares):
    random = np.random.default_rng(0)
    terms = Sparse.from_lists([random.choice(50, 6, replace=False) for _ in range(200)], width=50)
    features, is_unit = Features.of_terms(terms), random.random(50) < 0.4
    labels = Sparse.one_hot(random.choice(3, 200, p=[0.6, 0.3, 0.1]), 3)
    shards, blend = LocalShards.of(Examples(features, labels, np.arange(200))), Blend(shares)
    svm = Svm().train(shards)

    of_members = [member_scores(member, member.method.train(shards), features, is_unit=is_unit) for member in MEMBERS]
    validated = blend.apply([svm.scores(features), *of_members]).values
    others = [(method.train(shards), own) for method, own in blend.by_method(MEMBERS, is_unit).items()]
    summed = LinearScorer.weighted_sum([(svm, shares[0]), *others]).scores(features).values

    np.testing.assert_allclose(summed - summed[:, :1], validated - validated[:, :1], atol=0.03)


def test_a_method_is_named_once_and_an_offset_never():
    assert Blend((1, 0.2, 0.5, 0.3)).by_name(MEMBERS) == {"bayes": 0.7}
