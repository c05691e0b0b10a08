"""PDF, Word and WARC files, the limits on documents, and the processes that read them."""

import gzip
import io
import multiprocessing
import os
import subprocess
import sys
import time
import tracemalloc
import zipfile
import zlib

import pyarrow as pa
import pytest
from documents import STORY, lay_out, notes_of, pdf_of, response, rows_of, word_of
from tables import batches

from fenlei.core.errors import InputError
from fenlei.core.records import MAX_DOCUMENT_BYTES
from fenlei.formats import workers
from fenlei.formats.documents import parsing
from fenlei.formats.documents.html import MAX_NESTING
from fenlei.formats.documents.http_body import decoded_body
from fenlei.formats.documents.word import MAX_EXPANDED_BYTES, word_text

PAGES = [response(f"http://news.example/{at}", f"<p>{text}</p>".encode()) for at, text in enumerate(STORY)]


def only_row(tmp_path, name, content):
    (row,) = rows_of(lay_out(tmp_path, {name: content}) / name)
    return row


def test_a_word_that_wraps_in_a_pdf_is_joined(tmp_path):
    assert only_row(tmp_path, "a.pdf", pdf_of("新的图书", "馆开放了。", "欢迎"))["text"] == "新的图书馆开放了。\n欢迎"


def test_a_pdf_without_text_is_reported(tmp_path):
    assert "OCR" in only_row(tmp_path, "a.pdf", pdf_of())["problem"]


def test_word_tables_are_read_in_place(tmp_path):
    assert only_row(tmp_path, "a.docx", word_of("前", ["左", "右"], "后\t文"))["text"] == "前\n左\n右\n后 文"


def word_with(markup):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(word_of("HERE"))) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<w:r><w:t>HERE</w:t></w:r>", markup.encode()), compresslevel=1)
    return file.getvalue()


def test_tracked_changes_and_text_boxes_are_read_as_word_shows_them():
    box = "<w:txbxContent><w:p><w:r><w:t>框</w:t></w:r></w:p></w:txbxContent>"
    markup = (
        "<w:r><w:t>图</w:t></w:r><w:del><w:r><w:delText>删</w:delText></w:r></w:del><w:ins><w:r><w:t>书</w:t></w:r></w:ins>"
        f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    )
    assert word_text(word_with(markup)) == "图书\n框"


def test_a_missing_library_is_named_with_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "docx", None)
    with pytest.raises(InputError, match=r"pip install .*\[word\]"):
        only_row(tmp_path, "a.docx", b"")


@pytest.mark.parametrize("name, pack", [("a.warc", bytes), ("a.warc.gz", gzip.compress)])
def test_a_crawl(tmp_path, name, pack):
    packed = gzip.compress(f"<p>{STORY[0]}".encode("gbk"))
    chunks = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    records = [
        b"WARC/1.0\r\nWARC-Type: warcinfo\r\nContent-Length: 2\r\n\r\nhi\r\n\r\n",
        response("<http://a.example/>", chunks, headers="Content-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n"),
        response("http://a.example/gone", b"<p>not found", status="404 Not Found"),
        response("http://a.example/logo", b"GIF89a", "image/gif"),
        response("http://a.example/bad", b"\x1f\x8b spoiled", headers="Content-Encoding: gzip\r\n"),
        response("http://a.example/paper", pdf_of("论文"), "application/pdf"),
    ]
    path = lay_out(tmp_path, {name: b"".join(map(pack, records))}) / name
    assert [(row["id"], row["text"], bool(row["problem"])) for row in rows_of(path)] == [
        ("http://a.example/", STORY[0], False),
        ("http://a.example/bad", "", True),
        ("http://a.example/paper", "论文", False),
    ]
    assert "error pages: 1, image/gif: 1" in notes_of(path)


@pytest.mark.parametrize("name, pack", [("a.warc", bytes), ("a.warc.gz", gzip.compress)])
def test_a_crawl_cut_anywhere_is_reported_and_keeps_its_earlier_pages(tmp_path, name, pack):
    whole, last = b"".join(map(pack, PAGES[:2])), pack(PAGES[2])
    for length in range(3, len(last) - 12, 7):
        *sound, cut = rows_of(lay_out(tmp_path, {name: whole + last[:length]}) / name)
        assert [row["text"] for row in sound][:2] == STORY[:2]
        assert "cut off" in cut["problem"], length


@pytest.mark.parametrize("content, message", [(b"text,label\n", "not a WARC"), (b"", "no pages")])
def test_what_is_not_a_crawl_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        only_row(tmp_path, "a.warc", content)


