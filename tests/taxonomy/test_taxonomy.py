import gzip
import json
from collections import Counter

import numpy as np
import pymarc
import pytest

import fenlei
from fenlei.core.features import Scores
from fenlei.core.options import TrainOptions
from fenlei.decision.calibration import SoftmaxCalibration
from fenlei.decision.hierarchical import HierarchicalDecision
from fenlei.decision.hierarchy import Hierarchy
from fenlei.features.schema.sniffer import read
from fenlei.taxonomy.scheme import load_taxonomy
from fenlei.taxonomy.taxonomy import Taxonomy

NUMBERS = {"体育": ["G843", "G841"], "财经": ["F830.91", "F832"], "科技": ["TP311.1", "TP311.5"]}


@pytest.fixture
def books(news):
    """The text tells the branch, and nothing tells the last step."""
    texts, labels = news(360, noise=0.05)
    return texts, [NUMBERS[label][row // 3 % 2] for row, label in enumerate(labels)]


@pytest.mark.parametrize(
    ("kind", "cell", "expected"),
    [
        ("clc", "ＴＰ３１１．１３", "TP311.13"),
        ("clc", " tp 311。13 ", "TP311.13"),
        ("clc", "TP31113", "TP311.13"),
        ("clc", "F0-43", "F0-43"),
        ("clc", "K825.6=76", "K825.6"),
        ("clc", "F832(712)", "F832"),
        ("clc", "J522“215”", "J522"),
        ("clc", "P426<113>", "P426"),
        ("clc", "F08:G40-054", "F08"),
        ("clc", "F08 ： G40", "F08"),
        ("clc", "R711+R173", "R711 R173"),
        ("clc", "TP391；G254", "TP391 G254"),
        ("clc", "O156.2+1", "O156.21"),
        ("clc", "O317+.1", "O317.1"),
        ("clc", "I247.5/123", "I247.5"),
        ("clc", "I247.5/Z12;K825", "I247.5 K825"),
        ("clc", "[TP-9]", "TP-9"),
        ("ddc", "823/.912", "823.912"),
        ("ddc", "004.6'7 SMI; 005", "004.67 005"),
        ("ddc", "330.0973/21", "330.097321"),
        ("lcc", "QA76.73.P98 L88 2013", "QA76.73"),
        ("lcc", "qa 76.9 .D3; Z699", "QA76.9 Z699"),
        ("path", " 工学 ／ 计算机/", "工学/计算机"),
    ],
)
def test_numbers_as_typed(kind, cell, expected):
    assert Taxonomy(kind).labels(cell) == expected.split()


@pytest.mark.parametrize(
    ("kind", "cell"),
    [
        ("clc", "W12"),
        ("clc", "TA1"),
        ("clc", "待定"),
        ("clc", "311"),
        ("clc", "/"),
        ("ddc", "4.6"),
        ("ddc", "Fic"),
        ("lcc", "76"),
        ("path", "//"),
    ],
)
def test_what_is_no_number_is_refused(kind, cell):
    with pytest.raises(fenlei.InputError):
        Taxonomy(kind).labels(cell)


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        ("clc", "T TP TP3 TP31 TP311 TP311.1 TP311.13"),
        ("clc", "F F0 F0-4 F0-43"),
        ("ddc", "800 820 823 823.9 823.91"),
        ("ddc", "000 004 004.06"),
        ("ddc", "900 910 910.2"),
        ("lcc", "Q QA QA76 QA76.7 QA76.73"),
    ],
)
def test_paths_without_a_scheme(kind, path):
    assert Taxonomy(kind).path(path.split()[-1]) == tuple(path.split())


@pytest.mark.parametrize("kind", ["clc", "ddc", "lcc", "path"])
def test_any_cell_is_refused_or_has_a_stable_path(kind, rounds=4000):
    random, taxonomy, parsed = np.random.default_rng(rounds), Taxonomy(kind), 0
    pieces = [*"TPAQI0123789..+-/:;()[]=' ", "823", "TP3", "１", "²", "٣", "\n"]
    for _ in range(rounds):
        try:
            labels = taxonomy.labels("".join(random.choice(pieces, random.integers(1, 8))))
        except fenlei.InputError:
            continue
        parsed += 1
        assert all(taxonomy.labels(step) == [step] for label in labels for step in taxonomy.path(label))
    assert parsed > 20


