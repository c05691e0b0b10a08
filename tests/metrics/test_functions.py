import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

from fenlei import InputError, metrics
from fenlei.metrics.auc import large_auc
from fenlei.metrics.folds import joined_groups, time_blocks
from fenlei.metrics.ranks import rank_measures
from fenlei.metrics.significance import holm, mcnemar

SEEDS = range(12)


def scored(seed, rows=None):
    """Truths and two scores. Most seeds round the scores, so that many tie."""
    random = np.random.default_rng(seed)
    rows = rows or int(random.integers(8, 200))
    truth = np.append([True, True, False, False], random.random(rows - 4) < random.uniform(0.1, 0.9))
    return truth, *((random.normal(size=rows) + truth * shift).round(seed % 3 * 2) for shift in (1, 0.5))


@pytest.fixture(scope="module")
def asah(shared):
    with (shared / "roc" / "aSAH.csv").open() as file:
        rows = list(csv.DictReader(file))
    table = {name: np.array([float(row[name]) for row in rows]) for name in ("wfns", "s100b", "ndka")}
    table |= {name: np.array([row[name] for row in rows]) for name in ("outcome", "gender")}
    return table, table["outcome"] == "Poor", json.loads((shared / "roc" / "expected.json").read_text())


def test_auc_and_its_variance_match_proc(asah):
    table, truth, expected = asah
    for name in "wfns", "ndka", "s100b":
        places = 5e-5 if name == "s100b" else 1e-14
        assert metrics.roc_auc(table["outcome"], table[name], "Poor") == approx(expected["auc"][name], abs=places)
        variance = metrics.auc_interval(truth, table[name])["auc_variance"]
        assert variance == approx(expected["delong_variance"][name], abs=1e-16)
    for rows, key in (slice(None), "ndka"), (table["gender"] == "Female", "ndka, gender == Female"):
        low, high = metrics.auc_interval(truth[rows], table["ndka"][rows])["auc_ci"]
        assert [low, high] == approx(expected["delong_ci95"][key][::2], abs=1e-10)


def test_delong_tests_match_proc(asah):
    table, truth, expected = asah
    for pair in "wfns,s100b", "wfns,ndka", "ndka,s100b":
        columns, known = [table[name] for name in pair.split(",")], expected["delong_paired"][pair]
        test = metrics.delong_test(truth, *columns)
        assert [test["z"], test["p"], *test["difference_ci"]] == approx(
            [known["z"], known["p"], *known["ci95"]], abs=1e-13
        )
        test, known = metrics.delong_test(truth, *columns, second_truth=truth), expected["delong_unpaired"][pair]
        assert [test["z"], test["p"]] == approx([known["d"], known["p"]], abs=1e-13)
    for pair in "wfns,ndka", "ndka,s100b", "s100b,wfns":
        test = metrics.delong_test(truth, *(table[name] for name in pair.split(",")))
        assert test["covariance"] == approx(expected["delong_covariance"][pair], abs=1e-16)


def test_partial_auc_and_youden_match_proc(asah):
    table, truth, expected = asah
    for case in expected["partial_auc"]["cases"]:
        axis = "specificity" if "specificity" in case else "sensitivity"
        arguments = truth, table[case["score"]], f"{axis}:{case[axis][0]}-{case[axis][1]}"
        assert metrics.partial_auc(*arguments) == approx(case["raw"], abs=5e-6 if case["score"] == "s100b" else 1e-14)
        if "corrected" in case:
            assert metrics.partial_auc(*arguments, corrected=True) == approx(case["corrected"], abs=1e-14)
    (best,) = metrics.judge_scores(truth, table["s100b"])["scores"]["score"]["cutoffs"]["youden"]["best"]
    assert best["cut"] == 0.22
    assert expected["recomputed_not_published"]["s100b_at_0.205"].items() <= best.items()


