import gzip
import io
import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pymarc
import pytest
from documents import lay_out, rows_of

import fenlei
from fenlei import formats
from fenlei.core.errors import InputError
from fenlei.core.options import ReadOptions
from fenlei.core.predictions import ACCEPTED, REVIEW, Predictions
from fenlei.core.write_options import WriteOptions
from fenlei.features.schema import sniffer
from fenlei.formats import streams

SAMPLES = Path(__file__).parents[1] / "samples"
CN, US = "00000nam0 2200000   450 ", "00000nam  2200000   4500"


def iso(*lines, leader=CN, encoding="utf-8"):
    """A record from lines such as `200 1 $a红楼梦`, built without the code under test."""
    fields = [line[4:].replace("$", "\x1f").encode(encoding) + b"\x1e" for line in lines]
    starts = np.cumsum([0, *map(len, fields)])
    directory = "".join(f"{line[:3]}{len(fields[at]):04}{starts[at]:05}" for at, line in enumerate(lines))
    base = 25 + len(directory)
    head = f"{base + starts[-1] + 1:05}{leader[5:12]}{base:05}{leader[17:]}{directory}\x1e"
    return head.encode() + b"".join(fields) + b"\x1d"


def xml(*records, prefix="", encoding="utf-8"):
    parsed = (pymarc.Record(record, force_utf8=True) for record in records)
    body = "\n".join(pymarc.record_to_xml(record).decode() for record in parsed)
    text = f'<collection xmlns{prefix and ":" + prefix}="{pymarc.MARC_XML_NS}">\n{body}\n</collection>\n'
    text = re.sub(
        r"&#(\d+);", lambda match: chr(int(match[1])), re.sub("</?", rf"\g<0>{prefix and prefix + ':'}", text)
    )
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{text}'.encode(encoding)


def read(tmp_path, content, name="in.mrc", **options):
    return rows_of(lay_out(tmp_path, {name: content}) / name, **options)


def rewritten(tmp_path, content, name="in.mrc", output="out.mrc", scheme="clc", number="I242.4", status=ACCEPTED):
    def answers(count):
        ones = np.ones((count, 1))
        return Predictions(
            [number], 0 * ones.astype(int), 0.9 * ones, ones > 0, 0.9 * ones[:, 0], np.full(count, status)
        )

    batches = sniffer.read(lay_out(tmp_path, {name: content}) / name, ReadOptions(), ["text"])
    formats.write(
        ((records, answers(len(records))) for records in batches), tmp_path / output, WriteOptions(scheme=scheme)
    )
    return (tmp_path / output).read_bytes()


NOVEL = ("001 b1", "200 1 $a红楼梦", "690   $aI242.4")
NEW = ("001 b2", "200 1 $a三国演义$9san guo yan yi", "606 0 $a章回小说$y中国", "905   $dI242.4$e7")


@pytest.mark.parametrize("leader", [CN, US, US.replace("nam  ", "nam a")])
@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_gbk_and_utf8_give_the_same_record_whatever_is_declared(tmp_path, encoding, leader):
    (row,) = read(tmp_path, iso(*NOVEL, encoding=encoding, leader=leader))
    assert (row["id"], row["text"], row["clc"], row["problem"]) == ("b1", "红楼梦", "I242.4", None)


def test_an_export_that_mixes_encodings_with_line_ends_between_records(tmp_path):
    content = b"\xef\xbb\xbf" + b"\r\n".join(iso(*NEW, encoding=name) for name in ("utf-8", "gbk") * 2) + b"\r\n\x1a"
    assert [row["text"] for row in read(tmp_path, content)] == ["三国演义\n章回小说 中国"] * 4


def test_marc8(tmp_path):
    titles = ("245 10$aLes mis\xe2erables", "245 10$a\x1b\x00\x31!0!\x1b(B")
    records = [iso(title, leader=US, encoding="latin-1").replace(b"\x1b\0", b"\x1b$") for title in titles]
    assert [row["text"] for row in read(tmp_path, b"".join(records))] == ["Les misérables", "一"]


