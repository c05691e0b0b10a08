import io
import shutil
import struct
import sys
import tarfile
import tempfile
import zipfile
import zlib

import pytest
from documents import lay_out, rows_of

import fenlei
from fenlei.core.options import ReadOptions
from fenlei.features.schema import sniffer
from fenlei.formats import streams
from fenlei.formats.documents.names import allowed_name

FILES = {"网络/1.txt": "宽带无法上网，报修三天了", "网络/2.txt": "信号很差", "资费/3.txt": "话费多扣了五十元"}


@pytest.mark.parametrize("kind", ["zip", "gztar", "tar"])
def test_an_archive_gives_the_same_answers_as_its_folder(tmp_path, kind):
    for name, text in FILES.items():
        (tmp_path / "news" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "news" / name).write_text(text, "utf-8")
    archive = shutil.make_archive(tmp_path / "packed", kind, tmp_path, "news")
    model = fenlei.train(archive)
    assert model.summary["read"][0]["source"] == archive
    assert list(model.predict(archive)) == list(fenlei.train(tmp_path / "news").predict(tmp_path / "news"))


def test_a_zip_from_windows_that_has_each_name_in_gbk_and_in_unicode(tmp_path):
    names = {"宽带网络/无法上网.txt": "宽带断了", "资费问题/多扣话费.txt": "话费多扣了"}
    stand_ins = {name: str(at) * len(name.encode("gbk")) for at, name in enumerate(names)}  # zipfile writes no GBK
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        for name, text in names.items():
            member, unicode = zipfile.ZipInfo(stand_ins[name]), name.encode()
            member.extra = struct.pack("<HHBL", 0x7075, 5 + len(unicode), 1, zlib.crc32(name.encode("gbk"))) + unicode
            archive.writestr(member, text)
    for name, stand_in in stand_ins.items():
        path.write_bytes(path.read_bytes().replace(stand_in.encode(), name.encode("gbk")))
    assert [answer.id for answer in fenlei.train(path).predict(path)] == list(names)


def test_names_cannot_leave_the_archive(tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.addfile(tarfile.TarInfo("../out.txt"), io.BytesIO())
    with pytest.raises(fenlei.InputError, match="points outside"):
        fenlei.train(tmp_path / "a.tar")


def test_an_archive_that_swells_or_is_cut_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "FREE_EXPANSION_BYTES", 1 << 20)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/1.txt", "a" * (4 << 20))
    with pytest.raises(fenlei.InputError, match="expands"):
        fenlei.train(tmp_path / "a.zip")
    (tmp_path / "b.zip").write_bytes((tmp_path / "a.zip").read_bytes()[:-30])
    with pytest.raises(fenlei.InputError, match="damaged"):
        fenlei.train(tmp_path / "b.zip")


def test_the_saved_folders_train_as_they_are(shared):
    model = fenlei.train(shared / "as-saved/sogou-folders.tar.gz")
    assert (model.summary["rows"], len(model.classes)) == (360, 9)


def packed(path, members):
    """Names are bytes, as an archive from any system may hold them."""
    if path.suffix == ".tar":
        with tarfile.open(path, "w", format=tarfile.GNU_FORMAT, encoding="latin-1") as archive:
            for name, text in members.items():
                member = tarfile.TarInfo(name.decode("latin-1"))
                member.size = len(text.encode())
                archive.addfile(member, io.BytesIO(text.encode()))
        return path
    stand_ins = {name: chr(ord("P") + at) * len(name) for at, name in enumerate(members)}
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(stand_ins[name], text)
    for name, stand_in in stand_ins.items():
        path.write_bytes(path.read_bytes().replace(stand_in.encode(), name))
    return path


@pytest.mark.parametrize("suffix", [".zip", ".tar"])
def test_members_whose_names_no_file_could_have(tmp_path, monkeypatch, suffix):
    scratch = lay_out(tmp_path, {"scratch/.keep": ""}) / "scratch"
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    names = ["A.txt", "D:/b.txt", "a.txt", "a.txt/con.txt", "k/" + "n" * 300 + ".txt", "k/what?.txt", "k/x\\y.txt"]
    path = packed(tmp_path / f"a{suffix}", {name.encode(): name.lower() * at for at, name in enumerate(names)})
    rows = {}
    for records in sniffer.read(path, ReadOptions()):
        assert [file.name for file in scratch.glob("fenlei-*/*")] == ["members"]
        rows |= dict(zip(records.names, records.table["text"].to_pylist(), strict=True))
    plain = [name.removeprefix("D:/").replace("\\", "/") for name in names]
    assert list(rows.items()) == sorted((plain[at], name.lower() * at) for at, name in enumerate(names))


@pytest.mark.parametrize("suffix", [".zip", ".tar"])
def test_gbk_names_in_which_half_a_character_is_a_backslash(tmp_path, suffix):
    names = ["宽带网络\\无法上网.txt", "资费问题\\誠信经营.txt"]
    path = packed(tmp_path / f"a{suffix}", {name.encode("gbk"): "x" for name in names})
    assert [row["name"] for row in rows_of(path)] == [name.replace("\\", "/") for name in names]


def test_tables_in_an_archive_keep_their_names_and_places(tmp_path):
    members = {
        b"all/x/A.csv": "text\n甲\n",
        b"all/x/a.csv": "text\n乙\n",
        b"all/.git/a.csv": "",
        b"all/y/a.csv": "text\n丙\n",
    }
    path = packed(tmp_path / "a.zip", members)
    found = list(sniffer.read(path, ReadOptions()))
    assert [(records.source, records.file_class, records.table["text"][0].as_py()) for records in found] == [
        (f"{path}/x/A.csv", "x", "甲"),
        (f"{path}/x/a.csv", "x", "乙"),
        (f"{path}/y/a.csv", "y", "丙"),
    ]
    assert "hidden and system files: 1" in " ".join(map(str, found[0].notes))
    with pytest.raises(fenlei.InputError, match=r"b\.zip/empty\.csv holds no rows"):
        rows_of(packed(tmp_path / "b.zip", {b"empty.csv": ""}))


def test_a_copy_of_a_table_has_a_name_that_windows_allows(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        allowed = [allowed_name(name) for name in ("a:b?.csv", "CON.csv", "console.csv")]
    assert allowed == ["a_b_.csv", "_CON.csv", "console.csv"]


def test_a_question_about_a_packed_table_keeps_its_choices(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.json", '{"train": [{"text": "a"}], "test": [{"text": "b"}]}')
    with pytest.raises(fenlei.InputError) as raised:
        rows_of(tmp_path / "a.zip")
    assert raised.value.question.choices == ["train", "test"]
