import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import fenlei
from fenlei.store import container

RELEASED = Path(__file__).parents[1] / "released"


def expectations():
    return [pytest.param(path, id=f"{path.parent.name}/{path.stem}") for path in sorted(RELEASED.glob("*/*.json"))]


@pytest.mark.parametrize("path", expectations())
def test_released_files_give_the_answers_that_they_gave(path, monkeypatch):
    if "encoder" in path.stem:
        pytest.importorskip("onnxruntime")
        monkeypatch.setenv("FENLEI_ENCODER_PATH", str(path.with_name("encoder")))
    expected, loaded = json.loads(path.read_text("utf-8")), fenlei.load(path.with_suffix(".fenlei"))
    if "query" in expected:
        hits = loaded.search(expected["query"])
        assert {hit.id: hit.score for hit in hits} == pytest.approx(expected["hits"], abs=1e-3)
        return
    for answer, then in zip(loaded.predict(expected["input"], explain=True), expected["answers"], strict=True):
        assert (answer.predicted, answer.status) == (then["predicted"], then["status"])
        assert answer.reason == then.get("reason", answer.reason)
        probabilities = [candidate.probability for candidate in answer.candidates]
        assert probabilities == pytest.approx([candidate["probability"] for candidate in then["candidates"]], abs=2e-4)


@pytest.fixture
def saved(news, tmp_path):
    fenlei.train(*news()).save(tmp_path / "m")
    return tmp_path / "m"


@pytest.mark.parametrize(
    "options", [{}, {"weighting": "tfidf", "select": "gain:40"}, {"weighting": "counts", "max_terms": 90}]
)
def test_a_new_process_gives_identical_scores(news, tmp_path, options):
    model, texts = fenlei.train(*news(), **options), news(20, seed=1)[0]
    model.save(tmp_path / "m")
    program = "import fenlei, sys; print(fenlei.load(sys.argv[1]).predict(sys.argv[2:]).probabilities.tolist())"
    printed = subprocess.check_output([sys.executable, "-c", program, tmp_path / "m", *texts])
    assert json.loads(printed) == model.predict(texts).probabilities.tolist()


@pytest.mark.parametrize("method", ["svm", "knn"])
def test_the_file_holds_no_text_and_no_path(write_jsonl, tmp_path, method):
    data = write_jsonl(
        "secret-name.jsonl", text=["宽带无法上网 my secret pass phrase", "话费多扣了"], label=["网络", "资费"]
    )
    fenlei.train(data, method=method).save(tmp_path / "m")
    content = (tmp_path / "m").read_bytes()
    assert not [text for text in ("宽带无", "secret pass phrase", "secret-name") if text.encode() in content]


def test_any_changed_or_missing_byte_is_noticed(saved):
    content, random = saved.read_bytes(), np.random.default_rng(0)
    for at in [*random.integers(len(content), size=150), *range(0, 600, 7)]:
        for damaged in content[:at], content[:at] + bytes([content[at] ^ 0x10]) + content[at + 1 :]:
            saved.write_bytes(damaged)
            with pytest.raises(fenlei.InputError, match=r"damaged|Upgrade"):
                fenlei.load(saved)


def test_a_newer_format_is_refused(saved, cli):
    save_file(load_file(saved), saved, {"fenlei": f"{container.FORMAT_VERSION + 1} model 0"})
    assert "Upgrade fenlei" in cli("show", saved, status=2).stderr


@pytest.mark.parametrize("value", [b"%d" % 10**30, b"true"])
def test_a_number_that_no_kernel_takes_is_damage(saved, value):
    arrays = load_file(saved)
    manifest = re.sub(rb'"short": \d+', b'"short": %b' % value, arrays["manifest"].tobytes())
    arrays["manifest"] = np.frombuffer(manifest, np.uint8)
    save_file(arrays, saved, {"fenlei": f"2 model {container._checksum(arrays)}"})
    with pytest.raises(fenlei.InputError, match="damaged"):
        fenlei.load(saved)


def mutations(arrays, random):
    """Files with a right checksum and one wrong part, as a faulty writer would make them."""
    while True:
        name = random.choice(list(arrays) + ["manifest"] * len(arrays))
        array = arrays[name].copy()
        if name == "manifest":
            root = node = json.loads(array.tobytes())
            while True:
                key = random.choice(list(node)) if isinstance(node, dict) else int(random.integers(len(node)))
                if not (isinstance(node[key], dict | list) and node[key]) or random.random() < 0.2:
                    break
                node = node[key]
            node[key] = [None, -1, 0, 10**9, 0.5, "x", [], True, {"array": "0"}, {"array": "3"}][random.integers(10)]
            array = np.frombuffer(json.dumps(root).encode(), np.uint8)
        elif array.size and random.random() < 0.6:
            array.reshape(-1).view(np.uint8)[random.integers(array.nbytes)] = random.choice([0, 1, 127, 128, 255])
        else:
            array = [array[1:], array.astype(np.int16), array.reshape(1, -1)][random.integers(3)]
        yield arrays | {name: np.ascontiguousarray(array)}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "path",
    [path for path in sorted(RELEASED.glob("*/*.json")) if not re.search("index|encoder", path.stem)],
    ids=lambda path: path.stem,
)
def test_a_file_that_loads_is_safe_to_use(path, tmp_path, rounds=150):
    rows, refused = json.loads(path.read_text("utf-8"))["input"], 0
    changed = mutations(load_file(path.with_suffix(".fenlei")), np.random.default_rng(rounds))
    for _, arrays in zip(range(rounds), changed, strict=False):
        save_file(arrays, tmp_path / "m", {"fenlei": f"1 model {container._checksum(arrays)}"})
        try:
            assert len(list(fenlei.load(tmp_path / "m").predict(rows, explain=True))) == len(rows)
        except fenlei.InputError:
            refused += 1
    assert refused > rounds / 3
