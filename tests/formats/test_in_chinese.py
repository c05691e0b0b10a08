"""What the readers say of bad and untidy files is Chinese throughout, also after a journey or a spell on disk."""

import gzip
import io
import json
import pickle
import re
import zipfile
from pathlib import Path

import pytest
from documents import lay_out, response

import fenlei
from fenlei.core.errors import InputError
from fenlei.core.language import using_language
from fenlei.core.messages import Message
from fenlei.core.notes.note import restored, stored
from fenlei.core.options import ReadOptions
from fenlei.features.schema import sniffer

# What may stand in Latin letters among Chinese: options, file names and the names of formats.
NOT_PROSE = re.compile(r"--[a-z-]+(?: '?[a-z][a-z ]*'?)?|\w*\.\w+|@\w+|`\w+`|JSON Lines")
ENGLISH = re.compile(r"\b[A-Za-z][a-z]+,? [a-z]+\b|\b(?:row|line|sheet|column|record|or|and)\b", re.ASCII)
ARFF_HEAD = "@relation 天气\n@attribute 温度 numeric\n@attribute 出门 {是,否}\n@data\n"
TABLE = "内容,类别\n宽带无法上网,网络\n话费多扣了,资费\n"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


REFUSED = {
    "空.csv": "",
    "多列.csv": TABLE * 20 + "甲,乙,丙,丁\n",
    "乱码.csv": bytes(range(256)) * 4,
    "未压缩.csv.gz": TABLE,
    "截断.csv.gz": gzip.compress(TABLE.encode() * 50)[:-12],
    "坏.jsonl": '{"内容": "甲"}\n{"内容": \n',
    "坏.json": '[\n{"内容": "甲"},\n]',
    "国标.json": '[{"内容": "宽带"}]'.encode("gbk"),
    "两组.json": '{"甲": [{"内容": "一"}], "乙": [{"内容": "二"}]}',
    "坏.xlsx": b"PK\3\4" + bytes(100),
    "网页.xls": "<html><p>没有表格</p></html>",
    "坏.parquet": "不是",
    "坏.zip": "不是",
    "表格.zip": zipped({"坏.jsonl": "{"}),
    "图片.zip": zipped({"甲.png": "", ".隐藏": ""}),
    "包.rar": "",
    "图.png": "",
    "坏.warc": "不是",
    "坏.mrc": "不是",
    "坏.ris": "不是",
    "多值.arff": ARFF_HEAD + "1,是,否\n",
    "稀疏.arff": ARFF_HEAD + "{5 1}\n",
    "未声明.arff": ARFF_HEAD + "1,也许\n",
}
REMARKED_ON = {
    "少列.csv": "编号,内容,类别\n1,宽带无法上网,网络\n2,话费多扣了,资费\n3,信号差\n",
    "标题.csv": "投诉汇总,,\n内容,类别,类别\n宽带无法上网,网络,甲\n话费多扣了,资费,乙\n",
    "权重.arff": ARFF_HEAD + "1,是,{2}\n",
    "坏.pdf": "不是",
    "坏.docx": "不是",
    "文档.zip": zipped({"甲/一.txt": "宽带", "乙/二.doc": "话费", "乙/图.png": "", "乙/.隐藏": ""}),
    "坏.marcxml": "<collection><record><leader></record></collection>",
    "截断.warc": response("1.html", b"<p>1</p>") + response("2.html", b"<p>2</p>")[:-12],
}
NOT_LEARNED_FROM = {
    "一类.csv": ("内容,类别\n宽带无法上网,网络\n话费多扣了,\n", {}),
    "缺列.csv": (TABLE, {"label": "类型"}),
    "数值.csv": ("年龄,类别\n30,甲\n很大,乙\n", {"number": "年龄"}),
    "类号.csv": (TABLE, {"taxonomy": "clc"}),
}


@pytest.fixture(autouse=True)
def in_chinese(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with using_language("zh"):
        yield


def saved(name, content):
    lay_out(Path(), {name: content})
    return name


def check_chinese(message):
    assert isinstance(message, Message)
    assert re.search("[，。：；]", str(message)) and not ENGLISH.search(NOT_PROSE.sub("", str(message))), message
    assert str(pickle.loads(pickle.dumps(message))) == str(message)


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_is_refused(name):
    with pytest.raises(InputError, match=name) as refusal:
        list(sniffer.read(saved(name, REFUSED[name]), ReadOptions()))
    check_chinese(refusal.value.message)


@pytest.mark.parametrize("name", REMARKED_ON)
def test_notes_and_problems_are_stored_without_a_language(name):
    batches = list(sniffer.read(saved(name, REMARKED_ON[name]), ReadOptions()))
    remarks = [remark for records in batches for remark in (*records.notes, *records.problems.values())]
    assert remarks
    for remark in [*remarks, batches[0].place(0, "内容")]:
        check_chinese(remark)
        on_disk = json.dumps(stored(remark))
        with using_language("en"):
            assert str(restored(json.loads(on_disk))) == str(remark)


@pytest.mark.parametrize("name", NOT_LEARNED_FROM)
def test_a_table_that_cannot_be_learned_from(name):
    content, options = NOT_LEARNED_FROM[name]
    with pytest.raises(InputError, match=name) as refusal:
        fenlei.train(saved(name, content), **options)
    check_chinese(refusal.value.message)


def test_data_in_memory_has_a_chinese_name():
    with pytest.raises(InputError, match="传入的数据，第 2 条，“年龄”列") as refusal:
        fenlei.train({"年龄": ["30", "很大"], "类别": ["甲", "乙"]}, number="年龄")
    check_chinese(refusal.value.message)