CAPPED = """
import resource, sys
from fenlei.features.schema import sniffer
from fenlei import InputError
from fenlei.core.options import ReadOptions
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
for path in sys.argv[1:]:
    try:
        print([why for records in sniffer.read(path, ReadOptions()) for why in records.problems.values()])
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="no cap")
def test_input_past_a_limit_is_refused_under_a_cap_from_a_script_with_no_main_guard(tmp_path):
    bomb = gzip.compress(b" " * (MAX_DOCUMENT_BYTES + 1), 1)
    cases = {
        "deep.html": ("<div>" * (MAX_NESTING + 1) + "x", "nested more than"),
        "deeper.html": ("<div>" * 1_000_000 + "x", "nested more than"),
        "bomb.html.gz": (bomb * 100, "larger than"),
        "bomb.docx": (word_with(" " * MAX_EXPANDED_BYTES), "expands to more than"),
        "body.warc": (response("http://a.example/", bomb, headers="Content-Encoding: gzip\r\n"), "larger than"),
        "bomb.warc.gz": (gzip.compress(b"WARC/1.0\r\nContent-Length: 99999999999\r\n\r\n") + bomb, "times its size"),
        "bomb.mrc.gz": (bomb * 100, "no record ends within"),
        "deep enough.html": ("<div>" * (MAX_NESTING - 5) + STORY[0] * 9, "[]"),
    }
    lay_out(tmp_path, {name: content for name, (content, _) in cases.items()} | {"script.py": CAPPED})
    done = subprocess.run(
        [sys.executable, "script.py", *cases], cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    assert done.stderr == ""
    for line, (_, message) in zip(done.stdout.splitlines(), cases.values(), strict=True):
        assert message in line


def test_a_file_that_stalls_its_parser_costs_only_its_own_row(tmp_path, monkeypatch):
    workers.call(parsing.parse_all, [parsing.RawDocument("", "pdf", 1, pdf_of("热身"))], None)
    monkeypatch.setattr(workers, "MAX_SECONDS", 1.5)
    slow = pdf_of(content=zlib.compress(b"q Q " * 50_000_000, 1))
    first, stalled, last = rows_of(lay_out(tmp_path, {"a.html": "<p>甲", "b.pdf": slow, "c.txt": "one"}), ["text"])
    assert (first["text"], last["text"]) == ("甲", "one")
    assert "more than 1.5 seconds" in stalled["problem"]


@pytest.mark.parametrize(
    "job",
    [
        (os.abort,),
        pytest.param((bytearray, 3 << 30), marks=pytest.mark.skipif(sys.platform != "linux", reason="no cap")),
    ],
)
def test_a_worker_that_dies_is_replaced(job):
    with pytest.raises(workers.Stopped, match="crashes"):
        workers.call(*job)
    assert workers.call(print, "printing garbles nothing") is None
    assert workers.call(os.getpid) != os.getpid()


def test_workers_do_not_import_numba_and_leave_when_idle(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0.3)
    assert only_row(tmp_path, "a.html", "<p>x")["text"] == "x"
    assert workers.call(eval, "{'numba', 'resiliparse'} & set(__import__('sys').modules)") == {"resiliparse"}
    process = workers._idle[-1].process
    deadline = time.monotonic() + 10
    while process.returncode is None and time.monotonic() < deadline:
        time.sleep(0.05)
    assert process.returncode is not None


def test_a_daemon_process_can_read_pages(tmp_path):
    lay_out(tmp_path, {"a.html": "<p>甲"})
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(rows_of, [tmp_path / "a.html"])[0]["text"] == "甲"


PAGE = f"<p>{STORY[0]}".encode()


def chunked(body):
    return b"".join(b"%x;a=b\r\n%s\r\n" % (len(piece), piece) for piece in (body[:7], body[7:], b""))


@pytest.mark.parametrize(
    "coding, transfer, body",
    [
        ("", "chunked", PAGE),
        ("gzip", "", PAGE),
        ("gzip", "chunked", PAGE),
        ("gzip", "chunked", gzip.compress(PAGE)),
        ("GZIP", "Chunked", chunked(PAGE)),
        ("deflate", "", zlib.compress(PAGE)),
        ("deflate", "chunked", chunked(zlib.compress(PAGE, wbits=-15))),
        ("deflate", "", PAGE),
        ("br", "", pa.compress(PAGE, "brotli", asbytes=True)),
        ("br", "", PAGE),
        ("zstd", "", pa.compress(PAGE, "zstd", asbytes=True)),
        ("utf-8", "", PAGE),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_a_body_is_decoded_as_far_as_it_is_encoded(tmp_path, coding, transfer, body):
    headers = f"Content-Encoding: {coding}\r\nTransfer-Encoding: {transfer}\r\n"
    row = only_row(tmp_path, "a.warc", response("http://a.example/", body, headers=headers))
    assert (row["text"], row["problem"]) == (STORY[0], None)


@pytest.mark.parametrize("text", ["2024\nwas a good year", "2024\r\nwas a good year", "0\r\nis a number"])
def test_a_decoded_text_may_start_like_a_chunk(tmp_path, text):
    crawl = response("http://a.example/", text.encode(), "text/plain", headers="Transfer-Encoding: chunked\r\n")
    assert only_row(tmp_path, "a.warc", crawl)["text"] == text


def test_a_lone_document_is_named_once(tmp_path):
    (records,) = batches(lay_out(tmp_path, {"a.html": "<p>Hello"}) / "a.html")
    assert str(records.place(0)) == (tmp_path / "a.html").as_posix()


def test_bodies_that_only_claim_to_be_compressed_leave_no_memory_behind():
    tracemalloc.start()
    try:
        bodies = [decoded_body(b"<p>Already decoded.</p>", "br", limit=1 << 20) for _ in range(20)]
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert set(bodies) == {b"<p>Already decoded.</p>"} and kept < 1 << 20
