"""Rows that come back from review are trained on, and only those that stand for the whole set the estimates."""

import pytest

import fenlei


@pytest.fixture
def first(news, write_jsonl):
    texts, labels = news(300, noise=0.5)
    return write_jsonl("first.jsonl", text=texts, label=labels)


@pytest.fixture
def pile(news, first):
    """A review file's rows, each with its true label."""
    texts, labels = news(1500, seed=1, noise=0.5)
    queue = fenlei.review_queue(fenlei.train(first, precision=0.9), {"text": texts, "label": labels})
    answers = ({"predicted": answer.predicted, "status": answer.status} for answer in queue.answers)
    return [row | answer for row, answer in zip(queue.table.to_pylist(), answers, strict=True)]


@pytest.fixture
def train_with(first, write_jsonl):
    def train(rows):
        path = write_jsonl("pile.jsonl", **{name: [row[name] for row in rows] for name in rows[0]})
        summary = fenlei.train([first, path], precision=0.9).summary
        return summary["rows"], summary["validation"]["rows"]

    return train


def test_only_the_random_rows_join_the_estimate(pile, train_with):
    assert train_with(pile[:200]) == (500, 400)


def test_a_few_skipped_rows_and_another_order_do_no_harm(pile, train_with):
    assert train_with([row for at, row in enumerate(pile[:200]) if at not in (51, 101)][::-1]) == (498, 398)


def test_random_rows_that_a_person_chose_among_do_not_stand_for_the_whole(pile, train_with):
    wrong = [row for row in pile if row["predicted"] != row["label"]]
    rows, estimated = train_with(wrong)
    assert rows == 300 + len(wrong) and estimated <= 303


def test_an_unmarked_file_counts_only_if_it_is_a_whole_run(pile, train_with):
    unmarked = [{name: cell for name, cell in row.items() if name != "sampling"} for row in pile[:200]]
    assert train_with(unmarked) == (500, 500)
    assert train_with([row for row in unmarked if row["status"] == "review"])[1] == 300
    assert train_with([row | {"label": ""} if at % 2 else row for at, row in enumerate(unmarked)]) == (400, 300)


@pytest.mark.parametrize("kind", ["texts", "table"])
def test_an_audits_rows_replace_their_originals_with_no_ids(cli, news, write_jsonl, tmp_path, kind):
    texts, labels = news(150, noise=0)
    flipped = ["财经" if row % 21 == 0 else label for row, label in enumerate(labels)]
    columns = {"text": texts} if kind == "texts" else {"kind": [label[0] for label in labels], "size": [1, 2] * 75}
    data = write_jsonl("a.jsonl", **columns, label=flipped)
    cli("audit", data, "-o", "doubtful.csv")
    doubtful = tmp_path / "doubtful.csv"
    header, *rows = doubtful.read_text("utf-8-sig").splitlines()
    assert len(rows) == 8
    doubtful.write_text("\n".join([header, *(row.replace("财经", "体育", 1) for row in rows)]), "utf-8")
    found = fenlei.inspect([data, doubtful])
    assert found["classes"] == {"体育": 50, "财经": 50, "科技": 50}
    assert fenlei.train([data, doubtful]).summary["validation"]["rows"] == 150
