import numpy as np

from fenlei.core.features import Scores
from fenlei.decision.calibration import SigmoidCalibration
from fenlei.decision.multilabel import MultilabelDecision


def test_a_row_with_fewer_candidates_than_the_rank_cut_gets_only_those():
    rule = MultilabelDecision(("a", "b", "c"), SigmoidCalibration.fixed(1.0), rank_cut=2)
    scores = Scores(np.array([[0, -30], [0, -1]], np.float32), classes=np.array([[0, -1], [1, 0]], np.int32))
    short, full = rule.decide(scores, evidence=np.ones(2, bool))
    assert (short.predicted, full.predicted) == (["a"], ["b", "a"])
    assert short.confidence == short.candidates[0].probability