@pytest.mark.parametrize("seed", SEEDS)
def test_curves_agree_with_scikit_learn(seed):
    truth, scores, _ = scored(seed)
    assert metrics.roc_auc(truth, scores) == approx(sk.roc_auc_score(truth, scores), abs=1e-14)
    assert metrics.average_precision(truth, scores) == approx(sk.average_precision_score(truth, scores))
    partial = metrics.partial_auc(truth, scores, "specificity:0.7-1", corrected=True)
    assert partial == approx(sk.roc_auc_score(truth, scores, max_fpr=0.3))
    theirs = sk.roc_curve(truth, scores, drop_intermediate=False)
    assert np.allclose(metrics.roc_curve(truth, scores)[:2], theirs[:2])
    precision, recall, cuts = sk.precision_recall_curve(truth, scores)
    assert np.allclose(metrics.precision_recall_curve(truth, scores), [precision[-2::-1], recall[-2::-1], cuts[::-1]])
    probabilities = 1 / (1 + np.exp(-scores))
    brier = approx(sk.brier_score_loss(truth, probabilities))
    assert metrics.calibration(truth, probabilities)["brier"] == brier
    assert metrics.judge_scores(truth, probabilities)["scores"]["score"]["brier"] == brier


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_compiled_auc_agrees_with_the_sweep(threads, monkeypatch):
    monkeypatch.setenv("FENLEI_THREADS", str(threads))
    for seed in range(40):
        truth, scores, _ = scored(seed)
        odd = np.where(scores > 1, np.inf, np.where(scores < -1, -np.inf, scores))
        for values in scores, odd, 0 * scores, truth * 1.0, -1.0 * truth, scores.astype(np.float32):
            assert large_auc(truth, values) == metrics.roc_auc(truth, values)


def test_a_million_scores_take_the_compiled_path_and_agree_with_delong():
    truth, scores, _ = scored(1, 1_000_000)
    assert metrics.roc_auc(truth.astype(int), scores) == metrics.auc_interval(truth, scores)["auc"]


@pytest.mark.parametrize("seed", SEEDS)
def test_delong_agrees_with_all_pairs(seed):
    truth, *columns = scored(seed)
    wins = [(np.sign(scores[truth][:, None] - scores[~truth]) + 1) / 2 for scores in columns]
    matrix = sum(np.cov([won.mean(axis) for won in wins]) / wins[0].shape[1 - axis] for axis in (0, 1))
    assert metrics.auc_interval(truth, columns[0])["auc_variance"] == approx(matrix[0, 0])
    z = (wins[0].mean() - wins[1].mean()) / np.sqrt(matrix[0, 0] + matrix[1, 1] - 2 * matrix[0, 1])
    assert metrics.delong_test(truth, *columns)["z"] == approx(z)


@pytest.mark.parametrize("seed", range(4))
def test_cutoffs_agree_with_trying_every_one(seed):
    truth, scores, _ = scored(seed)
    options = {"beta": 2, "cost_fn": 3, "min_sensitivity": 0.8, "min_specificity": 0.8, "min_precision": 0.7}
    found = metrics.judge_scores(truth, scores, **options)["scores"]["score"]["cutoffs"]
    calls = scores >= np.append(np.unique(scores), np.inf)[:, None]
    tp, fp = (calls & truth).sum(axis=1), (calls & ~truth).sum(axis=1)
    sensitivity, specificity = tp / truth.sum(), 1 - fp / (~truth).sum()
    assert found["youden"]["value"] == approx(max(sensitivity + specificity - 1))
    assert found["f_beta"]["value"] == approx(max(5 * tp / (5 * tp + 4 * (truth.sum() - tp) + fp)))
    assert found["cost"]["value"] == min(fp + 3 * (truth.sum() - tp))
    assert found["min_sensitivity"]["value"] == approx(max(specificity[sensitivity >= 0.8]))
    assert found["min_specificity"]["value"] == approx(max(sensitivity[specificity >= 0.8]))
    assert found["min_precision"]["value"] == approx(max(sensitivity[(tp >= 0.7 * (tp + fp)) & (tp > 0)], default=None))
    best = found["cost"]["best"][0]
    assert best["tp"] == (truth & (scores >= (np.inf if best["cut"] is None else best["cut"]))).sum()


