import os
import pickle
import random
import tarfile

import pytest
from documents import STORY, lay_out, notes_of, pdf_of, rows_of, word_of

import fenlei
from fenlei.core.errors import InputError
from fenlei.core.options import ReadOptions
from fenlei.core.records import MAX_DOCUMENT_BYTES
from fenlei.features.schema.sniffer import Expected, TableSniffer
from fenlei.formats.documents import folder
from fenlei.formats.documents.text import document_text

PREDICTING = ("text", "label")
POSIX_ONLY = pytest.mark.skipif(os.name == "nt", reason="Windows cannot make such files")


def cells(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


SNIFFER = TableSniffer(ReadOptions(), Expected())


def test_sub_folders_are_classes_and_every_kind_of_document_is_read(tmp_path):
    files = {
        "文化/图书/a.txt": STORY[0].encode("gb18030"),
        "文化/b.HTML": f"<p>{STORY[1]}</p>",
        "体育/c.pdf": pdf_of("足球比赛"),
        "体育/d.docx": word_of("篮球联赛"),
        "体育/49960": "no extension",
        "top.txt": STORY[2].encode("utf-16"),
    }
    assert cells(rows_of(lay_out(tmp_path, files)), "name", "label", "text", "problem") == [
        ("top.txt", "", STORY[2], None),
        ("体育/49960", "体育", "no extension", None),
        ("体育/c.pdf", "体育", "足球比赛", None),
        ("体育/d.docx", "体育", "篮球联赛", None),
        ("文化/b.HTML", "文化", STORY[1], None),
        ("文化/图书/a.txt", "文化/图书", STORY[0], None),
    ]


@POSIX_ONLY
def test_hidden_and_system_files_are_passed_over_and_counted(tmp_path):
    junk = [".DS_Store", "a/._1.txt", "a/Thumbs.db", "a/~$1.docx", "a/1.txt~", "__MACOSX/a/1.txt", ".git/config"]
    others = ["a/1.jpg", "a/2.JPG", "a/页_files/frame.html", "README.md", "list.csv"]
    lay_out(tmp_path, dict.fromkeys([*junk, *others, "a/1.txt", "a/页.html"], "text"))
    os.mkfifo(tmp_path / "a" / "pipe.txt")
    assert [row["name"] for row in rows_of(tmp_path)] == ["a/1.txt", "a/页.html"]
    notes = notes_of(tmp_path)
    for count in ("hidden and system files: 7", ".jpg files: 2", "pictures: 1", "devices: 1", "the documents: 1"):
        assert count in notes


@POSIX_ONLY
def test_links_are_followed_but_nothing_is_read_twice(tmp_path):
    lay_out(tmp_path, {"data/z/1.txt": "one", "elsewhere/2.txt": "two", "private.txt": "above"})
    data = tmp_path / "data"
    links = {"a": "z", "b": "../elsewhere", "z/loop": "..", "z/up": "../..", "z/gone.txt": "none", "z/me.txt": "me.txt"}
    for name, target in links.items():
        (data / name).symlink_to(target)
    rows = rows_of(data)
    assert cells(rows, "name", "text") == [("b/2.txt", "two"), ("z/1.txt", "one"), ("z/gone.txt", ""), ("z/me.txt", "")]
    assert [bool(row["problem"]) for row in rows] == [False, False, True, True]
    assert "already read: 3" in notes_of(data)


@POSIX_ONLY
def test_odd_names(tmp_path):
    names = ["001/=1+1.txt", "1/a\nb.txt", "a b/-x .txt", "v1.2/report.2024"]
    assert [row["name"] for row in rows_of(lay_out(tmp_path, dict.fromkeys(names, "x")))] == names


def test_names_left_in_gbk_by_an_archive_are_decoded(tmp_path):
    names = ["体育/足球新闻.txt", "财经/股票市场.txt"]
    try:
        lay_out(tmp_path, {os.fsdecode(name.encode("gbk")): "x" for name in names})
    except (OSError, UnicodeError):
        pytest.skip("this file system takes only UTF-8 names")
    assert cells(rows_of(tmp_path), "name", "label") == [(name, name[:2]) for name in names]


def test_an_unreadable_document_gets_its_own_row(tmp_path):
    reasons = {"1.pdf": "not a PDF", "2.docx": "not a Word", "3.doc": "save it as .docx", "4.txt": "larger than"}
    lay_out(tmp_path / "a", dict.fromkeys(reasons, "junk") | {"5.txt": "sound", "6.txt": ""})
    os.truncate(tmp_path / "a" / "4.txt", MAX_DOCUMENT_BYTES + 1)
    *bad, sound, empty = rows_of(tmp_path)
    for row, reason in zip(bad, reasons.values(), strict=True):
        assert reason in row["problem"] and row["text"] == ""
    assert cells([sound, empty], "text", "problem") == [("sound", None), ("", None)]


def test_many_files_come_in_order_and_parts_hold_the_same_rows(tmp_path, monkeypatch):
    files = {f"{number % 3}/{number:04}.txt": f"第{number}号文件" for number in range(4500)}
    lay_out(tmp_path, files)
    assert cells(rows_of(tmp_path), "name", "text") == sorted(files.items())
    monkeypatch.setattr(folder, "PART_BYTES", 4 << 20)
    monkeypatch.chdir(tmp_path.parent)
    parts = pickle.loads(pickle.dumps(folder.parts(type(tmp_path)(tmp_path.name), ReadOptions(), SNIFFER)))
    assert list(map(repr, parts)) == list(
        map(repr, folder.parts(type(tmp_path)(tmp_path.name), ReadOptions(), SNIFFER))
    )
    assert len(set(map(repr, parts))) == len(parts) == 3
    monkeypatch.chdir("/")
    for _ in range(2):
        texts = [text for part in parts for records in part for text in records.table["text"].to_pylist()]
        assert texts == [files[name] for name in sorted(files)]
    assert [file for part in parts for file in part.files] == [tmp_path / name for name in sorted(files)]


def test_a_folder_of_tables_is_one_corpus(tmp_path):
    files = {"part-0.csv": "text,label\n甲,a\n", "part-1.jsonl": '{"text": "乙", "label": "b"}\n', "_SUCCESS": ""}
    assert cells(rows_of(lay_out(tmp_path, files | {"README.txt": "x"})), "text", "label") == [("甲", "a"), ("乙", "b")]


def test_a_class_folder_labels_the_tables_in_it(tmp_path):
    files = {"a/1.jsonl": '{"text": "甲"}\n', "a/2.jsonl": '{"text": "乙"}\n', "b/1.jsonl": '{"text": "丙"}\n'}
    model = fenlei.train(lay_out(tmp_path, files))
    assert model.predict(["乙", "丙"]).predicted == ["a", "b"]
    assert [part.files for part in folder.parts(tmp_path, ReadOptions(), SNIFFER)] == [
        [tmp_path / name] for name in files
    ]


def test_text_files_at_the_top_are_classes_in_training_and_documents_later(tmp_path):
    lay_out(tmp_path, {"pos.txt": "房间很干净\n服务非常好\n早餐很丰富\n", "neg.txt": "隔音太差了\n空调是坏的\n"})
    model = fenlei.train(tmp_path)
    assert (model.classes, model.summary["rows"]) == (("neg", "pos"), 5)
    assert "Each line" in " ".join(model.summary["notes"])
    assert [answer.id for answer in model.predict(tmp_path)] == ["neg.txt", "pos.txt"]
    assert "by the line" in notes_of(tmp_path, model.columns.names)
    assert model.predict(tmp_path, label="file name").predicted == ["neg"] * 2 + ["pos"] * 3


@pytest.mark.parametrize(
    "files, message",
    [({"a.txt": "x", "b.csv": "text\nx\n"}, r"both documents \(a.txt\) and tables \(b.csv\)"), ({"a.png": ""}, ".png")],
)
def test_a_folder_that_is_ambiguous_or_empty_says_so(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        rows_of(lay_out(tmp_path, files), PREDICTING)


def test_training_leaves_out_a_bad_file_and_predicting_gives_it_a_row(tmp_path, news):
    texts, labels = news(30)
    files = {f"{label}/{number}.txt": text for number, (text, label) in enumerate(zip(texts, labels, strict=True))}
    model = fenlei.train(lay_out(tmp_path / "train", files | {"体育/bad.pdf": "junk"}))
    assert model.summary["left_out"]["unreadable"]["rows"] == 1
    new = lay_out(tmp_path / "new", {"a.html": "<p></p>", "b.pdf": "junk", "c.docx": word_of("股票基金上涨")})
    empty, bad, sound = model.predict(new)
    assert (empty.status, empty.problem, bad.status, sound.predicted) == ("no-evidence", None, "no-evidence", "财经")
    assert (bad.id, "damaged" in bad.problem) == ("b.pdf", True)


def test_sogou_as_saved(shared, tmp_path):
    with tarfile.open(shared / "as-saved" / "sogou-folders.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    rows = rows_of(tmp_path)
    assert (len(rows), len({row["label"] for row in rows})) == (360, 9)
    assert not any(row["problem"] or "\0" in row["text"] for row in rows)
    assert sum("的" in row["text"] for row in rows) > 340


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_any_mixture_of_chinese_and_ascii_is_decoded(encoding):
    for seed in range(100):
        text = "".join(random.Random(seed).choices([*STORY, "GDP", "a", "2024", " "], k=seed % 30)) + STORY[0]
        assert document_text(text.encode(encoding), None)[0] == text


@pytest.mark.parametrize("first", ["utf-8", "utf-8-sig", "gb18030"])
@pytest.mark.parametrize("odd", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_one_file_may_differ_in_encoding_from_its_neighbours(tmp_path, first, odd):
    encodings = [first] * 40 + [odd]
    lay_out(tmp_path, {f"a/{at:02}.txt": STORY[at % 3].encode(name) for at, name in enumerate(encodings)})
    assert [row["text"] for row in rows_of(tmp_path)] == [STORY[at % 3] for at in range(41)]