def test_marc21_columns_hold_no_call_numbers(tmp_path):
    fields = (
        *(
            "050  4$aPL2727$b.S2",
            "082 04$a895.1/348$223",
            "084   $aI242.4$2clc",
            "084   $aI207$2clc",
            "084   $aEG$2rvk",
        ),
        *("245 10$6880-01$aHong lou meng :$bxiao shuo /$cCao", "520   $aA family.", "650  0$aLove$zChina$2lcsh"),
        *("690   $aLocal", "852   $hI242.4", "880 10$6245-01$a红楼梦", "880   $6852-02$a索书号"),
    )
    (row,) = read(tmp_path, iso(*fields, leader=US))
    assert row["text"] == "Hong lou meng : xiao shuo /\nA family.\nLove China\n红楼梦"
    assert (row["id"], row["clc"], row["ddc"], row["lcc"]) == ("1", "I242.4;I207", "895.1/348", "PL2727")


def test_the_label_is_the_first_scheme_that_the_file_has(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "BATCH_BYTES", 100)
    lay_out(tmp_path, {"a.mrc": iso(*NEW) * 3 + iso("200 1 $a书", "676   $a895", "680   $aPL")})
    assert all(
        batch.roles == {"text": "text", "ddc": "label"} for batch in sniffer.read(tmp_path / "a.mrc", ReadOptions())
    )


@pytest.mark.parametrize("form", [lambda *records: b"\r\n".join(records), xml])
def test_batches_may_end_anywhere(tmp_path, monkeypatch, form):
    content = form(iso(*NOVEL), iso(*NEW), iso(*NOVEL))
    whole = read(tmp_path, content)
    assert [row["id"] for row in whole] == ["b1", "b2", "b1"]
    assert read(tmp_path, gzip.compress(content), "in.mrc.gz") == whole
    for size in range(1, 120, 3):
        monkeypatch.setattr(streams, "BATCH_BYTES", size)
        assert read(tmp_path, content) == whole


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_cnmarc_comes_back_byte_for_byte_but_for_the_new_number(tmp_path, encoding):
    odd = ("FMT BK", *NEW[:3], "610 $a缺指示符$", NEW[3])
    given = iso(*NOVEL[:2], "690   $aI207", encoding=encoding) + b"\r\n"
    content = given + iso(*odd, encoding=encoding) + b"\r\n"
    assert rewritten(tmp_path, content) == given + iso(*odd[:-1], NOVEL[2], odd[-1], encoding=encoding) + b"\r\n"
    assert rewritten(tmp_path, content, status=REVIEW) == content


@pytest.mark.parametrize("output", ["out.mrc", "out.xml"])
@pytest.mark.parametrize("form", [bytes, xml])
@pytest.mark.parametrize("scheme, tag", [("clc", "084"), ("ddc", "082"), ("lcc", "050")])
def test_marc21_gains_a_number_linked_to_an_883(tmp_path, form, output, scheme, tag):
    old = iso("001 b3", "245 10$a红楼梦 & <注>", "650  0$81\\p$aLove", "999   $ax", leader=US.replace("nam  ", "nam a"))
    written = io.BytesIO(rewritten(tmp_path, form(old), output=output, scheme=scheme))
    (record,) = pymarc.parse_xml_to_array(written) if output == "out.xml" else pymarc.MARCReader(written)
    assert [field.tag for field in record] == ["001", tag, "245", "650", "883", "999"]
    assert record[tag]["8"] == record["883"]["8"] == "2\\p"
    assert (record[tag]["a"], record["883"]["c"], record["883"].indicator1) == ("I242.4", "0.9000", "0")
    assert re.fullmatch(r"\d{8}", record["883"]["d"]) and record["883"]["a"].startswith("fenlei")
    assert rows_of(tmp_path / output)[0][scheme] == ""  # until someone has checked it
    record.remove_fields(tag, "883")
    assert record.as_marc() == old


@pytest.mark.parametrize("prefix, encoding", [("", "utf-8"), ("marc", "gbk")])
def test_marcxml_comes_back_byte_for_byte_but_for_the_new_number(tmp_path, prefix, encoding):
    content = xml(iso(*NOVEL), iso(*NEW), prefix=prefix, encoding=encoding)
    written = rewritten(tmp_path, content, "in.xml", "out.xml", number="I2<&")
    assert re.sub(rb'<[\w:]+ tag="690".*?datafield>', b"", written) == content
    assert [row["clc"] for row in rows_of(tmp_path / "out.xml")] == ["I242.4", "I2<&"]