@pytest.mark.filterwarnings("ignore:y_pred contains")
@pytest.mark.parametrize("seed", SEEDS)
def test_label_measures_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth = random.integers(0, 2 + seed, 60)
    predicted = np.where(random.random(60) < 0.5, truth, random.integers(1, 3 + seed, 60))
    result = metrics.judge_labels(truth, predicted, beta=2)
    assert result["accuracy"] == approx(sk.accuracy_score(truth, predicted))
    assert result["balanced_accuracy"] == approx(sk.balanced_accuracy_score(truth, predicted))
    assert result["mcc"] == approx(sk.matthews_corrcoef(truth, predicted))
    assert result["kappa"] == approx(sk.cohen_kappa_score(truth, predicted))
    for kind in "micro", "macro", "weighted":
        theirs = sk.precision_recall_fscore_support(truth, predicted, beta=2, average=kind, zero_division=np.nan)
        assert [result[f"{kind}_{name}"] for name in ("precision", "recall", "f_beta")] == approx(theirs[:3])
        assert result[f"{kind}_f1"] == approx(sk.f1_score(truth, predicted, average=kind))
    for label, cells in zip(
        np.union1d(truth, predicted), sk.multilabel_confusion_matrix(truth, predicted), strict=True
    ):
        assert [result["classes"][str(label)][cell] for cell in ("tn", "fp", "fn", "tp")] == cells.ravel().tolist()


@pytest.mark.parametrize("seed", range(4))
def test_several_labels_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth = random.random((80, 12)) < 0.2
    scores = truth + random.normal(size=truth.shape) / 2
    result = metrics.judge_labels(*([list(np.flatnonzero(row)) for row in side] for side in (truth, scores > 0.7)))
    for ours, theirs in ("micro", "micro"), ("macro", "macro"), ("weighted", "weighted"), ("document", "samples"):
        assert result[f"{ours}_f1"] == approx(sk.f1_score(truth, scores > 0.7, average=theirs, zero_division=1))
    assert result["exact_match"] == approx(sk.accuracy_score(truth, scores > 0.7))
    truth, scores = truth[truth.any(axis=1)], scores[truth.any(axis=1)]
    ranks = rank_measures(np.take_along_axis(truth, np.argsort(-scores), 1), truth.sum(axis=1))
    assert ranks["ndcg@5"].mean() == approx(sk.ndcg_score(truth, scores, k=5))
    top = scores >= np.sort(scores)[:, [-5]]
    assert ranks["f1@5"].mean() == approx(sk.f1_score(truth, top, average="samples"))
    assert ranks["p@5"].mean() == approx(sk.precision_score(truth, top, average="samples"))


def test_intervals_cover_the_truth_about_95_times_in_100():
    cells = np.array([0.2, 0.1, 0.15, 0.55])

    def judged(sizes):
        return metrics.judge_labels(np.repeat([1, 1, 0, 0], sizes), np.repeat([1, 0, 1, 0], sizes), beta=2)

    def measures(result, suffix=""):
        return [result[key + suffix] for key in ("accuracy", "macro_f1", "mcc")] + [
            result["classes"]["1"][key + suffix] for key in ("precision", "f1", "f_beta")
        ]

    true = np.array(measures(judged((cells * 100).round().astype(int))))
    samples = np.random.default_rng(0).multinomial(200, cells, 200)
    bounds = np.array([measures(judged(sizes), "_ci") for sizes in samples])
    assert ((bounds[..., 0] <= true) & (true <= bounds[..., 1])).mean(axis=0) == approx(0.95, abs=0.04)