def test_the_whole_scheme_loads_with_its_true_parents(shared):
    path = shared / "library/clc-scheme.jsonl.gz"
    taxonomy = load_taxonomy(TrainOptions(taxonomy="clc", scheme=path), read)
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        entries = list(map(json.loads, lines))
    assert len(taxonomy.codes) == len(entries) == 45_785
    assert all((None, *taxonomy.path(entry["code"]))[-2] == entry["parent"] for entry in entries)
    for cell, expected in {
        "TP311.13": "T TP TP3 TP31 TP311 TP311.1 TP311.13",
        "K825.6=76": "K K81 K82 K825 K825.6",
        "G633": "G G4 G63 G633",
        "R735.2": "R R73 R735 R735.2",
        "I712.45": "I I3/7 I7 I71 I712 I712.4 I712.45",
    }.items():
        assert taxonomy.path(taxonomy.labels(cell)[0]) == tuple(expected.split())
    assert taxonomy.labels("O156.21") == taxonomy.labels("O156.2+1") == ["O156.2+1"]
    assert [taxonomy.is_answer(code) for code in ("I3/7", "B019.13", "I2")] == [False, False, True]

    workbook = load_taxonomy(TrainOptions(taxonomy="clc", scheme=shared / "library/clc-scheme.xlsx"), read)
    both = [entry for entry in entries if entry["code"] in workbook._rows]
    agreed = Counter((None, *workbook.path(entry["code"]))[-2] == entry["parent"] for entry in both)
    assert len(both) > 18_000 and agreed[True] > 0.99 * len(both)
    assert workbook.path("A11") == ("A", "A1", "A11") and workbook.name("A119") == "选读"


def test_a_scheme_with_a_cycle_is_refused(tmp_path, books):
    (tmp_path / "s.csv").write_text("code,name,parent\nG,文化,\nG8,体育,G84\nG84,球类,G8\n", "utf-8")
    with pytest.raises(fenlei.InputError, match=r"s\.csv, row 2.*own ancestor"):
        fenlei.train(*books, taxonomy="clc", scheme=tmp_path / "s.csv")


@pytest.mark.parametrize(("kind", "top", "below"), [("clc", "R5", "R587"), ("ddc", "600", "641"), ("lcc", "Q", "QA76")])
def test_a_scheme_as_it_is_typed_and_saved(tmp_path, kind, top, below):
    wide = "".join(chr(ord(character) + 0xFEE0) for character in top)
    for table in f"code,parent\n{wide},\n{below},{wide}\n", f"code,name,level\n{top},a,1.0\n,,\n{below},b,2.0\n":
        (tmp_path / "s.csv").write_text(table, "utf-8")
        taxonomy = load_taxonomy(TrainOptions(taxonomy=kind, scheme=tmp_path / "s.csv"), read)
        assert taxonomy.path(below) == (top, below) and taxonomy.is_answer(top)


def test_the_answer_stops_where_it_is_sure():
    tree, nodes = Hierarchy.of(["TP311.1", "TP311.5", "G633"], Taxonomy("clc"))
    cuts = np.full(len(nodes), 0.9)
    decision = HierarchicalDecision(nodes, SoftmaxCalibration.fixed(1), cuts=cuts, tree=tree, full_candidates=True)
    sure, unsure = decision.decide(
        Scores(np.log([[0.48, 0.47, 0.05], [0.2, 0.2, 0.6]], dtype=np.float32)), np.ones(2, bool)
    )
    assert (sure.predicted, sure.confidence, sure.status) == ("TP311", pytest.approx(0.95), "accepted")
    assert [candidate.label for candidate in sure.candidates] == ["TP311.1", "TP311.5", "G633"]
    assert (unsure.predicted, unsure.status) == ("G", "review")


@pytest.mark.parametrize("method", ["svm", "svmtree", "knn", "bayes"])
def test_candidates_are_full_numbers_and_the_answer_is_their_safe_prefix(books, news, method, tmp_path):
    fenlei.train(*books, taxonomy="clc", method=method, confidence=0.75).save(tmp_path / "m")
    answers = fenlei.load(tmp_path / "m").predict(news(60, seed=1, noise=0)[0], top=5)
    safe = [answer for answer in answers if answer.predicted in ("G84", "F83", "TP311")]
    assert len(safe) > 40
    for answer in safe:
        assert {candidate.label for candidate in answer.candidates} <= set(books[1])
        assert answer.candidates[0].label.startswith(answer.predicted)
        assert answer.candidates[0].probability < answer.confidence