def test_a_harvest_and_a_lone_record(tmp_path):
    record = pymarc.record_to_xml(pymarc.Record(iso(*NEW), force_utf8=True), namespace=True)
    harvest = b"<OAI-PMH>%s</OAI-PMH>" % (b"<record><header/><metadata>%s</metadata></record>" % record * 2)
    for content, count in (harvest, 2), (record, 1):
        written = pymarc.parse_xml_to_array(io.BytesIO(rewritten(tmp_path, content, "in.xml", "out.xml")))
        assert [(item["200"]["a"], item["690"]["a"]) for item in written] == [("三国演义", "I242.4")] * count


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda raw: b"x" + raw[1:],
        lambda raw: raw[:-9] + raw[-1:],
        lambda raw: raw.replace(b"001000300000", b"001000300001"),
        lambda raw: raw.replace(b"\x1f9san", b"\x1f9\xff\xffn"),
    ],
)
def test_a_damaged_record_is_reported_and_passed_through(tmp_path, spoil, encoding):
    sound, damaged = iso(*NOVEL, encoding=encoding), spoil(iso(*NEW, encoding=encoding))
    first, second, third = read(tmp_path, sound + damaged + sound)
    assert (first["text"], second["text"], second["clc"], third["text"]) == ("红楼梦", "", "", "红楼梦")
    assert second["problem"].startswith("record 2 is damaged")
    assert rewritten(tmp_path, sound + damaged + sound) == sound + damaged + sound
    with pytest.raises(InputError, match="row 2 is damaged"):
        rewritten(tmp_path, sound + damaged, output="out.xml")
    assert not (tmp_path / "out.xml").exists()


@pytest.mark.parametrize("old, new", [(b"san guo", b"a & b"), (b' tag="606"', b""), (b"san guo", b"&bomb;")])
def test_a_damaged_xml_record_spoils_no_other(tmp_path, old, new):
    content = xml(iso(*NOVEL), iso(*NEW), iso(*NOVEL)).replace(old, new)
    assert [bool(row["problem"]) for row in read(tmp_path, content, "in.xml")] == [False, True, False]
    assert rewritten(tmp_path, content, "in.xml", "out.xml") == content


@pytest.mark.parametrize("form", [lambda *records: b"".join(records), xml])
def test_a_file_cut_anywhere_is_reported(tmp_path, form):
    content = form(iso(*NOVEL), iso(*NOVEL), iso(*NEW))
    for length in range(len(content) - 100, len(content) - 3):
        assert "cut off" in read(tmp_path, content[:length])[-1]["problem"]


def test_no_spoiled_byte_loses_a_record(tmp_path):
    content = iso(*NOVEL) + iso(*NEW) + iso(*NOVEL)
    for seed in range(100):
        spoiled, dice = bytearray(content), random.Random(seed)
        spoiled[dice.randrange(len(iso(*NOVEL)), len(content))] = dice.randrange(256)
        assert rewritten(tmp_path, bytes(spoiled), status=REVIEW) == spoiled
        assert rewritten(tmp_path, bytes(spoiled)).count(b"\x1d") == spoiled.count(b"\x1d")


@pytest.mark.parametrize("content", [b"text,label\n", b"<html><p>x</p></html>", b"", "<collection/>".encode("utf-16")])
def test_what_is_not_marc_is_refused(tmp_path, content):
    with pytest.raises(InputError, match=r"in\.mrc .*MARC"):
        read(tmp_path, content)


def test_writing_needs_marc_and_a_scheme(tmp_path):
    with pytest.raises(InputError, match="only from MARC"):
        rewritten(tmp_path, b'{"text": "x"}\n', "in.jsonl")
    with pytest.raises(InputError, match="--taxonomy"):
        rewritten(tmp_path, iso(*NEW), scheme=None)
    with pytest.raises(InputError, match="too long"):
        rewritten(tmp_path, iso(*NEW), number="1" * 10_000)


