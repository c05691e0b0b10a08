import io
import shutil
import struct
import tarfile
import zipfile
import zlib

import pytest

import fenlei
from fenlei.formats import streams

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