@pytest.mark.parametrize("seed", range(5))
def test_no_candidate_is_a_prefix_of_another(seed):
    random, taxonomy = np.random.default_rng(seed), Taxonomy("path")
    labels = sorted({"/".join(random.choice(list("abc"), random.integers(1, 4))) for _ in range(30)})
    tree, nodes = Hierarchy.of(labels, taxonomy)
    classes = np.array([random.permutation(len(labels)) for _ in range(20)])
    picked, _ = tree.full_classes(classes, np.ones(classes.shape, np.float32), 5)
    for ranked, found in zip(classes, picked, strict=True):
        expected = []
        for label in (nodes[number] for number in ranked):
            if not any(label in taxonomy.path(other) or other in taxonomy.path(label) for other in expected):
                expected.append(label)
        assert [nodes[number] for number in found if number >= 0] == expected[:5]


def test_a_catalogue_in_which_most_numbers_occur_once_knows_its_main_classes(news):
    texts, topics = news(150, noise=0)
    main = {"体育": "G", "财经": "F", "科技": "T"}
    numbers = [
        f"{NUMBERS[topic][0][:4]}.{row % 120 + 101}".replace("TP31.", "TP311.") for row, topic in enumerate(topics)
    ]
    texts_to_number, topics = news(60, seed=1, noise=0)
    answers = fenlei.train(texts, numbers, taxonomy="clc").predict(texts_to_number)
    assert np.mean([answer.predicted[0] == main[topic] for answer, topic in zip(answers, topics, strict=True)]) > 0.9


def test_names_that_mislead_are_shown_but_not_learned(books, news, tmp_path):
    texts, _ = news(400, seed=2, noise=0.05)
    lines = [f"S{500 + row},{text}\n" for row, text in enumerate(texts)]
    (tmp_path / "s.csv").write_text("".join(["code,name\nG843,足球\n", *lines]), "utf-8")
    model = fenlei.train(*books, taxonomy="clc", scheme=tmp_path / "s.csv")
    assert model.classes == fenlei.train(*books, taxonomy="clc").classes
    assert any("records alone" in note for note in model.summary["notes"])
    assert "足球" in [candidate.name for candidate in model.predict(["足球比赛冠军进球"])[0].candidates]


def test_predict_takes_names_from_a_scheme(books, cli, tmp_path):
    fenlei.train(*books, taxonomy="clc").save(tmp_path / "m")
    (tmp_path / "s.csv").write_text("类号,类名\nG84,球类运动\nG843,足球\nG841,篮球\n", "utf-8")
    (tmp_path / "other.csv").write_text("类号,类名\nS511,水稻\n", "utf-8")
    line = cli("predict", "m", "--scheme", "s.csv", "--top", "2", stdin="足球比赛冠军进球\n").stdout
    assert "G843 足球 (" in line and "G841 篮球 (" in line
    assert "none of the classes" in cli("predict", "m", "--scheme", "other.csv", stdin="足球\n", status=2).stderr


def test_precision_makes_answers_shallower(books, news):
    model = fenlei.train(*books, taxonomy="clc", precision=0.95)
    answers = model.predict(news(60, seed=1, noise=0)[0])
    assert sum(answer.status == "accepted" and answer.predicted in ("G84", "F83", "TP311") for answer in answers) > 50


def test_depth_bad_numbers_and_similar_records(books):
    texts, numbers = books
    model = fenlei.train(texts, ["待定", *numbers[1:]], taxonomy="clc", depth=2, keep_examples=True)
    assert model.classes == ("F8", "G8", "TP")
    assert "row 1: '待定' is not a CLC number" in model.summary["left_out"]["not a class number"]["first"][0]
    nearest = model.predict([texts[4]], explain=True)[0].explanation["neighbours"][0]
    assert nearest == {"id": "5", "labels": ["F8"], "similarity": pytest.approx(1, abs=1e-3), "title": texts[4]}


def test_names_come_with_answers_and_teach_classes_that_have_no_records(books, tmp_path):
    (tmp_path / "s.csv").write_text(
        "类号,类名,上位类\nG,文化,\nG84,球类运动,G\nS,农业,\nS511,水稻栽培,S\n[S52],水稻,S\n", "gbk"
    )
    model = fenlei.train(*books, taxonomy="clc", scheme=tmp_path / "s.csv")
    assert model.summary["rows"] == model.summary["validation"]["rows"] == 360
    assert model.predict(["水稻栽培"])[0].predicted in ("S", "S511")
    answer = model.requiring(0.75).predict(["足球比赛冠军进球"])[0]
    assert (answer.predicted, answer.name) == ("G84", "球类运动")