def test_from_an_export_to_suggested_numbers(tmp_path, news):
    numbers = {"体育": "G8", "财经": "F83", "科技": "TP3"}
    pairs = zip(*news(60), strict=True)
    export = b"".join(iso(f"200 1 $a{text}", f"690   $a{numbers[label]}", encoding="gbk") for text, label in pairs)
    new = iso("200 1 $a今天股票基金已经上涨记者认为投资可能", encoding="gbk") + iso("200 1 $aqzxv")
    lay_out(tmp_path, {"old.mrc": export, "new.mrc": new})
    results = fenlei.train(tmp_path / "old.mrc").stream(tmp_path / "new.mrc", ReadOptions())
    formats.write(results, tmp_path / "out.mrc", WriteOptions(scheme="clc"))
    assert [row["clc"] for row in rows_of(tmp_path / "out.mrc")] == ["F83", ""]


def test_a_mark_of_biography_beside_a_dewey_number():
    summary = fenlei.train(SAMPLES / "dewey-biography.mrc").summary
    assert (summary["rows"], summary["classes"], summary["left_out"]) == (24, 3, {})


def test_marks_that_are_no_numbers(tmp_path):
    fields = ["082 00$a[Fic]$a813/.54$a92", "050 00$aLAW", "050 00$aKFN5225$aIN PROCESS$aQA76"]
    (row,) = read(tmp_path, iso("245 10$aA", *fields, leader=US))
    assert (row["ddc"], row["lcc"]) == ("813/.54", "KFN5225;QA76")


def test_a_record_with_only_a_mark_is_not_learned_from_and_gains_a_number(tmp_path):
    numbers = ["QA76", "DJK4", "LAW", "IN PROCESS", "MLCS 2002/01"]
    records = [iso(f"245 10$abook {at}", f"050 00$a{number}", leader=US) for at, number in enumerate(numbers)]
    written = rewritten(tmp_path, b"".join(records), scheme="lcc", number="Z699")
    assert [b"Z699" in record for record in written.split(b"\x1d")[:-1]] == [False, False, True, True, True]
    assert fenlei.train(tmp_path / "in.mrc").classes == ("DJK4", "QA76")


def test_declared_marc8_with_several_special_letters_in_a_row(tmp_path):
    assert rows_of(SAMPLES / "marc8-vietnamese.mrc")[0]["text"] == "Con người Việt Nam"
    vietnamese = iso("245 10$a\xa3\xbd\xe1\xbcng \xb3i", leader=US, encoding="latin-1")
    chinese = iso("245 10$aPython程序设计基础", leader=US, encoding="gbk")
    assert [row["text"] for row in read(tmp_path, vietnamese + chinese)] == ["Đường đi", "Python程序设计基础"]


def test_other_declarations_are_believed_where_the_bytes_allow(tmp_path):
    russian = iso("245 10$aВойна и мир", leader=US.replace("nam  ", "nam a"))
    traditional = iso("100   $a20200101d2020    em y0chiy0121    ea", "200 1 $a紅樓夢", encoding="gbk")
    assert [row["text"] for row in read(tmp_path, russian + traditional)] == ["Война и мир", "紅樓夢"]
    assert read(tmp_path, xml(russian, encoding="koi8-r"), "in.xml")[0]["text"] == "Война и мир"
    assert read(tmp_path, xml(iso("200 1 $a紅樓夢"), encoding="big5"), "in.xml")[0]["text"] == "紅樓夢"


def test_cnmarc_that_becomes_unicode_says_so(tmp_path):
    as_xml = rewritten(tmp_path, (SAMPLES / "cnmarc-gbk.mrc").read_bytes(), output="out.xml")
    back = rewritten(tmp_path, as_xml, "in.xml")
    general = "100   $a20200101d2020    em y0chiy01200110ea"
    from_gbk = rewritten(tmp_path, xml(iso(general, *NOVEL[1:]), encoding="gbk"), "in.xml")
    records = [*pymarc.parse_xml_to_array(io.BytesIO(as_xml)), *pymarc.MARCReader(back + from_gbk, force_utf8=True)]
    assert {record["100"]["a"] for record in records} == {"20200101d2020    em y0chiy50      ea"}
    assert records[-1]["200"]["a"] == "红楼梦"


