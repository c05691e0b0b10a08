"""The secrets in training rows are sought in the saved bytes, the reports and the server's answers."""

import json

import numpy as np
import pytest

import fenlei

ROWS = 120
PHONES = [f"139{number}" for number in np.random.default_rng(0).integers(10**7, 10**8, ROWS)]
LANDLINES = [f"6{phone[4:]}" for phone in PHONES[:10]]
CARDS = [f"11010119900307{number}" for number in range(4100, 4100 + ROWS)]
MAILS = [f"zhangsanfeng{row}@secretmail.example" for row in range(ROWS)]
NAMES = [surname + given for surname in "王李张刘陈" for given in ("淑芬", "建国", "秀英", "志强")]
SECRETS = [*PHONES, *(phone[3:] for phone in PHONES), *CARDS, "zhangsanfeng", "secretmail", "private-"]


def leaked(content, secrets=SECRETS):
    """In UTF-8, or escaped as JSON in a model's manifest."""
    content = content if isinstance(content, bytes) else str(content).encode()
    return [secret for secret in secrets if secret.encode() in content or json.dumps(secret)[1:-1].encode() in content]


@pytest.fixture(scope="module")
def complaints(news):
    texts, labels = news(ROWS, noise=0.8)
    return [
        {"id": f"private-{row}", "text": f"{phone}，{card}，{mail}，{text}", "label": label}
        for row, (text, label, phone, card, mail) in enumerate(zip(texts, labels, PHONES, CARDS, MAILS, strict=True))
    ]


def customers(column, values):
    """The class follows from the customer, and the city is no secret."""
    return [
        {column: values[row % len(values)], "城市": ["北京", "上海", "郑州"][row % 3], "label": "甲乙"[row % 2]}
        for row in range(ROWS)
    ]


def saved(model, folder):
    model.save(folder / "m.fenlei")
    return (folder / "m.fenlei").read_bytes()


def client(folder):
    testclient = pytest.importorskip("fastapi.testclient")
    from fenlei.server import create_app

    return testclient.TestClient(create_app([folder / "m.fenlei"]), base_url="http://127.0.0.1")


@pytest.mark.parametrize("method", ["svm", "bayes", "rocchio", "knn", "cart", "forest"])
def test_a_model_holds_and_serves_no_number_address_or_id(complaints, method, tmp_path):
    model = fenlei.train(complaints, method=method)
    assert leaked(saved(model, tmp_path)) == []
    assert leaked(model.describe(top=1000)) == []
    answer = client(tmp_path).post("/api/models/m/classify", json={"text": complaints[0]["text"], "explain": True})
    assert answer.json()["explanation"]
    assert leaked(answer.content) == []


def test_other_numbers_give_the_very_same_file(complaints, tmp_path):
    others = [row | {"text": row["text"].replace("139", "158").replace("zhang", "huang")} for row in complaints]
    assert saved(fenlei.train(complaints), tmp_path) == saved(fenlei.train(others), tmp_path)


def test_file_names_are_kept_only_with_the_examples(complaints, tmp_path):
    for row in complaints[:30]:
        (tmp_path / "letters" / row["label"]).mkdir(parents=True, exist_ok=True)
        (tmp_path / "letters" / row["label"] / f"{row['id']}.txt").write_text(row["text"], "utf-8")
    assert leaked(saved(fenlei.train(tmp_path / "letters", method="knn"), tmp_path)) == []
    kept = fenlei.train(tmp_path / "letters", method="knn", keep_examples=True)
    assert leaked(saved(kept, tmp_path)) == ["private-"]


