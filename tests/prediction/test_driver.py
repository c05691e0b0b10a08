import json

import numpy as np
import pytest

import fenlei


@pytest.fixture(scope="module")
def model(news):
    return fenlei.train(*news(300, noise=0.6), precision=0.9)


def test_a_folder_holds_what_a_file_does(model, news, write_jsonl, tmp_path):
    data = write_jsonl("new.jsonl", text=news(50, 1)[0])
    one, parts = (fenlei.predict(model, data, tmp_path / name) for name in ("out.jsonl", "parts"))
    assert one.counts == parts.counts and one.rows == 50
    written = (tmp_path / "out.jsonl").read_text("utf-8")
    assert written == (tmp_path / "parts/part-00000.jsonl").read_text("utf-8")
    assert [json.loads(line)["predicted"] for line in written.splitlines()] == model.predict(data).predicted


def test_the_review_queue_holds_the_unsure_rows_and_a_random_sample(model, news):
    texts = news(2000, 2, noise=0.6)[0]
    unsure = {texts[int(answer.id) - 1] for answer in model.predict(texts) if answer.status != "accepted"}
    queue = fenlei.review_queue(model, texts)
    assert unsure and unsure <= set(queue.table["text"].to_pylist())
    random = np.array([reason.startswith("random") for reason in queue.table["sampling"].to_pylist()])
    assert random[:100].tolist() == [False, True] * 50
    assert (np.diff(queue.answers.confidence[~random]) <= 0).all()
    accepted = np.mean([answer.status == "accepted" for answer in queue.answers.take(np.flatnonzero(random))])
    assert accepted == pytest.approx(1 - len(unsure) / len(texts), abs=0.07)


def test_a_folder_needs_files(model, tmp_path):
    with pytest.raises(fenlei.InputError, match="takes files"):
        fenlei.predict(model, ["足球比赛"], tmp_path / "parts")