def test_loose_marcxml_becomes_a_valid_record(tmp_path):
    loose = (SAMPLES / "empty-indicators.xml").read_bytes()
    expected = iso("FMT   $aBK", "001 1", "245   $aPython programming", leader="00000nam a2200000 a 4500")
    assert rewritten(tmp_path, loose, "in.xml", status=REVIEW) == expected
    assert rewritten(tmp_path, loose.replace(b'ind1=""', b'ind1="\xe3\x80\x80"'), "in.xml", status=REVIEW) == expected
    with pytest.raises(InputError, match="row 1: field '245' has a wrong"):
        rewritten(tmp_path, loose.replace(b'code="a"', b'code="ab"'), "in.xml")


def catalogue(numbers):
    return b"".join(
        iso(f"245 10$a{title} {at}", f"084   $a{number}$2clc", leader=US)
        for title, number, count in numbers
        for at in range(count)
    )


@pytest.mark.parametrize("saved_by_first_release", [False, True])
def test_a_number_too_short_to_shelve_by_is_not_written(tmp_path, saved_by_first_release):
    subjects = {"databases": "TP311.13", "languages": "TP312", "systems": "TP316", "networks": "TP393"}
    old = [(f"computer {word}", number, 20) for word, number in subjects.items()]
    old += [("computer basics", "TP3", 2), ("stock markets", "F83", 20)]
    new = [iso(f"245 10$a{title}", leader=US) for title in ("computer", "computer languages", "stock markets")]
    lay_out(tmp_path, {"old.mrc": catalogue(old), "new.mrc": b"".join(new)})
    fenlei.train(tmp_path / "old.mrc").save(tmp_path / "a.fenlei")
    model = fenlei.load(tmp_path / "a.fenlei")
    if saved_by_first_release:
        model = replace(model, shelf_numbers=None)
    vague = model.predict(tmp_path / "new.mrc")[0]
    assert vague.status == "accepted" and vague.predicted in ("TP3", "TP31")
    summary = fenlei.predict(model, tmp_path / "new.mrc", tmp_path / "out.mrc")
    written = pymarc.MARCReader((tmp_path / "out.mrc").read_bytes())
    assert [[field["a"] for field in record.get_fields("084")] for record in written] == [[], ["TP312"], ["F83"]]
    assert f"1 accepted answer too short to shelve by: {vague.predicted}." in str(summary.notes[0])


@pytest.mark.parametrize("output", ["out.mrc", "out.xml"])
def test_our_unchecked_numbers_are_not_learned_from(tmp_path, monkeypatch, output):
    monkeypatch.setattr(streams, "BATCH_BYTES", 300)
    checked = iso("084   $81\\p$aR5$2clc", "245 10$amedicine", "883 1 $81\\p$afenlei 0.1.0", leader=US)
    from_elsewhere = iso("084   $81\\p$aK2$2clc", "245 10$ahistory", "883 0 $81\\p$aother", leader=US)
    new = b"".join(iso(f"245 10$anovel {at}", leader=US) for at in range(3))
    rewritten(tmp_path, new + checked + from_elsewhere + catalogue([("stocks", "F83", 2)]), output=output)
    model = fenlei.train(tmp_path / output)
    assert (model.classes, model.summary["rows"]) == (("F83", "K2", "R5"), 4)
    assert "unchecked numbers that fenlei gave to 3 records" in " ".join(model.summary["notes"])
    assert rewritten(tmp_path, (tmp_path / output).read_bytes(), "again.mrc", output).count(b"I242.4") == 3


@pytest.mark.parametrize(("scheme", "tag"), [("ddc", "676"), ("lcc", "680")])
def test_long_runs_of_spaces_do_not_stall_the_patterns(tmp_path, scheme, tag):
    spaces = b" " * 500_000
    content = xml(iso(*NEW, f"{tag}   $a-gap-x", f"{tag}   $aQgapx")).replace(b"gap", spaces)
    output = rewritten(tmp_path, content, "in.xml", "out.xml", scheme=scheme, number="823")
    assert output.count(spaces) == 2 and output.count(b">823<") == 1