@pytest.mark.parametrize(
    ("column", "values", "method"),
    [
        ("客户姓名", NAMES, "bayes"),
        ("c1", NAMES, "c45"),
        ("Handled by", ["Ann Smith", "Bo Jones", "Cy O'Neil", "Di Brown"], "svm"),
        ("contact", MAILS[:10], "knn"),
        ("c2", [f"{phone[:3]}-{phone[3:]}" for phone in PHONES[:10]], "cart"),
        ("c3", [f"handle_{row}x" for row in range(40)], "bayes"),
    ],
)
def test_a_category_that_names_people_still_decides_but_is_not_kept_or_listed(column, values, method, tmp_path):
    rows = customers(column, values)
    model = fenlei.train(rows, method=method, category=column)
    assert leaked(saved(model, tmp_path), values) == []
    answers = fenlei.load(tmp_path / "m.fenlei").predict(rows, explain=True)
    assert leaked([model.describe(), [answer.explanation for answer in answers]], values) == []
    (listed,) = client(tmp_path).get("/api/models").json()["models"]
    assert (listed["categories"], listed["partly_listed"]) == ({column: [], "城市": ["上海", "北京", "郑州"]}, [column])

    kept = fenlei.train(rows, method=method, category=column, keep_examples=True)
    assert leaked(saved(kept, tmp_path), values) == values
    assert np.array_equal(answers.probabilities, kept.predict(rows).probabilities)


@pytest.mark.parametrize(("column", "numbers"), [("c1", PHONES[:10]), ("Phone", LANDLINES)])
def test_a_column_of_telephone_numbers_is_no_quantity(column, numbers, tmp_path):
    model = fenlei.train(customers(column, list(map(int, numbers))))
    assert model.summary["columns"][column] == "category"
    assert leaked(saved(model, tmp_path), numbers) == []


def test_a_name_in_one_row_leaves_not_even_a_digest(tmp_path):
    def trained(name):
        rows = [*customers("姓名", NAMES), {"姓名": name, "城市": "北京", "label": "甲"}]
        return fenlei.train(rows, method="bayes").vectorizer.categories.values

    assert trained("龚一") == trained("龚二")


def test_evaluations_and_reports_mask_what_they_quote(complaints, tmp_path):
    wrong = [row | {"id": PHONES[at], "label": complaints[at - 1]["label"]} for at, row in enumerate(complaints)]
    model = fenlei.train(complaints)
    evaluation = fenlei.evaluate(model, wrong)
    assert "***，***，***" in str(evaluation["confusions"])
    assert leaked(evaluation) == []
    assert leaked(fenlei.compare(wrong, method=["rocchio", "bayes"])) == []

    table = customers("客户姓名", NAMES)
    evaluation = fenlei.evaluate(fenlei.train(table, method="bayes"), [row | {"label": "甲"} for row in table])
    assert "客户姓名 = ***; 城市 = " in str(evaluation["confusions"])
    assert leaked(evaluation, NAMES) == []


def test_the_report_file_masks_them_too(complaints, cli, write_jsonl, tmp_path):
    saved(fenlei.train(complaints), tmp_path)
    texts, labels = [row["text"] for row in complaints], [row["label"] for row in reversed(complaints)]
    printed = cli("evaluate", "m.fenlei", write_jsonl("a.jsonl", text=texts, label=labels), "--report", "r.html").stdout
    report = (tmp_path / "r.html").read_text("utf-8")
    assert "***，***，***" in report
    assert leaked(report + printed) == []


def test_an_index_still_finds_a_number_and_an_address(complaints, tmp_path):
    saved(fenlei.index(complaints), tmp_path)
    index = fenlei.load(tmp_path / "m.fenlei")
    for query in PHONES[7], CARDS[7], MAILS[7]:
        hit = index.search(query)[0]
        assert (hit.id, query in hit.snippet) == ("private-7", True)
    assert PHONES[7] in index.search("", relevant="private-7").query


def test_kept_examples_hold_no_text_of_validation_rows(news):
    texts, labels = news(60)
    model = fenlei.train(texts[:40], labels[:40], validation=(texts[40:], labels[40:]), keep_examples=True)
    assert set(model.titles) == {*texts[:40], ""}


def test_a_title_shows_no_part_of_an_address_that_its_cut_would_split():
    text = f"{'a' * 55}@example.org {'b' * 25}@example.org zhangsan.private@example.org"
    assert not any("zhang" in title for title in fenlei.train([text, "宽带"], ["A", "B"], keep_examples=True).titles)