def test_annif_s_vocabulary_names_its_corpus(tmp_path):
    (tmp_path / "vocab.tsv").write_text("<http://x/1>\tSports\t79\n<http://x/2>\tMusic\t78\n")
    (tmp_path / "train.tsv").write_text("football match\t<http://x/1>\npiano concert\t<http://x/2>\n")
    answer = fenlei.train(tmp_path / "train.tsv", scheme=tmp_path / "vocab.tsv").predict(["piano music"])[0]
    assert (answer.predicted, answer.name) == (["http://x/2"], ["Music"])


@pytest.mark.parametrize("multilabel", [False, True])
def test_many_classes_get_a_tree_of_sparse_weights(multilabel):
    random = np.random.default_rng(0)
    words = ["".join(map(chr, row)) for row in random.integers(0x4E00, 0x9000, (700, 3))]
    texts = [words[row % 700] + random.choice(words)[:1] for row in range(2800)]
    labels = [[f"c{row % 700}"] if multilabel else f"c{row % 700}" for row in range(2800)]
    model = fenlei.train(texts, labels)
    assert model.summary["method"] == "svmtree"
    assert model.scorer.postings.entries < 0.05 * 700 * model.summary["vocabulary"]
    assert (
        np.mean([found == label for found, label in zip(model.predict(words).predicted, labels, strict=False)]) > 0.97
    )


def test_a_catalogue_is_numbered_from_the_command_line(cli, books, tmp_path):
    def export(name, rows):
        with (tmp_path / name).open("wb") as file:
            for number, (title, clc) in enumerate(rows):
                record = pymarc.Record(force_utf8=True)
                record.add_field(pymarc.Field("001", data=f"b{number}"))
                if clc:
                    record.add_field(
                        pymarc.Field("084", subfields=[pymarc.Subfield("a", clc), pymarc.Subfield("2", "clc")])
                    )
                record.add_field(pymarc.Field("245", subfields=[pymarc.Subfield("a", title)]))
                file.write(record.as_marc())

    texts, numbers = books
    export(
        "old.mrc", zip(texts, [number.replace("G841", "G84").replace("G843", "G84") for number in numbers], strict=True)
    )
    export("new.mrc", [(texts[0], None), (texts[0], "I247.5")])
    cli("train", "old.mrc", "-o", "m", "--taxonomy", "clc")
    cli("predict", "m", "new.mrc", "-o", "out.mrc", "--confidence", "0.8")
    first, second = pymarc.MARCReader((tmp_path / "out.mrc").read_bytes())
    assert (first["084"]["a"], len(first.get_fields("883"))) == ("G84", 1)
    assert [field["a"] for field in second.get_fields("084", "883")] == ["I247.5"]


def test_a_flat_svm_still_works_with_many_classes():
    words = ["".join(map(chr, row)) for row in np.random.default_rng(0).integers(0x4E00, 0x9000, (300, 3))]
    model = fenlei.train([word + ending for word in words for ending in "甲乙丙"], np.repeat(words, 3), method="svm")
    assert model.predict(words).predicted == words


@pytest.mark.parametrize(("depth", "named"), [(None, False), (1, True)])
def test_a_table_has_a_column_of_names_only_if_the_classes_have_any(tmp_path, cli, depth, named):
    fenlei.train(["红楼梦", "数据库"], ["I242.4", "TP311.13"], taxonomy="clc", depth=depth).save(tmp_path / "m.fenlei")
    cli("predict", "m.fenlei", "-o", "out.csv", stdin="红楼梦\n")
    assert ("predicted_name" in (tmp_path / "out.csv").read_text("utf-8")) == named


def test_a_level_of_thousands_of_digits_is_refused(tmp_path):
    (tmp_path / "scheme.csv").write_text("code,name,level\nA,a," + "9" * 5000)
    with pytest.raises(fenlei.InputError, match="row 1: the level"):
        fenlei.train(["a", "b"], ["A", "B"], taxonomy="clc", scheme=tmp_path / "scheme.csv")


def test_a_long_run_of_spaces_in_a_class_number_is_refused_at_once():
    with pytest.raises(fenlei.InputError, match="500"):
        Taxonomy("clc").labels("TP" + " " * 500_000 + "3")
