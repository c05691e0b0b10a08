"""Downloaded workbooks open in a spreadsheet program, which runs none of their text."""

import csv
import shutil
import subprocess

import pytest
from pages import workbook

import fenlei

pytest.importorskip("fastapi")
pytest.importorskip("httpx")
pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not on PATH")

ROWS = [["id", "text", "备注"], ["001", "足球比赛", "=1+1"], ["002", "股票上涨", "<&>"]]
NOTES = [["填表人", "电话"], ["甲", "1"]]
EACH_SHEET_AS_CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"


def test_libreoffice_reads_every_cell_and_answer_of_downloaded_workbooks(news, tmp_path):
    from fastapi.testclient import TestClient

    from fenlei.server import create_app

    fenlei.train(*news()).save(tmp_path / "news.fenlei")
    client = TestClient(create_app([tmp_path / "news.fenlei"]), base_url="http://127.0.0.1")
    uploads = {
        "amended": ("a.xlsx", workbook(一月=ROWS, 说明=NOTES)),
        "new": ("a.csv", "\n".join(map(",".join, ROWS)).encode()),
    }
    for name, file in uploads.items():
        response = client.post("/api/models/news/classify-file", files={"file": file}, data={"output": "xlsx"})
        (tmp_path / f"{name}.xlsx").write_bytes(response.raise_for_status().content)

    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", EACH_SHEET_AS_CSV, "amended.xlsx", "new.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)

    def cells(pattern):
        (path,) = tmp_path.glob(pattern)
        return list(csv.reader(path.read_text("utf-8").splitlines()))

    for sheet in cells("amended-一月.csv"), cells("new-*.csv"):
        assert [row[:3] for row in sheet] == ROWS
        assert [row[3] for row in sheet] == ["predicted", "体育", "财经"]
    assert cells("amended-说明.csv") == NOTES
