"""Small documents for the tests of the readers. All their text is model-written."""

import io
import zlib
from pathlib import Path

import docx

from fenlei.core.json_values import to_json
from fenlei.core.options import ReadOptions
from fenlei.features.schema import sniffer

STORY = [
    "市图书馆今天宣布，新馆将在下个月开放，首批上架图书八十万册，读者可以凭身份证直接借阅。",
    "馆长介绍说，新馆设有少儿阅览室、古籍修复室和夜间自习区，周末还会举办讲座与展览。",
    "为了方便远郊居民，流动图书车每周会到十二个乡镇停靠，预约的图书三天之内就能送到。",
]


def rows_of(data, expected=(), **options):
    """Each row's cells, with its `name` and `problem`."""
    return [
        row | {"name": records.names and records.names[at], "problem": to_json(records.problems.get(at))}
        for records in sniffer.read(data, ReadOptions(**options), expected)
        for at, row in enumerate(records.table.to_pylist())
    ]


def notes_of(data, expected=()):
    return " ".join(str(note) for records in sniffer.read(data, ReadOptions(), expected) for note in records.notes)


def lay_out(root: Path, files: dict):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def pdf_of(*lines, content=None):
    """A page in a Chinese font that every reader knows by name."""
    shown = "".join(f"<{line.encode('utf-16-be').hex()}> Tj T* " for line in lines)
    stream = content or zlib.compress(f"BT /F 12 Tf 16 TL 50 700 Td {shown}ET".encode())
    font = (
        "/Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 4>>>>]"
    )
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F<<{font}>>>>>>>>".encode(),
        b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(stream), stream),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF\n"


def word_of(*blocks):
    """A text makes a paragraph, and a list a table of one row."""
    document, file = docx.Document(), io.BytesIO()
    for block in blocks:
        if isinstance(block, str):
            document.add_paragraph(block)
        else:
            for cell, text in zip(document.add_table(1, len(block)).rows[0].cells, block, strict=True):
                cell.text = text
    document.save(file)
    return file.getvalue()


def response(url, body, media="text/html", status="200 OK", headers=""):
    """One record of a WARC file."""
    block = f"HTTP/1.1 {status}\r\nContent-Type: {media}\r\n{headers}\r\n".encode() + body
    head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nContent-Type: application/http"
    return f"{head}; msgtype=response\r\nContent-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"