def test_score_bootstrap_has_the_known_spread_also_from_a_part_of_the_rows():
    """The partial AUC over the whole range is the AUC, whose interval DeLong gives."""
    for rows in 400, 40_000:
        truth, first, second = scored(2, rows)
        result = metrics.judge_scores(truth, {"a": first, "b": second}, partial="0-1")
        own, (test,) = result["scores"]["a"], result["comparisons"]
        assert np.ptp(own["partial_auc_ci"]) == approx(np.ptp(own["auc_ci"]), rel=0.2)
        assert test["others"]["partial_auc"]["z"] == approx(test["z"], rel=0.2)


def test_mcnemar_and_holm():
    for wins, losses in (3, 12), (7, 7), (0, 4), (5200, 5000):
        first = np.repeat([True, False, True], [wins, losses, 9])
        second = np.repeat([False, True, True], [wins, losses, 9])
        assert mcnemar(first, second).p == approx(stats.binomtest(wins, wins + losses).pvalue)
    assert metrics.mcnemar_test("aabb", "abbb", "abbb")["p"] == 1
    assert holm([0.01, 0.04, 0.03, 0.005]) == approx([0.03, 0.06, 0.06, 0.02])


def test_textbook_confusion():
    result = metrics.judge_labels(np.repeat([1, 1, 0, 0], [900, 10, 10, 1]), np.repeat([1, 0, 1, 0], [900, 10, 10, 1]))
    assert (result["classes"]["1"]["precision"], result["classes"]["1"]["specificity"]) == approx((90 / 91, 1 / 11))
    interval = stats.binomtest(901, 921).proportion_ci(method="wilson")
    assert result["accuracy_ci"] == approx(list(interval))


def test_known_aucs():
    assert metrics.roc_auc([0, 0, 1, 1], [0.1, 0.2, 0.3, 0.4]) == 1
    assert metrics.roc_auc([0, 0, 1, 1], [0.9, 0.8, 0.2, 0.1]) == 0
    assert metrics.roc_auc(["false", "true"], [1, 2]) == 1
    for order in np.random.default_rng(0).permuted(np.tile(np.arange(4), (20, 1)), axis=1):
        assert metrics.roc_auc(np.array([1, 0, 1, 0])[order], np.array([0.8, 0.8, 0.3, 0.1])[order]) == 0.625


def test_break_even_and_calibration_error():
    assert metrics.break_even([1, 0, 1, 1, 0], [5, 4, 3, 2, 1]) == approx(2 / 3)
    assert metrics.break_even([1, 0, 1, 0], [3, 2, 2, 1]) == 0.75
    assert metrics.calibration([1, 0, 0, 0], [0.95, 0.95, 0.25, 0.25])["calibration_error"] == approx(0.35)


@pytest.mark.parametrize(
    ("truth", "scores", "message"),
    [
        (["阳性", "阴性"], [1, 0], "positive=: 阳性, 阴性"),
        ([1, 2], [1, 0], "positive="),
        ([1, 1], [1, 0], "every row"),
        ([1, None, 0], [1, 0, 1], "missing at index 1"),
        ([1, 0, 0], [1, 0, float("nan")], "missing at index 2"),
        ([1, 0], [1, "high"], "high"),
        ([1, 0], [1], "2 truths"),
        ([], [], "one class for each row"),
    ],
)
def test_bad_arrays_are_refused(truth, scores, message):
    with pytest.raises(InputError, match=message):
        metrics.roc_auc(truth, scores)


def test_groups_join_through_copies_and_times_keep_their_order():
    groups = joined_groups(np.array([7, 7, 8, 9, 5, 6], np.uint64), ["a", "b", "b", "c", "", ""])
    assert groups.tolist() == [7, 7, 7, 9, 5, 6]
    assert time_blocks(np.array([5, 1, 1, 1, 3, 4]), 3).tolist() == [2, 0, 0, 0, 1, 2]


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys; from fenlei.metrics import roc_auc; roc_auc([0, 1], [0, 1]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "numba", "matplotlib", "pandas"} & set(loaded)
